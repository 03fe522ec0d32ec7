/// Values, diagnostics and arrays, to and from Python.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <array>
#include <span>
#include <vector>

#include "session.hpp"

namespace diorama::python {

using Triple = std::array<double, 3>;
using FloatArray = py::array_t<float, py::array::c_style | py::array::forcecast>;
using DoubleArray = py::array_t<double, py::array::c_style | py::array::forcecast>;

/// `access` may be null where there are no nodes.
py::object toPython(const Value& value, const Access* access = nullptr);
Value toValue(py::handle object, const Access* access = nullptr);
/// A list of diorama.Diagnostic.
py::list toPython(const Diagnostics& diagnostics);

/// Raises unless it is finite.
DVec3 toVector(const Triple& numbers);
/// An array of the points with this shape. It holds float32, or float64 if any point is far.
py::array arrayOf(std::vector<DVec3> points, const std::vector<py::ssize_t>& shape);
/// The world matrices of the nodes, each 4 by 4 for column vectors, in the same way.
py::array worldMatricesOf(const World& world, std::span<const NodeId> nodes,
                          const std::vector<py::ssize_t>& shape);

/// An array that takes over the items, each of which is one or more of `Number`.
template <class Number, class Item>
py::array_t<Number> adopt(std::vector<Item> items, const std::vector<py::ssize_t>& shape) {
  auto held = std::make_unique<std::vector<Item>>(std::move(items));
  const py::capsule owner(held.get(), [](void* vector) { delete static_cast<std::vector<Item>*>(vector); });
  return py::array_t<Number>(shape, reinterpret_cast<const Number*>(held.release()->data()), owner);
}

}  // namespace diorama::python
