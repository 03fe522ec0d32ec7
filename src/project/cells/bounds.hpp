/// When the `stream.bounds` of a cell are out of date, and how new ones are written.
#pragma once

#include <diorama/stream.hpp>

#include "compose/address/address.hpp"
#include "document/document.hpp"

namespace diorama {

/// Whether a cell's bounds say when it loads, or say anything at all.
inline bool needsBounds(const Cell& cell) { return cell.distance || !cell.bounds.empty(); }
/// Whether what was measured sticks out of the written bounds by more than rounding explains.
bool outgrows(const Bounds& measured, const Bounds& written);
/// The value of `stream.bounds` for a box, rounded outward to short numbers.
Value shortBounds(const Bounds& box);
/// Changes only the numbers that differ.
Result<> writeBounds(Document& document, DefId cell, const Bounds& box);
/// The node whose text has the cell's `stream`.
DefinitionSite definitionOfCell(const World& world, NodeId cell);

}  // namespace diorama
