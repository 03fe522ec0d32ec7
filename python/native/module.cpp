// diorama._core. It is private: the package's Python gives it names, defaults and docstrings.
#include <diorama/version.hpp>

#include "values.hpp"

namespace diorama::python {
namespace {

// NOLINTNEXTLINE(performance-unnecessary-value-param): pybind11 sets the signature.
void translateFailure(std::exception_ptr thrown) {
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const Failed& failed) {
    const py::object error =
        py::module_::import("diorama.errors").attr("error_for")(toPython(failed.error.diagnostics));
    PyErr_SetObject(py::type::handle_of(error).ptr(), error.ptr());
  }
}

}  // namespace
}  // namespace diorama::python

PYBIND11_MODULE(_core, module) {
  using namespace diorama::python;
  py::register_local_exception_translator(translateFailure);
  module.attr("VERSION") = DIORAMA_VERSION;
  bindNodes(module);
  bindScene(module);
  bindGame(module);
  bindCells(module);
  bindRenderer(module);
  bindFiles(module);
  bindMeshes(module);
  bindImporting(module);
}
