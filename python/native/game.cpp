#include <cmath>
#include <diorama/physics.hpp>
#include <diorama/renderer.hpp>
#include <diorama/script.hpp>
#include <diorama/stream.hpp>

#include "fields.hpp"
#include "values.hpp"

namespace diorama::python {
namespace {

using GameRef = std::shared_ptr<Session>;
using SessionClass = py::class_<Session, GameRef>;

/// With `files`, those are all the files that it can see.
GameRef makeGame(bool playing, double timeStep, std::uint64_t seed, const std::string& saves,
                 const std::string& project, bool streams,
                 const std::optional<std::map<std::string, std::string>>& files) {
  if (!std::isnormal(timeStep) || timeStep < 0) raiseError("bad-value", "the time step must be positive");
  auto session = std::make_shared<Session>();
  session->source.project = project;
  session->source.streams = streams;
  if (files) {
    auto memory = std::make_shared<MemoryFiles>();
    for (const auto& [path, bytes] : *files) memory->write(path, bytes);
    session->source.files = std::move(memory);
  }
  session->game = std::make_shared<Game>(
      GameOptions{session->source, playing ? Mode::Play : Mode::Edit, timeStep, seed, saves});
  if (streams) session->game->world().streaming().setOptions({.waits = true});
  enableLua(*session->game);
  enablePhysics(*session->game);
  session->reporter = session->game->onDiagnostic(
      [own = session.get()](const Diagnostic& problem) { own->problems.push_back(problem); });
  return session;
}

/// Makes a method of `work(Game&, arguments…)`, which runs without the GIL.
template <class... Arguments, class Work>
auto longCall(Work work) {
  return [work](const GameRef& self, Arguments... arguments) {
    const Access access(self);
    return withoutGil([&] { return work(access.game(), arguments...); });
  };
}

py::object hitOf(const Access& access, NodeId node, float distance, DVec3 point, Vec3 normal) {
  return py::make_tuple(access.wrap(node), distance, arrayOf({point}, {3}), arrayOf({normal}, {3}));
}

CastShape sphereOrRay(float radius) {
  return {.kind = radius == 0 ? CastShape::Kind::Ray : CastShape::Kind::Sphere,
          .radius = radius == 0 ? 1 : radius};
}

py::tuple pickMany(const GameRef& self, const DoubleArray& origins, const FloatArray& directions,
                   const std::string& tag) {
  if (origins.ndim() != 2 || origins.shape(1) != 3 || directions.ndim() != 2 ||
      directions.size() != origins.size())
    raiseError("bad-value", "origins and directions must both have the shape (N, 3)");
  const Access access(self);
  const auto count = static_cast<std::size_t>(origins.shape(0));
  std::vector<float> distances(count, kInfinity);
  std::vector<DVec3> points(count, DVec3(std::nan("")));
  std::vector<Vec3> normals(points.begin(), points.end());
  std::vector<NodeId> nodes;
  withoutGil([&, from = reinterpret_cast<const DVec3*>(origins.data()),
              along = reinterpret_cast<const Vec3*>(directions.data())] {
    PickOptions options{.tag = tag};
    for (std::size_t i = 0; i < count; ++i) {
      options.origin = originNear(from[i]);
      const std::optional<Hit> hit = access.world().pick({from[i] - options.origin, along[i]}, options);
      if (!hit) continue;
      nodes.push_back(hit->node);
      distances[i] = hit->distance;
      points[i] = options.origin + DVec3(hit->point);
      normals[i] = hit->normal;
    }
  });
  const py::ssize_t rows = origins.shape(0);
  return py::make_tuple(access.list(std::move(nodes)), adopt<float>(std::move(distances), {rows}),
                        arrayOf(std::move(points), {rows, 3}), adopt<float>(std::move(normals), {rows, 3}));
}

void bindLife(SessionClass& type) {
  type.def(py::init(&makeGame))
      .def("close",
           [](const GameRef& self) {
             const auto turn = takeTurn(self->mutex);
             self->game.reset();
           })
      .def("open",
           [](const GameRef& self, const std::string& path, py::handle args) {
             const Access access(self);
             const Value given =
                 withAssetsFrom(std::filesystem::path(path).parent_path(), access.toValue(args));
             return SceneRef{self, unwrap(withoutGil([&] {
                                     return given.size() == 0 ? access.game().open(path)
                                                              : access.game().openWith(path, given);
                                   })).id()};
           })
      .def("create",
           [](const GameRef& self, const std::string& path, const std::string& text) {
             const Access access(self);
             return SceneRef{self, unwrap(withoutGil([&] { return access.game().create(path, text); })).id()};
           })
      .def("refresh",
           [](const GameRef& self) {
             const Access access(self);
             const Refreshed found = withoutGil([&] { return access.game().refresh(); });
             return py::make_tuple(found.reloaded, found.conflicts, toPython(found.diagnostics));
           })
      .def("diagnostics",
           [](const GameRef& self) {
             const Access access(self);
             return toPython(withoutGil([&] {
               Diagnostics all = access.game().diagnostics();
               std::ranges::move(checkTexts(access.world()), std::back_inserter(all));
               return all;
             }));
           })
      .def("take_problems",
           [](const GameRef& self) { return toPython(std::exchange(Access(self).session().problems, {})); });
}

void bindPlay(SessionClass& type) {
  type.def("step", longCall<int>([](Game& game, int frames) {
             for (int i = 0; i < frames; ++i) game.step();
           }))
      .def("time", [](const GameRef& self) { return Access(self).game().time(); })
      .def("playing", [](const GameRef& self) { return Access(self).game().mode() == Mode::Play; })
      .def("set_playing",
           longCall<bool>([](Game& game, bool playing) { game.setMode(playing ? Mode::Play : Mode::Edit); }))
      .def("drop_changes", longCall<>([](Game& game) {
             for (const SceneId id : game.world().scenes()) game.workspace().scene(id).dropRunTimeChanges();
           }))
      .def("set_key",
           [](const GameRef& self, const std::string& key, bool down) {
             const Access access(self);
             down ? access.game().input().press(key) : access.game().input().release(key);
           })
      .def("replay", longCall<const std::string&>([](Game& game, const std::string& path) {
             return unwrap(game.replayInput(unwrap(diskFiles()->read(path)), path));
           }))
      .def("send",
           [](const GameRef& self, const std::string& name, py::handle data) {
             const Access access(self);
             access.game().emit(name, access.toValue(data));
           })
      .def("listen",
           [](const GameRef& self, const std::vector<std::string>& names) {
             const Access access(self);
             self->listeners.clear();
             for (const std::string& name : names) {
               self->listeners.push_back(
                   access.game().onEvent(name, [own = self.get()](const EventInfo& event) {
                     own->events.push_back({std::string(event.name), event.target, event.data});
                   }));
             }
           })
      .def("take_events",
           [](const GameRef& self) {
             const Access access(self);
             py::list events;
             for (const HeardEvent& event : std::exchange(self->events, {}))
               events.append(
                   py::make_tuple(event.name, access.wrap(event.target), access.toPython(event.data)));
             return events;
           })
      .def("camera",
           [](const GameRef& self) {
             const Access access(self);
             return access.wrap(access.world().viewCamera());
           })
      .def("set_camera", [](const GameRef& self, const NodeRef* camera) {
        const Access access(self);
        unwrap(access.world().setViewCamera(access.idOf(camera)));
      });
}

void bindHistory(SessionClass& type) {
  type.def("undo", longCall<>([](Game& game) { unwrap(game.workspace().undo()); }))
      .def("redo", longCall<>([](Game& game) { unwrap(game.workspace().redo()); }))
      .def("history",
           [](const GameRef& self) {
             const Access access(self);
             std::vector<std::string> steps = access.game().workspace().history();
             steps.resize(access.game().workspace().historyPosition());
             return steps;
           })
      .def("unsaved", [](const GameRef& self) { return Access(self).game().workspace().unsaved(); })
      .def("begin",
           [](const GameRef& self, const std::string& label) {
             const Access access(self);
             access.game().workspace().begin(label);
             // Until `end`, so that no other thread's edit joins the transaction.
             self->mutex.lock();
           })
      .def("end", [](const GameRef& self, bool keep) {
        const std::unique_lock turn(self->mutex, std::adopt_lock);
        if (self->game)
          withoutGil([&] { keep ? self->game->workspace().commit() : self->game->workspace().cancel(); });
      });
}

void bindSpace(SessionClass& type) {
  type.def("pick_many", pickMany)
      .def("cast",
           [](const GameRef& self, const Triple& from, const Triple& to, float radius, std::int64_t mask,
              bool triggers, const NodeRef* ignore) {
             const Access access(self);
             const DVec3 origin = originNear(toVector(from));
             const auto hit =
                 access.game().cast(sphereOrRay(radius), toVector(from) - origin, toVector(to) - origin,
                                    {mask, triggers, access.idOf(ignore), origin});
             return hit ? hitOf(access, hit->node, hit->distance, origin + DVec3(hit->point), hit->normal)
                        : py::none();
           })
      .def("overlap",
           [](const GameRef& self, const Triple& at, float radius, std::int64_t mask, bool triggers) {
             const Access access(self);
             const DVec3 origin = originNear(toVector(at));
             return access.list(access.game().overlap(sphereOrRay(radius), toVector(at) - origin,
                                                      {mask, triggers, {}, origin}));
           });
}

}  // namespace

void bindGame(py::module_& module) {
  SessionClass type(module, "Session");
  bindLife(type);
  bindPlay(type);
  bindHistory(type);
  bindSpace(type);
}

}  // namespace diorama::python
