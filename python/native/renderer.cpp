#include <diorama/renderer.hpp>

#include "values.hpp"

namespace diorama::python {
namespace {

struct SharedRenderer {
  std::recursive_mutex mutex;
  std::optional<Renderer> renderer;
};

struct Shot {
  Picture picture;
  Surfaces surfaces;
  Labels labels;
};

Shot takeShot(Renderer& renderer, Game& game, NodeId camera, const RenderOptions& options,
              bool withSurfaces) {
  game.settle();
  const World& world = game.world();
  const std::optional<View> view =
      camera ? world.view(camera)
             : world.view(static_cast<float>(options.width) / static_cast<float>(options.height));
  if (!view) raiseError("bad-value", Value(world.address(camera)).text() + " is no camera");
  unwrap(renderer.render(world, *view, options));
  Shot shot{unwrap(renderer.picture())};
  if (!withSurfaces) return shot;
  shot.surfaces = unwrap(renderer.surfaces(world, *view, options));
  shot.labels = labelsOf(world, *view, shot.surfaces);
  return shot;
}

py::dict renderShot(SharedRenderer& self, const std::shared_ptr<Session>& session, int width, int height,
                    const NodeRef* camera, bool withSurfaces, bool shadows, bool antialiasing,
                    bool fullDetail) {
  const auto turn = takeTurn(self.mutex);
  if (!self.renderer) raiseError("closed", "the renderer has been closed");
  if (width <= 0 || height <= 0) raiseError("bad-value", "a picture's width and height must be positive");
  const Access access(session);
  const NodeId through = access.idOf(camera);
  const RenderOptions options{.width = width,
                              .height = height,
                              .detail = fullDetail ? Detail::Full : Detail::Reduced,
                              .shadows = shadows,
                              .antialiasing = antialiasing,
                              .repeatable = true};
  Shot shot =
      withoutGil([&] { return takeShot(*self.renderer, access.game(), through, options, withSurfaces); });
  py::dict parts;
  parts["rgba"] = adopt<std::uint8_t>(std::move(shot.picture.rgba), {height, width, 4});
  if (!withSurfaces) return parts;
  parts["depth"] = adopt<float>(std::move(shot.surfaces.depths), {height, width});
  parts["ids"] = adopt<std::uint32_t>(std::move(shot.surfaces.ids), {height, width});
  parts["normals"] = adopt<float>(std::move(shot.surfaces.normals), {height, width, 3});
  parts["nodes"] = access.list(std::move(shot.surfaces.nodes));
  parts["labels"] = shot.labels.toJson().text();
  parts["mask"] = adopt<std::uint32_t>(std::move(shot.labels.mask), {height, width});
  std::vector<NodeId> objects;
  objects.reserve(shot.labels.objects.size());
  for (const LabelledObject& object : shot.labels.objects) objects.push_back(object.node);
  parts["objects"] = access.list(std::move(objects));
  return parts;
}

}  // namespace

void bindRenderer(py::module_& module) {
  py::class_<SharedRenderer>(module, "Renderer")
      .def(py::init([](const std::string& device) {
        auto made = std::make_unique<SharedRenderer>();
        made->renderer = unwrap(withoutGil([&] { return Renderer::headless(device); }));
        return made;
      }))
      .def("about",
           [](SharedRenderer& self) {
             const auto turn = takeTurn(self.mutex);
             if (!self.renderer) raiseError("closed", "the renderer has been closed");
             return py::make_tuple(self.renderer->device(), toPython(self.renderer->warnings()));
           })
      .def("close",
           [](SharedRenderer& self) {
             const auto turn = takeTurn(self.mutex);
             self.renderer.reset();
           })
      .def("render", renderShot);
  module.def("devices", [] {
    py::list listed;
    for (const RenderDevice& device : unwrap(withoutGil(Renderer::devices)))
      listed.append(py::make_tuple(device.id, device.name, device.problem));
    return listed;
  });
}

}  // namespace diorama::python
