#include <diorama/export.hpp>
#include <diorama/pack.hpp>

#include "fields.hpp"
#include "values.hpp"

namespace diorama::python {
namespace {

/// Makes a method of `work(const Access&, Scene, arguments…)`.
template <class... Arguments, class Work>
auto sceneCall(Work work) {
  return [work](const SceneRef& self, Arguments... arguments) {
    const Access access(self.session);
    return work(access, access.sceneOf(self), arguments...);
  };
}

NodeList ofScene(const Access& access, Scene scene, std::vector<NodeId> nodes) {
  std::erase_if(nodes, [&](NodeId node) { return access.world().scene(node) != scene.id(); });
  return access.list(std::move(nodes));
}

NodeList everyNode(const Access& access, Scene scene) {
  std::vector<NodeId> nodes;
  for (const NodeId root : scene.roots())
    access.world().forEach([&](NodeId node) { nodes.push_back(node); }, root);
  return access.list(std::move(nodes));
}

/// Returns the live nodes of the last edit, and the warnings.
py::tuple applyEdits(const Access& access, Scene scene, const py::list& ops) {
  std::vector<Edit> edits;
  for (const py::handle op : ops) edits.push_back(unwrap(Edit::fromJson(access.toValue(op))));
  const std::vector<Edited> done = unwrap(withoutGil([&] { return scene.editAll(edits); }));
  Diagnostics warnings;
  for (const Edited& edited : done)
    warnings.insert(warnings.end(), edited.warnings.begin(), edited.warnings.end());
  return py::make_tuple(access.wrap(done.empty() ? NodeId{} : done.back().node()), toPython(warnings));
}

py::tuple packScene(const Access& access, Scene scene, const std::vector<std::string>& more) {
  const Pack pack = unwrap(withoutGil([&] {
    PackOptions options{access.session().source, access.game().files(), &access.world()};
    options.extraFiles.insert(options.extraFiles.end(), more.begin(), more.end());
    return makePack(scene.path(), options);
  }));
  return py::make_tuple(py::bytes(pack.bytes), toPython(pack.warnings));
}

py::tuple exportScene(const Access& access, Scene scene, bool instancing) {
  const Export made = unwrap(withoutGil([&] {
    access.game().settle();
    return exportGlb(access.world(), {scene.id(), instancing});
  }));
  return py::make_tuple(py::bytes(made.bytes), toPython(made.warnings));
}

}  // namespace

void bindScene(py::module_& module) {
  using Text = const std::string&;
  py::class_<SceneRef>(module, "SceneRef")
      .def("close",
           sceneCall<>([](const Access& access, Scene scene) { access.game().workspace().close(scene); }))
      .def("path", sceneCall<>([](const Access&, Scene scene) { return scene.path(); }))
      .def("text", sceneCall<>([](const Access&, Scene scene) { return scene.text(); }))
      .def("files", sceneCall<>([](const Access& access, Scene) { return access.game().files(); }))
      .def("find", sceneCall<Text>([](const Access& access, Scene scene, Text address) {
             return access.wrap(scene.find(address));
           }))
      .def("require", sceneCall<Text>([](const Access& access, Scene scene, Text address) {
             return access.wrap(unwrap(access.world().require(address, scene.id())));
           }))
      .def("all", sceneCall<>(everyNode))
      .def("roots", sceneCall<>([](const Access& access, Scene scene) { return access.list(scene.roots()); }))
      .def("tagged", sceneCall<Text>([](const Access& access, Scene scene, Text tag) {
             return ofScene(access, scene, access.world().withTag(tag));
           }))
      .def("with_component", sceneCall<Text>([](const Access& access, Scene scene, Text type) {
             return ofScene(access, scene, access.world().withComponent(type));
           }))
      .def("spawn", sceneCall<py::handle, const NodeRef*, Text>([](const Access& access, Scene scene,
                                                                   py::handle definition,
                                                                   const NodeRef* parent, Text key) {
             return access.wrap(unwrap(scene.spawn(access.toValue(definition), access.idOf(parent), key)));
           }))
      .def("args", sceneCall<>([](const Access& access, Scene scene) {
             return access.toPython(access.world().sceneArguments(scene.id()));
           }))
      .def("set_args", sceneCall<py::handle>([](const Access& access, Scene scene, py::handle args) {
             unwrap(access.world().setSceneArguments(
                 withAssetsFrom(folderOf(access.world(), scene.id()), access.toValue(args)), scene.id()));
           }))
      .def("edit", sceneCall<const py::list&>(applyEdits))
      .def("save", sceneCall<bool, bool>([](const Access&, Scene scene, bool runTimeChanges, bool overwrite) {
             unwrap(withoutGil([&] { return scene.save({runTimeChanges, overwrite}); }));
           }))
      .def("save_to", sceneCall<Text, bool, bool>([](const Access&, Scene scene, Text path,
                                                     bool runTimeChanges, bool layer) {
             unwrap(withoutGil([&] {
               return layer ? scene.saveLayer(path) : scene.saveTo(path, {.runTimeChanges = runTimeChanges});
             }));
           }))
      .def("pack", sceneCall<const std::vector<std::string>&>(packScene))
      .def("export", sceneCall<bool>(exportScene));
}

}  // namespace diorama::python
