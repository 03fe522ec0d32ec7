/// Lists a look's draw items. An item is one mesh primitive with one matrix.
#pragma once

#include <cstddef>
#include <diorama/math.hpp>

#include "compose/part.hpp"

namespace diorama {

/// Calls `visit(primitive's number, matrix)` for each item of a look whose node has `matrix`.
template <class Visit>
void forEachItemOf(const Look& look, const Affine& matrix, Visit visit) {
  Affine sized = matrix;
  for (Vec4& row : sized.rows) row *= Vec4(look.size, 1);
  for (std::size_t primitive = 0; primitive < look.mesh->primitives.size(); ++primitive) {
    const auto& geometry = look.mesh->primitives[primitive].geometry;
    if (!geometry || geometry->unposed().indices.empty()) continue;
    if (look.mesh->instances.empty()) visit(primitive, sized);
    for (const Affine& instance : look.mesh->instances) visit(primitive, sized * instance);
  }
}

}  // namespace diorama
