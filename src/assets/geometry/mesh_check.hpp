#pragma once

#include <diorama/mesh.hpp>
#include <diorama/result.hpp>

namespace diorama {

/// `bad-value` with the cause, unless a mesh made in code keeps all that mesh.hpp promises of one.
Result<> checkMesh(const Mesh& mesh);

}  // namespace diorama
