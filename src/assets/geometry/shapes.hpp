/// The geometry of `mesh` nodes.
#pragma once

#include <diorama/mesh.hpp>
#include <memory>

#include "document/format/fields.hpp"

namespace diorama {

/// Makes a shape that fills the unit cube around the origin, not yet sealed. Seen from outside, a texture is
/// upright; on a face that looks up, its top is towards -Z. Round shapes have their seam at -Z.
/// `slenderness` is a capsule's height over its width, which its ends need to stay round once it is scaled.
std::shared_ptr<Geometry> makeShape(MeshKind kind, int segments, float slenderness = 1);

}  // namespace diorama
