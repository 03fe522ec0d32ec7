#include "values.hpp"

#include <algorithm>
#include <cmath>
#include <glm/ext/vector_double4.hpp>

namespace diorama::python {
namespace {

/// A list that holds itself would go on for ever.
constexpr int kMaxNesting = 200;

py::object textOf(const std::string& bytes) {
  return py::reinterpret_steal<py::object>(
      PyUnicode_DecodeUTF8(bytes.data(), static_cast<py::ssize_t>(bytes.size()), "replace"));
}

/// As `json.loads` would read it, so that the float 0.1 stays 0.1.
py::object numberOf(const Value& value) {
  if (!std::isfinite(value.asNumber())) return py::float_(value.asNumber());
  const py::str text(value.text());
  return std::string(text).find_first_of(".eE") == std::string::npos ? py::object(py::int_(text))
                                                                     : py::float_(text);
}

Value integerOf(py::handle object) {
  int overflow = 0;
  const std::int64_t whole = PyLong_AsLongLongAndOverflow(object.ptr(), &overflow);
  if (overflow == 0) return whole;
  return unwrap(Value::parse(std::string(py::str(object))));
}

Value convert(py::handle object, const Access* access, int depth) {
  if (depth > kMaxNesting) throw py::value_error("the value is nested too deeply, or holds itself");
  if (object.is_none()) return {};
  if (py::isinstance<py::bool_>(object)) return object.cast<bool>();
  if (py::isinstance<py::int_>(object)) return integerOf(object);
  if (py::isinstance<py::float_>(object)) return object.cast<double>();
  if (py::isinstance<py::str>(object)) return std::string(py::str(object));
  const bool isNumpy = py::hasattr(object, "dtype");
  if (isNumpy && object.attr("ndim").cast<int>() == 0) {
    const bool isSingle = py::dtype::of<float>().equal(object.attr("dtype"));
    return isSingle ? Value(object.cast<float>()) : convert(object.attr("item")(), access, depth + 1);
  }
  if (isNumpy || py::isinstance<py::list>(object) || py::isinstance<py::tuple>(object)) {
    Value::Array items;
    for (const py::handle item : object) items.push_back(convert(item, access, depth + 1));
    return items;
  }
  if (py::hasattr(object, "_ref") && access != nullptr && py::isinstance<NodeRef>(object.attr("_ref")))
    return access->idOf(object.attr("_ref").cast<const NodeRef&>());
  if (py::hasattr(object, "__fspath__")) return convert(object.attr("__fspath__")(), access, depth + 1);
  if (!py::hasattr(object, "keys"))
    throw py::type_error("a scene cannot hold " + std::string(py::repr(object)));
  Value::Object members;
  for (const py::handle key : object.attr("keys")()) {
    if (!py::isinstance<py::str>(key))
      throw py::type_error("a key must be a string, not " + std::string(py::repr(key)));
    members.emplace_back(py::str(key), convert(object[key], access, depth + 1));
  }
  return members;
}

}  // namespace

py::object toPython(const Value& value, const Access* access) {
  if (value.isBool()) return py::bool_(value.asBool());
  if (value.isNumber()) return numberOf(value);
  if (value.isString()) return textOf(value.asString());
  if (value.isNode() && access != nullptr) return access->wrap(value.asNode());
  if (value.isArray()) {
    py::list items;
    for (const Value& item : value.items()) items.append(toPython(item, access));
    return items;
  }
  if (!value.isObject()) return py::none();
  py::dict members;
  for (const auto& [key, member] : value.members()) members[textOf(key)] = toPython(member, access);
  return members;
}

Value toValue(py::handle object, const Access* access) { return convert(object, access, 0); }

py::list toPython(const Diagnostics& diagnostics) {
  py::list listed;
  if (diagnostics.empty()) return listed;
  const py::object type = py::module_::import("diorama.errors").attr("Diagnostic");
  for (const Diagnostic& each : diagnostics) {
    listed.append(type(each.severity == Severity::Error ? "error" : "warning", each.code,
                       textOf(each.where.file), each.where.line, each.where.column, textOf(each.message)));
  }
  return listed;
}

DVec3 toVector(const Triple& numbers) {
  if (!std::ranges::all_of(numbers, [](double number) { return std::isfinite(static_cast<float>(number)); }))
    raiseError("bad-value", "a vector's numbers must be finite");
  return {numbers[0], numbers[1], numbers[2]};
}

py::array arrayOf(std::vector<DVec3> points, const std::vector<py::ssize_t>& shape) {
  if (std::ranges::any_of(points, isFar)) return adopt<double>(std::move(points), shape);
  return adopt<float>(std::vector<Vec3>(points.begin(), points.end()), shape);
}

py::array worldMatricesOf(const World& world, std::span<const NodeId> nodes,
                          const std::vector<py::ssize_t>& shape) {
  std::vector<Vec4> rows;
  std::vector<glm::dvec4> exact;
  withoutGil([&] {
    if (nodes.size() > 1) world.listMoves();
    rows.reserve(4 * nodes.size());
    bool anyFar = false;
    for (const NodeId node : nodes) {
      const Affine matrix = world.worldMatrix(node);
      rows.insert(rows.end(), {matrix.rows[0], matrix.rows[1], matrix.rows[2], Vec4(0, 0, 0, 1)});
      anyFar = anyFar || isFar(matrix.position());
    }
    if (!anyFar) return;
    exact.assign(rows.begin(), rows.end());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const DVec3 position = world.exactWorldPosition(nodes[i]);
      for (int axis = 0; axis < 3; ++axis) exact[4 * i + axis].w = position[axis];
    }
  });
  if (exact.empty()) return adopt<float>(std::move(rows), shape);
  return adopt<double>(std::move(exact), shape);
}

}  // namespace diorama::python
