#include <fmt/core.h>

#include <diorama/refactor.hpp>
#include <set>
#include <string>
#include <utility>

#include "core/text.hpp"
#include "edit/addresses/cell_window.hpp"
#include "project/cells/bounds.hpp"
#include "project/cells/tour.hpp"
#include "world/state.hpp"

namespace diorama {
namespace {

/// The check of a prefab reads its file alone, and so would not enter a cell that one of its instances has
/// loaded.
void showNestedCells(World& world, CellWindow& window) {
  for (const Cell& cell : world.streaming().cells()) {
    const NodeRef node = world.state().find(cell.node);
    if (cell.state != CellState::Loaded || !node.isPart()) continue;
    const Template* source = &world.state().instanceOf(node.slot)->source();
    for (PartIndex part = node.part; part != kInstanceItself;) {
      const PartInfo& info = source->info[part];
      const Template* inner = source->entries[info.def].source.get();
      window.add(*source->file, info.def,
                 info.inner == kInstanceItself ? "" : partAddress(*inner, info.inner));
      source = inner;
      part = info.inner;
    }
  }
}

std::optional<Diagnostic> staleBoundsOf(World& world, NodeId node) {
  const std::optional<Cell> cell = world.streaming().cell(node);
  if (!cell || cell->state != CellState::Loaded || !needsBounds(*cell)) return std::nullopt;
  const Bounds measured = world.streaming().measure(node).value_or(Bounds{});
  if (!outgrows(measured, cell->bounds)) return std::nullopt;
  const auto [file, def] = definitionOfCell(world, node);
  return Diagnostic{Severity::Warning, "stale-bounds", file->document->locate(def, {"stream", "bounds"}),
                    fmt::format("{} {}, so it may load too late; run `diorama check --fix`, or write {}",
                                quote((*file->document)[def].key),
                                cell->bounds.empty() ? "has no bounds" : "has parts outside its bounds",
                                shortBounds(measured).text())};
}

}  // namespace

Diagnostics checkCells(World& world, const std::function<Diagnostics()>& diagnose) {
  Diagnostics all = diagnose();
  std::set<std::string> known;
  for (const Diagnostic& problem : all) known.insert(problem.text());
  const auto add = [&](Diagnostic problem) {
    if (known.insert(problem.text()).second) all.push_back(std::move(problem));
  };
  tourCells(world, [&](std::span<const NodeId> cells) {
    for (const NodeId cell : cells) {
      if (std::optional<Diagnostic> stale = staleBoundsOf(world, cell)) add(std::move(*stale));
    }
    CellWindow window(world.state().library);
    showNestedCells(world, window);
    for (Diagnostic& problem : diagnose()) add(std::move(problem));
  });
  return all;
}

}  // namespace diorama
