// One node, and the transforms of many as arrays.
#include <algorithm>
#include <cmath>
#include <glm/gtc/type_ptr.hpp>

#include "fields.hpp"
#include "values.hpp"

namespace diorama::python {
namespace {

/// Makes a method of `work(const Access&, NodeId, arguments…)`.
template <class... Arguments, class Work>
auto nodeCall(Work work) {
  return [work](const NodeRef& self, Arguments... arguments) {
    return work(Access(self), self.id, arguments...);
  };
}

bool isAlive(const NodeRef& self) {
  const std::shared_ptr<Session> session = self.session.lock();
  if (!session) return false;
  const auto turn = takeTurn(session->mutex);
  return session->game && session->game->world().alive(self.id);
}

void requireMoved(bool moved) {
  if (!moved)
    raiseError("bad-value",
               "that is not possible: an ancestor has a zero scale, or the node is at the point that it "
               "should face");
}

py::object callMethod(const Access& access, NodeId node, const std::string& type, const std::string& method,
                      py::handle arguments) {
  return access.toPython(unwrap(access.game().call(node, type, method, access.toValue(arguments).items())));
}

void bindNode(py::module_& module) {
  using Text = const std::string&;
  py::class_<NodeRef>(module, "NodeRef")
      .def("alive", isAlive)
      .def("same",
           [](const NodeRef& a, const NodeRef& b) {
             return a.id == b.id && !a.session.owner_before(b.session) && !b.session.owner_before(a.session);
           })
      .def("hash", [](const NodeRef& self) { return std::hash<NodeId>()(self.id); })
      .def("address",
           nodeCall<>([](const Access& access, NodeId node) { return access.world().address(node); }))
      .def("name", nodeCall<>([](const Access& access, NodeId node) { return access.world().name(node); }))
      .def("get", nodeCall<Text>([](const Access& access, NodeId node, Text field) {
             return access.toPython(access.world().get(node, field));
           }))
      .def("set",
           nodeCall<Text, py::handle>([](const Access& access, NodeId node, Text field, py::handle value) {
             unwrap(access.world().set(node, field,
                                       checkedWrite(access.world(), node, field, access.toValue(value))));
           }))
      .def("args", nodeCall<>([](const Access& access, NodeId node) {
             return access.toPython(access.world().arguments(node));
           }))
      .def("set_args", nodeCall<py::handle>([](const Access& access, NodeId node, py::handle args) {
             unwrap(access.world().setArguments(
                 node, checkedWrite(access.world(), node, "args", access.toValue(args))));
           }))
      .def("parent", nodeCall<>([](const Access& access, NodeId node) {
             return access.wrap(access.world().parent(node));
           }))
      .def("reparent", nodeCall<const NodeRef*, bool>(
                           [](const Access& access, NodeId node, const NodeRef* parent, bool keepWorld) {
                             unwrap(access.world().reparent(node, access.idOf(parent), keepWorld));
                           }))
      .def("children", nodeCall<>([](const Access& access, NodeId node) {
             return access.list(access.world().children(node));
           }))
      .def("find", nodeCall<Text>([](const Access& access, NodeId node, Text address) {
             return access.wrap(access.world().findFrom(node, address));
           }))
      .def("remove", nodeCall<>([](const Access& access, NodeId node) { access.world().remove(node); }))
      .def("position", nodeCall<>([](const Access& access, NodeId node) {
             return arrayOf({access.world().exactPosition(node)}, {3});
           }))
      .def("world_matrix", nodeCall<>([](const Access& access, NodeId node) {
             return worldMatricesOf(access.world(), {&node, 1}, {4, 4});
           }))
      .def("set_world_position", nodeCall<Triple>([](const Access& access, NodeId node, Triple to) {
             requireMoved(access.world().setExactWorldPosition(node, toVector(to)));
           }))
      .def("look_at",
           nodeCall<Triple, Triple>([](const Access& access, NodeId node, Triple target, Triple up) {
             const DVec3 origin = originNear(toVector(target));
             requireMoved(access.world().lookAt(node, toVector(target) - origin, toVector(up), origin));
           }))
      .def("bounds", nodeCall<>([](const Access& access, NodeId node) -> py::object {
             const Bounds box = access.world().bounds(node);
             if (box.empty()) return py::none();
             const DVec3 origin = originNear(box.center());
             const Bounds nearby = origin == DVec3(0) ? box : access.world().boundsFrom(origin, node);
             return arrayOf({origin + DVec3(nearby.min), origin + DVec3(nearby.max)}, {2, 3});
           }))
      .def("send",
           nodeCall<Text, py::handle>([](const Access& access, NodeId node, Text name, py::handle data) {
             access.game().send(node, name, access.toValue(data));
           }))
      .def("call", nodeCall<Text, Text, py::handle>(callMethod));
}

/// The members of a transform, as `Nodes` numbers them.
enum class Part : std::uint8_t { Position, Rotation, Scale };

py::ssize_t widthOf(Part part) { return part == Part::Rotation ? 4 : 3; }

void requireAll(const World& world, const NodeList& list) {
  const auto gone = std::ranges::find_if_not(list.ids, [&](NodeId node) { return world.alive(node); });
  if (gone != list.ids.end())
    raiseError("removed",
               "node " + std::to_string(gone - list.ids.begin()) + " of the list has been removed");
}

py::array readParts(const NodeList& self, int number) {
  const auto part = static_cast<Part>(number);
  const Access access(self.session);
  requireAll(access.world(), self);
  FloatArray array({std::ssize(self.ids), widthOf(part)});
  float* out = array.mutable_data();
  bool anyFar = false;
  for (const NodeId node : self.ids) {
    const auto [position, turn, scale] = access.world().transform(node);
    const Vec4 numbers = part == Part::Rotation ? Vec4(turn.x, turn.y, turn.z, turn.w)
                                                : Vec4(part == Part::Position ? position : scale, 0);
    out = std::copy_n(&numbers.x, widthOf(part), out);
    anyFar = anyFar || isFar(position);
  }
  if (!anyFar || part != Part::Position) return py::array(std::move(array));
  std::vector<DVec3> exact;
  exact.reserve(self.ids.size());
  for (const NodeId node : self.ids) exact.push_back(access.world().exactPosition(node));
  return arrayOf(std::move(exact), {std::ssize(self.ids), 3});
}

/// All of them, or none.
void writeParts(const NodeList& self, int number, const FloatArray& array) {
  const auto part = static_cast<Part>(number);
  if (array.ndim() != 2 || array.shape(0) != std::ssize(self.ids) || array.shape(1) != widthOf(part))
    raiseError("bad-value", "the array must have a row for each node");
  const float* in = array.data();
  for (std::size_t row = 0; part == Part::Rotation && row < self.ids.size(); ++row) {
    if (!std::isnormal(glm::length(glm::make_vec4(in + 4 * row))))
      raiseError("bad-value", "a rotation cannot be (0, 0, 0, 0)");
  }
  const Access access(self.session);
  World& world = access.world();
  requireAll(world, self);
  if (part == Part::Position)
    return unwrap(world.setPositions(self.ids, {reinterpret_cast<const Vec3*>(in), self.ids.size()}));
  for (const NodeId node : self.ids) {
    part == Part::Scale ? world.setScale(node, {in[0], in[1], in[2]})
                        : world.setRotation(node, glm::normalize(Quat(in[3], in[0], in[1], in[2])));
    in += widthOf(part);
  }
}

/// For an array of finite numbers.
void writeExactPositions(const NodeList& self, const DoubleArray& array) {
  if (array.ndim() != 2 || array.shape(0) != std::ssize(self.ids) || array.shape(1) != 3)
    raiseError("bad-value", "the array must have a row for each node");
  const Access access(self.session);
  requireAll(access.world(), self);
  for (const double* in = array.data(); const NodeId node : self.ids) {
    access.world().setExactPosition(node, {in[0], in[1], in[2]});
    in += 3;
  }
}

py::array worldMatrices(const NodeList& self) {
  const Access access(self.session);
  requireAll(access.world(), self);
  return worldMatricesOf(access.world(), self.ids, {std::ssize(self.ids), 4, 4});
}

NodeList listOf(const std::vector<NodeRef>& nodes) {
  if (nodes.empty()) raiseError("bad-value", "give at least one node");
  const Access access(nodes.front());
  std::vector<NodeId> ids;
  ids.reserve(nodes.size());
  for (const NodeRef& node : nodes) ids.push_back(access.idOf(node));
  return access.list(std::move(ids));
}

}  // namespace

void bindNodes(py::module_& module) {
  bindNode(module);
  py::class_<NodeList>(module, "NodeList")
      .def(py::init(&listOf))
      .def("size", [](const NodeList& self) { return self.ids.size(); })
      .def("at",
           [](const NodeList& self, std::size_t index) { return NodeRef{self.session, self.ids.at(index)}; })
      .def("take",
           [](const NodeList& self, const std::vector<std::size_t>& indices) {
             NodeList taken{self.session, {}};
             for (const std::size_t index : indices) taken.ids.push_back(self.ids.at(index));
             return taken;
           })
      .def("read", readParts)
      .def("write", writeParts)
      .def("write_exact_positions", writeExactPositions)
      .def("world_matrices", worldMatrices);
}

}  // namespace diorama::python
