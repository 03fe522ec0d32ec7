#pragma once

#include <diorama/mesh.hpp>
#include <diorama/result.hpp>

namespace diorama {

/// Fails with `bad-value` and the cause if a mesh made in code breaks any of the rules in mesh.hpp.
Result<> checkMesh(const Mesh& mesh);

}  // namespace diorama
