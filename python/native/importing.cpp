// What an importer written in Python takes from the layer diorama::import.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <diorama/import.hpp>

#include "values.hpp"

namespace diorama::python {
namespace {

using IndexArray = py::array_t<std::uint32_t, py::array::c_style | py::array::forcecast>;
/// A material's name, indices, positions, normals, texture coordinates and colours. The last two may be
/// empty.
using TriangleArrays = std::tuple<std::string, IndexArray, FloatArray, FloatArray, FloatArray, FloatArray>;

template <class Vector>
std::vector<Vector> vertexRows(const FloatArray& array, std::size_t count) {
  if (static_cast<std::size_t>(array.size()) * sizeof(float) != count * sizeof(Vector))
    raiseError("bad-value", "a mesh's arrays need one row for each vertex");
  std::vector<Vector> rows(count);
  if (count > 0) std::memcpy(static_cast<void*>(rows.data()), array.data(), count * sizeof(Vector));
  return rows;
}

Primitive primitiveFromArrays(const TriangleArrays& arrays) {
  const auto& [name, indices, positions, normals, uvs, colors] = arrays;
  const std::size_t count = static_cast<std::size_t>(positions.size()) / 3;
  auto geometry = std::make_shared<Geometry>();
  geometry->indices.assign(indices.data(), indices.data() + indices.size());
  if (geometry->indices.size() % 3 != 0 ||
      std::ranges::any_of(geometry->indices, [&](std::uint32_t index) { return index >= count; }))
    raiseError("bad-value", "a mesh's indices must name three of its vertices for each triangle");
  geometry->positions = vertexRows<Vec3>(positions, count);
  geometry->normals = vertexRows<Vec3>(normals, count);
  if (uvs.size() > 0) geometry->uvs[0] = vertexRows<Vec2>(uvs, count);
  if (colors.size() > 0) geometry->colors = vertexRows<Vec4>(colors, count);
  seal(*geometry);
  return {std::move(geometry), {.name = name}};
}

py::bytes encodeTriangles(const std::string& name, const std::vector<TriangleArrays>& primitives) {
  auto mesh = std::make_shared<Mesh>();
  mesh->name = name;
  for (const TriangleArrays& arrays : primitives) mesh->primitives.push_back(primitiveFromArrays(arrays));
  seal(*mesh);
  return unwrap(withoutGil([&] { return encodeGlb(mesh); }));
}

py::tuple placementFields(const std::array<double, 12>& rows) {
  if (!std::ranges::all_of(rows, [](double number) { return std::isfinite(number); }))
    raiseError("bad-value", "a matrix's numbers must be finite");
  const Placement placement = placementOf(rows);
  return py::make_tuple(toPython(placement.node), toPython(placement.parent));
}

/// `made` is a diorama.usd.importing.documents.Conversion, or anything with its attributes.
py::tuple writeConversion(const py::object& made, const std::string& folder, const py::function& progress) {
  Conversion conversion;
  const auto take = [&]<class Member>(const char* name, Member& member) {
    member = made.attr(name).cast<Member>();
  };
  take("source", conversion.source);
  take("main_scene", conversion.mainScene);
  using Identities = std::map<std::string, std::pair<std::string, std::string>>;
  for (const auto& [path, identity] : made.attr("file_identities").cast<Identities>())
    conversion.fileIdentities[path] = {identity.first, identity.second};
  for (const auto& [scene, prims] :
       made.attr("identities").cast<std::map<std::string, std::map<std::string, std::string>>>()) {
    for (const auto& [key, prim] : prims) conversion.identities[scene][key].path = prim;
  }
  take("files", conversion.files);
  take("brought", conversion.brought);
  take("left_out", conversion.leftOut);
  // As JSON text, since nodes may nest deeper than toValue follows.
  for (const auto& [path, text] : made.attr("documents").cast<std::map<std::string, std::string>>())
    conversion.documents[path] = unwrap(Value::parse(text));
  const ImportReport report = unwrap(
      writeImport(conversion, folder, [&](std::string_view activity, std::size_t done, std::size_t total) {
        progress(activity, done, total);
      }));
  return py::make_tuple(toPython(Value(report.text())), toPython(report.toJson()), toPython(report.warnings));
}

}  // namespace

void bindImporting(py::module_& module) {
  module.def("encode_glb", encodeTriangles);
  module.def("placement_of", placementFields);
  module.def("short_number", [](double number) { return toPython(Value(shortNumber(number))); });
  module.def("write_import", writeConversion);
}

}  // namespace diorama::python
