// Streaming. Each call waits for the cells that it makes wanted, so that runs repeat exactly.
#include <pybind11/stl.h>

#include <algorithm>
#include <diorama/stream.hpp>
#include <optional>

#include "values.hpp"

namespace diorama::python {
namespace {

using SessionPointer = std::shared_ptr<Session>;

void settleCells(const Access& access) {
  withoutGil([&] { access.game().settle(); });
}

void setViewerAt(const SessionPointer& self, const std::string& name, const NodeRef* node,
                 const std::optional<Triple>& point) {
  const Access access(self);
  Streaming streaming = access.world().streaming();
  if (node != nullptr) {
    streaming.setViewer(name, access.idOf(node));
  } else if (point) {
    streaming.setViewer(name, toVector(*point));
  } else {
    streaming.removeViewer(name);
  }
  settleCells(access);
}

NodeList listCells(const SessionPointer& self) {
  const Access access(self);
  std::vector<NodeId> nodes;
  for (const Cell& cell : access.world().streaming().cells()) nodes.push_back(cell.node);
  std::ranges::sort(nodes, [&](NodeId a, NodeId b) { return access.world().precedes(a, b); });
  return access.list(std::move(nodes));
}

}  // namespace

void bindCells(py::module_& module) {
  module.def("set_viewer", setViewerAt)
      .def("cells", listCells)
      .def("cell_state",
           [](const SessionPointer& self, const NodeRef& node) {
             const Access access(self);
             const std::optional<Cell> cell = access.world().streaming().cell(access.idOf(node));
             return cell ? std::optional(static_cast<int>(cell->state)) : std::nullopt;
           })
      .def("pin",
           [](const SessionPointer& self, const NodeRef& cell, bool pinned) {
             const Access access(self);
             unwrap(access.world().streaming().pin(access.idOf(cell), pinned));
             settleCells(access);
           })
      .def("load_cell", [](const SessionPointer& self, const NodeRef& cell) {
        const Access access(self);
        unwrap(withoutGil([&, id = access.idOf(cell)] { return access.world().streaming().load(id); }));
      });
}

}  // namespace diorama::python
