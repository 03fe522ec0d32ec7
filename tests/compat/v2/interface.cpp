// A program that uses all that Diorama 1.1 adds to the public interface, and nothing else of the project.
// Run it in a copy of project/. It prints each check that fails, and then exits with 1.
// NOLINTBEGIN: this file never changes, so no later rule may ask it to.
#define DIORAMA_NODISCARD
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <diorama/animation.hpp>
#include <diorama/animator.hpp>
#include <diorama/batches.hpp>
#include <diorama/bridge.hpp>
#include <diorama/collisions.hpp>
#include <diorama/format.hpp>
#include <diorama/game.hpp>
#include <diorama/image_file.hpp>
#include <diorama/import.hpp>
#include <diorama/import_godot.hpp>
#include <diorama/import_kind.hpp>
#include <diorama/import_model.hpp>
#include <diorama/label.hpp>
#include <diorama/merge.hpp>
#include <diorama/mesh.hpp>
#include <diorama/pack.hpp>
#include <diorama/parameter.hpp>
#include <diorama/physics.hpp>
#include <diorama/picture.hpp>
#include <diorama/refactor.hpp>
#include <diorama/renderer.hpp>
#include <diorama/review.hpp>
#include <diorama/script.hpp>
#include <diorama/starter.hpp>
#include <diorama/stream.hpp>
#include <diorama/text.hpp>
#include <diorama/threads.hpp>
#include <diorama/write_lock.hpp>
#include <set>
#include <source_location>

using namespace diorama;
using Strings = std::vector<std::string>;
using Nodes = std::vector<NodeId>;

namespace {

int failures = 0;

void check(bool holds, std::source_location at = std::source_location::current()) {
  if (holds) return;
  std::printf("interface.cpp:%u: this does not hold\n", static_cast<unsigned>(at.line()));
  ++failures;
}

template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().text());
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

template <class T>
std::string codeOf(const Result<T>& result) {
  return result ? "ok" : result.error().first().code;
}

/// For enumerators that no check below needs: they exist, and differ.
template <class E>
bool distinct(std::initializer_list<E> values) {
  for (const E& value : values) {
    if (std::count(values.begin(), values.end(), value) != 1) return false;
  }
  return true;
}

bool near(double a, double b) { return std::abs(a - b) < 1e-3; }
bool near(DVec3 a, DVec3 b) { return near(a.x, b.x) && near(a.y, b.y) && near(a.z, b.z); }
bool has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }
bool has(const Diagnostics& list, const char* code) {
  return std::any_of(list.begin(), list.end(), [&](const Diagnostic& each) { return each.code == code; });
}
Value json(std::string_view text) { return must(Value::parse(text, "text")); }
std::string read(const std::string& path) { return must(diskFiles()->read(path)); }

// A view of 90 degrees and 8 pixels has a focal length of 4. The face of a 2 m box, 2 m away, is then 4 pixels wide.
constexpr const char* kStudio = R"({"diorama": 2, "nodes": {
  "eye": {"camera": {"fov": 90}, "position": [0, 0, 3]},
  "glow": {"light": {"kind": "point"}},
  "box": {"mesh": {"kind": "box", "size": 2}, "components": {"Label": {"class": "crate"}, "Collider": {}}}}})";

void basics() {
  setThreadBudget(1);
  check(threadBudget() == 1 && kFormatVersion >= 2 && kProjectFileName == "diorama.project.json");
  setThreadBudget(0);
  const DVec3 far(10'000'000.01, 0, 0);
  check(isFar(far) && !isFar(Vec3(kFarDistance - 1)) && originNear(far) == DVec3(10'000'000, 0, 0));
  check(near(*Value::position(far).asDVec3(), far));
  check(Value(INT64_MAX).asInteger<std::int64_t>() == INT64_MAX && !Value(-1).asInteger<unsigned>());

  const BuiltInField& map = *findBuiltInField("material.normalMap", builtInNodeFields());
  check(map.name == "material.normalMap" && map.type == FieldType::String && !map.array && map.defaultValue.isNull());
  check(has(map.filePatterns, "*.png") && map.version == 2 && map.overridable && !map.doc.empty() && map.members.empty());
  const BuiltInField& radius = *findBuiltInField("mesh.radius");
  check(radius.options.min == 0 && !radius.kinds.empty() && findBuiltInField("camera.fov")->minIsExclusive);
  check(findBuiltInField("env.gravity", builtInSceneFields()) != nullptr);

  View view{.position = {0, 0, 3}, .camera = {.fov = 90, .near = 1, .far = 3}};
  const auto depthOfNearPlane = [&](DepthRange range) {
    const Vec4 clip = view.projectionMatrix(1, range) * view.viewMatrix() * Vec4(0, 0, 2, 1);
    return clip.z / clip.w;
  };
  check(near(depthOfNearPlane(DepthRange::MinusOneToOne), -1) && near(depthOfNearPlane(DepthRange::ZeroToOne), 0) &&
        near(depthOfNearPlane(DepthRange::OneToZero), 1));
  view.setExactPosition(far);
  check(view.exactPosition() == far && near(view.from(originNear(far)).position.x, 0.01));

  const Image image = must(decodeImageFile(read("assets/dot.png")));
  check(image.width > 0 && must(encodeImageFile(image)) == read("assets/dot.png"));
  Geometry geometry;
  geometry.moreUvs[1] = {{1, 2}};
  check(geometry.uvSet(3).size() == 1);
  const Material m;
  check(m.transmission == 0 && m.ior == 1.5F && m.thickness == 0 && m.attenuationDistance == kInfinity &&
        m.attenuationColor == Vec3(1) && m.specular == 1 && m.specularColor == Vec3(1) && m.clearcoat == 0 &&
        m.clearcoatRoughness == 0 && m.clearcoatNormalScale == 1 && m.sheenColor == Vec3(0) && m.sheenRoughness == 0);
  for (const Texture& unused : {m.transmissionMap, m.thicknessMap, m.specularMap, m.specularColorMap, m.clearcoatMap,
                                m.clearcoatRoughnessMap, m.clearcoatNormalMap, m.sheenColorMap, m.sheenRoughnessMap, m.glossinessMap})
    check(!unused.image);
}

struct Wheel {
  float radius = 0.5F;
};
struct Axle {
  Wheel left;
};
struct Car {
  enum class Gear { Low = 1, High = 4 };
  Gear gear = Gear::Low;
  Vec2 uv{0};
  Vec4 edges{0};
  Quat turn{1, 0, 0, 0};
  std::vector<Axle> axles;
  int fuel = 0;
};

void components() {
  Game game;
  World& world = game.world();
  const auto wheel = StructBuilder<Wheel>().field("radius", &Wheel::radius, {.min = 0});
  const auto axle = StructBuilder<Axle>().field("left", &Axle::left, wheel);
  game.components().add<Wheel>("Wheel");
  game.components().add<Car>("Car")
      .field("gear", &Car::gear, {.choices = {"low", "high"}, .numbers = {1, 4}})
      .field("uv", &Car::uv).field("edges", &Car::edges).field("turn", &Car::turn).field("axles", &Car::axles, axle)
      .field(FieldInfo{.name = "fuel", .type = FieldType::Integer, .defaultValue = 0,
                       .get = [](const void* car) { return Value(static_cast<const Car*>(car)->fuel); },
                       .set = [](void* car, const Value& to) { static_cast<Car*>(car)->fuel = *to.asInteger<int>(); }});
  const NodeId car = must(game.create("car.scene.json", R"({"nodes": {"car": {"components": {"Wheel": {}, "Car":
    {"gear": "high", "uv": [1, 2], "edges": [1, 2, 3, 4], "turn": [1, 0, 0, 0], "axles": [{}], "fuel": 7}}}}})")).find("car");
  world.modifyEach<Car, const Wheel>([](NodeId, Car& each, const Wheel&) { ++each.fuel; });
  int visits = 0;
  world.forEach<Wheel, Car>([&](NodeId, const Wheel&, const Car& each) {
    visits += each.gear == Car::Gear::High && each.uv.y == 2 && each.edges.w == 4 && each.turn.x == 1 &&
              each.axles.at(0).left.radius == 0.5F && each.fuel == 8;
  });
  const std::vector<FieldInfo>& fields = game.components().find("Car")->fields;
  check(visits == 1 && fields[1].type == FieldType::Vec2 && fields[2].type == FieldType::Vec4 && fields[3].type == FieldType::Quat);
  check(fields[4].type == FieldType::Struct && fields[4].fields.at(0).name == axle.fields().at(0).name);
  check(must(game.card(car, "Car")).at(4).fields.size() == 1);
}

void transforms() {
  World world({.memoryBudget = 1 << 30, .streams = false});
  must(world.load("t.scene.json", R"({"nodes": {"a": {"position": [1, 0, 0], "scale": 2, "children": {"b": {"mesh": {"kind": "box"}}}}}})"));
  const NodeId a = world.find("a"), b = world.find("b");
  check(world.setWorldTransform(b, {.position = {0, 1, 0}}) && world.transform(b).scale == Vec3(0.5F));
  check(world.setWorldPosition(b, {3, 0, 0}) && world.setWorldRotation(b, fromEuler({0, 180, 0})));
  check(world.lookAt(b, {0, 0, 0}, {0, 1, 0}, DVec3(-1, 0, 0)) && near(toEuler(world.worldTransform(b).rotation), {0, 90, 0}));
  const Nodes both{a, b};
  std::vector<Transform> locals(2);
  std::vector<Affine> matrices(2);
  must(world.setTransforms(both, locals));
  must(world.setPositions(both, std::vector<Vec3>{{1, 0, 0}, {2, 0, 0}}));
  must(world.transforms(both, locals));
  must(world.worldMatrices(both, matrices));
  check(locals[1].position.x == 2 && matrices[1].position().x == 3 && world.extent(b).max.x >= 3.5F);

  ChangeCursor cursor;
  cursor.listScenes = true;
  world.update();
  world.changes(cursor);
  const DVec3 origin(10'000'000, 0, 0);
  world.setExactPosition(a, origin + DVec3(0.01, 0, 0));
  world.listMoves();
  check(!world.changes(cursor).list.empty() && near(world.exactPosition(a).x, 10'000'000.01));
  check(world.setExactWorldPosition(b, origin + DVec3(0.02, 0, 0)) && near(world.exactWorldPosition(b).x, 10'000'000.02));
  check(near(*world.toLocalSpace(a, world.toWorldSpace(b, {1, 0, 0})), {1.01, 0, 0}));
  check(near(world.worldMatrixFrom(origin, b).position().x, 0.02) && near(world.boundsFrom(origin, b).max.x, 0.52));
  check(near(world.pick({{5, 0, 0}, {-1, 0, 0}}, {.origin = origin})->point.x, 0.52));
}

void prefabs() {
  Game game({.mode = Mode::Edit});
  enableLua(game);
  World& world = game.world();
  const Strings words{"lift=5"};
  const Scene scene = must(game.openWith("main.scene.json", must(parseArguments(words, {}))));
  const NodeId tower = scene.find("tower"), walls = world.findFrom(tower, "walls");
  const std::vector<PrefabParameter> parameters = world.parameters(tower);
  check(parameters.at(1).field.name == "floors" && parameters[1].doc == "Storeys." && parameters.back().isVariantSet);
  check(must(world.prefabParameters("prefabs/house.scene.json", scene.id())).size() == parameters.size());
  check(world.sceneParameters(scene.id()).size() == 1 && world.sceneArguments(scene.id()) == json(R"({"lift": 5})"));
  const Assignment color = world.why(walls, "material.color").at(0);
  check(color.parameters == Strings{"paint"} && color.instance == tower && color.version == 2);
  check(world.why(walls, "material.roughness").at(1).choice == "roof=flat");
  must(world.setArguments(tower, json(R"({"floors": 1})")));
  must(world.setSceneArguments(json(R"({"lift": 6})"), scene.id()));
  check(world.arguments(tower)["height"] == Value(3) && world.transform(scene.find("shelf")).position.y == 6);
  const NodeId hut = must(world.spawnPrefabWith("prefabs/flat.scene.json", json(R"({"paint": "#f00"})"), {}, {}, scene.id()));
  check(world.material(world.findFrom(hut, "tiles"))->color == Vec3(1, 0, 0) && world.rootSource(scene.find("boss")) == Source::Mesh);
  check(has(must(scene.collectLayer("layer.scene.json")), "instance-1"));
  must(scene.saveLayer("layer.scene.json"));
  World other;
  check(other.loadWith("layer.scene.json", json(R"({"lift": 1})")) && other.find("instance-1/tiles"));
  const ChoiceNode added = must(Workspace(other).openWith("prefabs/house.scene.json", Value::Object{})).choiceNodes().at(0);
  check(added.key == "aerial" && added.parent == "walls" && added.set == "roof" && added.choice == "flat");

  const NodeId glass = scene.find("glass"), torch = scene.find("goblin/torch"), eye = scene.find("eye");
  const MaterialValues values{.color = {1, 0, 0}, .emissive = Vec3(0), .roughness = 1, .metalness = 0, .opacity = 0.5F, .unlit = true,
                              .doubleSided = true, .transmission = 0, .ior = 2, .clearcoat = 1, .uvScale = {2, 3}, .uvOffset = {0, 1}};
  must(world.setMaterial(glass, values));
  must(world.setColor(walls, {0, 0, 1}));
  check(world.material(glass) == values && world.material(walls)->color == Vec3(0, 0, 1));
  check(world.light(torch)->castsShadows() && !Light{}.castsShadows());
  must(world.setLight(torch, {.intensity = 2, .shadows = false}));
  must(world.setCamera(eye, {.fov = 30}));
  must(world.setViewCamera(eye));
  check(world.light(torch)->shadows == false && world.viewCamera() == eye && world.view(1).camera.fov == 30);
  const Environment& env = world.environment();
  check(env.sky && env.ambientOcclusion == 1 && env.bloom == 0.5F && env.gravity.y == -10);
  const NodeMesh mesh = *world.mesh(glass);
  const ModelMesh arm = must(world.modelMeshes("assets/robot.gltf")).at(1);
  check(mesh.mesh && mesh.scale == Vec3(1, 2, 3) && mesh.shape == "ramp" && arm.mesh && arm.matrix.position().y == 1);
  check(world.extras(scene.find("robot/body"))["kind"] == Value("tin"));

  const NodeId robot = scene.find("robot"), pupil = scene.find("pupil");
  const std::string from = world.get<Animator>(pupil)->from.path;
  check(world.get<Animator>(robot)->clips == Strings{"Slide", "Lift"} && must(clipOf(world, robot, "Lift")).index == 1);
  check(clipsOf(world, robot, from).at(0).name == must(clipOf(world, robot, "", from)).name);
  const std::vector<ClipLayer> layers{{.clip = "Slide", .time = 1}, {.clip = "Reach", .time = 1, .joins = true, .from = from}};
  world.setPosition(scene.find("robot/body"), {9, 0, 0});
  must(showClips(world, robot, layers, WrittenValues::Keep));
  check(near(world.worldMatrix(scene.find("robot/body/arm")).position(), {29, 1, 2}));
  must(showClips(world, robot, layers, WrittenValues::Replace));
  check(near(world.worldMatrix(scene.find("robot/body/arm")).position(), {21, 1, 2}));

  using A = Text::Anchor;
  const Text sign = *world.get<Text>(scene.find("sign"));
  check(sign == Text{.text = "Hi \U000F0000", .size = 20, .color = {{1, 0, 0}}, .font = sign.font, .anchor = A::TopLeft, .offset = {4, 8},
                     .align = Text::Align::Right, .width = 99, .opacity = 0.5F, .shadow = true, .billboard = false});
  check(distinct({A::None, A::Top, A::TopRight, A::Left, A::Center, A::Right, A::BottomLeft, A::Bottom, A::BottomRight}));
  check(distinct({Text::Align::Auto, Text::Align::Left, Text::Align::Center}) && Text::kScreenHeight == 720 && checkTexts(world).empty());
  check(world.get<Label>(scene.find("boss"))->className == "goblin");
  check(!must(makePack("main.scene.json", {.world = &world})).bytes.empty());
}

struct Door {
  int starts = 0;
  bool started = false;
  std::string heard;
  void start(const Context&) { ++starts; }
  void knock(const Context& at, const EventInfo& event) { heard += std::string(event.name) + event.data.text() + (event.target == at.node ? "!" : "."); }
  Value twice(const Context&, std::span<const Value> arguments) { return 2 * arguments[0].asNumber(); }
};

void playing() {
  setenv("XDG_DATA_HOME", "/data", 1);
  check(userSavesFolder("main.scene.json", ".").starts_with("/data/diorama/saves/") &&
        userSavesFolder("main.scene.json") == userSavesFolder("prefabs/boss.scene.json") &&
        userSavesFolder("main.scene.json") != userSavesFolder("main.pack"));
  Game game({.seed = 7, .saves = "slots"});
  World& world = game.world();
  game.addAspect<Door>("Door").field("starts", &Door::starts);
  game.addStart(&Door::start, &Door::started);
  game.addHandler("knock", &Door::knock);
  game.addMethod("twice", &Door::twice);
  const Hooks::Handler& handler = game.hooks("Door")->on.at("knock");
  const Hooks::Method& method = game.hooks("Door")->methods.at("twice");
  check(handler && method && game.components().find("Door")->field(kStartedField) && game.seed() == 7);
  must(writeFile("door.scene.json", R"({"nodes": {"door": {"components": {"Door": {}}}}})"));
  const Scene scene = must(game.open("door.scene.json"));
  const NodeId door = scene.find("door");

  std::string order, recorded;
  const Subscription late = game.addSystem("late", FramePhase::AfterTransforms, [&](Game&, double) { order += "c"; });
  const Subscription middle = game.addSystem("middle", FramePhase::AfterAspects, [&](Game&, double) { order += "b"; }, 1);
  const Subscription early = game.addSystem("early", FramePhase::BeforeAspects, [&](Game&, double) { order += "a"; });
  const Subscription listener = game.onEvent("knock", [&](const EventInfo&) { order += "e"; });
  const Subscription recorder = game.recordInput([&](const std::string& line) { recorded += line; });
  game.send(door, "knock", 1);
  game.emit("knock", 2);
  game.cancelTimer(game.after(0, [&] { order += "x"; }));
  game.after(0.01, [&] { order += "t"; });
  game.input().press("Digit1", "&");
  check(must(game.replayInput(R"({"frame": 0, "down": "w"})", "run.jsonl")) == 1);
  game.step();
  check(order == "ateebc" && world.get<Door>(door)->heard == "knock1!knock2." && game.hears("knock") && !game.hears("ring"));
  check(game.framesPlayed() == 1 && game.input().down("&") && game.input().down("KeyW") && has(recorded, "frame"));
  check(must(game.call(door, "Door", "twice", Value::Array{4})) == Value::Array{8});
  game.report("hinge", door, Diagnostic{.severity = Severity::Warning, .code = "squeaks"});
  check(has(game.diagnostics(), "squeaks"));
  game.report("hinge", door, std::nullopt);
  check(game.diagnostics().empty() && !game.leftFirstLevel());

  must(game.keep(door, true));
  must(game.save("one"));
  must(game.openLevel("prefabs/flat.scene.json", json(R"({"paint": "#000"})")));
  check(game.leftFirstLevel() && scene.find("tiles") && scene.find("door") && game.saves() == Strings{"one"});
  must(game.load("one"));
  check(!scene.find("tiles") && world.get<Door>(scene.find("door"))->starts == 1 && codeOf(game.load("two")) == "missing-file");

  Server server = must(Server::start(game, {.followDisk = true, .onDiagnostic = [](const Diagnostic&) {}, .device = ""}));
  check(server.writeUnsavedCopies().empty());
}

struct Mist : PhysicsEngine {
  std::optional<Hit> cast(const CastShape&, Vec3, Vec3, const CastOptions&) override { return Hit{.distance = 7}; }
  std::vector<NodeId> overlap(const CastShape&, Vec3, const CastOptions&) override { return {}; }
  std::vector<MarkerLine> outlines(Vec3) override { return {}; }
  void check() override {}
  void restart() override {}
};

void physics() {
  Game game;
  World& world = game.world();
  enablePhysics(game);
  const Scene scene = must(game.create("studio.scene.json", kStudio));
  const NodeId box = scene.find("box");
  const CastShape ball{.kind = CastShape::Kind::Sphere, .radius = 0.5F, .height = 2, .size = Vec3(1), .rotation = {1, 0, 0, 0}};
  const Hit hit = *game.cast(ball, {0, 0, 0}, {0, 0, -5}, {.mask = 1, .triggers = true, .ignore = {}, .origin = {0, 0, 5}});
  check(hit.node == box && near(hit.distance, 3.5) && near(hit.point, {0, 0, -4}) && near(hit.normal, {0, 0, 1}));
  check(game.overlap(ball, {0, 0, 1.25F}) == Nodes{box} && !game.colliderOutlines({0, 0, 0}).empty() && game.physics());
  using K = CastShape::Kind;
  using S = Collider::Shape;
  check(distinct({K::Ray, K::Box, K::Capsule, K::Cylinder}) && distinct({S::Auto, S::Box, S::Capsule, S::Cylinder, S::Hull, S::Mesh}));
  check(distinct({Joint::Kind::Fixed, Joint::Kind::Hinge, Joint::Kind::Ball}));

  const NodeId walker = must(scene.spawn(json(R"({"position": [0, 1.5, 0]})"))), sled = must(scene.spawn(json(R"({"position": [9, 0, 0]})")));
  *world.add<Character>(walker) = {.radius = 0.4F, .height = 2, .step = 0.3F, .slope = 45, .velocity = Vec3(0), .grounded = false,
                                   .push = 1, .layer = 1, .mask = -1};
  *world.add<Collider>(sled) = {.shape = S::Sphere, .size = Vec3(0), .radius = 1, .height = 0, .offset = Vec3(0), .model = {},
                                .trigger = false, .friction = 1, .bounce = 0, .layer = 1, .mask = -1};
  *world.add<Body>(sled) = {.mass = 1, .kinematic = false, .velocity = Vec3(0), .angularVelocity = Vec3(0), .damping = 0, .upright = false};
  *world.add<Joint>(sled) = {.kind = Joint::Kind::Slider, .to = {}, .axis = {1, 0, 0}, .pivot = Vec3(0), .limits = {0, 5}, .motor = 2,
                             .strength = 1000, .position = 0, .ends = {}};
  for (int frame = 0; frame < 60; ++frame) game.step();
  check(world.get<Character>(walker)->grounded && std::abs(world.transform(walker).position.y - 1) < 0.05F);
  check(std::abs(world.get<Joint>(sled)->position - 2) < 0.1F && std::abs(world.transform(sled).position.x - 11) < 0.1F);

  Game foggy;
  foggy.setPhysics(std::make_unique<Mist>());
  check(foggy.cast({}, {0, 0, 0}, {9, 0, 0})->distance == 7);
}

void streaming() {
  World world;
  Streaming cells = world.streaming();
  Preload preload;
  preload = Streaming(world).preload("main.scene.json");
  while (!preload.done()) cells.update();
  check(preload.progress() == 1 && cells.version() == 0);
  must(world.load("main.scene.json"));
  preload.cancel();
  cells.setOptions(StreamOptions{.budget = 1, .margin = 0, .followsView = false, .waits = true});
  const NodeId far = world.find("far"), cellar = world.find("cellar");
  const Cell cell = *cells.cell(far);
  check(cell.node == far && cell.state == CellState::Unloaded && cell.distance == 10 && cell.bounds.max == Vec3(1) && !cell.pinned);
  check(cell.min.x == 499 && cell.max.x == 501 && cells.awaits(cell.min, cell.max) && cells.cells().size() == 3 && cells.options().waits);
  cells.setViewer("scout", DVec3(495, 0, 0));
  cells.setViewer("player", world.find("eye"));
  cells.update();
  check(cells.cell(far)->state == CellState::Loaded && world.find("near/rock") && distinct({CellState::Loading, CellState::Failed}));
  must(cells.pin(cellar, true));
  must(cells.load(cellar));
  cells.removeViewer("scout");
  cells.settle();
  check(!cells.busy() && !world.find("far/rock") && world.find("cellar/rock") && !cells.refersAway(cellar, "Note", "about"));
  check(must(cells.reach("far/rock", {})) && near(must(cells.measure(far)).max.x, 0.5));
}

void drawing() {
  Game game;
  World& world = game.world();
  const NodeId box = must(game.create("studio.scene.json", kStudio)).find("box");
  const BatchKey key = collectBatches(world).at(0).key;
  check(key.geometry == world.mesh(box)->mesh->primitives[0].geometry->hash && key.shading != ContentHash{} && !key.node && key.item == 0);
  check(std::hash<BatchKey>{}(key) == std::hash<BatchKey>{}(collectBatches(world, box).at(0).key) && !(key < key));

  const RenderDevice software = must(Renderer::devices()).back();
  Renderer renderer = must(Renderer::headless(software.id));
  check(software.id == "software" && software.name == renderer.device() && software.problem.empty() && renderer.warnings().empty());
  const View view = world.view(1);
  const RenderStats stats = must(renderer.render(world, view, {
      .width = 8, .height = 8, .lines = {MarkerLine{.from = {9, 0, 0}, .to = {9, 1, 0}, .color = Vec3(1), .origin = DVec3(0)}},
      .tints = {NodeTint{.node = box, .color = {1, 0, 0}, .strength = 1}}}));
  const Picture picture = must(renderer.picture());
  check(stats.glyphs == 0 && !stats.uploading && picture.rgba.at(4 * 36) > 200 && picture.rgba.at(4 * 36 + 1) < 50);
  check(must(renderer.surfaces(world, view, {.width = 8, .height = 8, .hidden = {box}})).nodes.empty());

  const Labels labels = labelsOf(world, view, must(renderer.surfaces(world, view, {.width = 8, .height = 8})));
  const LabelledObject& object = labels.objects.at(0);
  check(labels.width == 8 && labels.height == 8 && near(labels.intrinsics[0], 4) && !labels.orthographic && labels.classes == Strings{"crate"});
  check(labels.origin == DVec3(0) && labels.cameraToWorld.position().z == 3 && labels.worldToCamera.point({0, 1, 0}) == Vec3(0, -1, 3));
  check(labels.mask.at(36) == 1 && labels.classMask() == labels.mask && labels.toJson()["objects"].size() == 1);
  check(object.node == box && object.address == "box" && object.className == "crate" && object.box == std::array{2, 2, 4, 4} &&
        object.pixels == 16 && object.worldMatrix == Affine{} && object.bounds.max == Vec3(1));
}

void editing() {
  const std::string before = R"({"nodes": {"a": {"mesh": {"kind": "box"}}, "b": {"mesh": {"kind": "box"}}}})";
  must(writeFile("e.scene.json", before));
  check(std::system("git init -q && git add e.scene.json && git -c user.name=A -c user.email=a@example.com -c commit.gpgsign=false commit -qm First") == 0);
  const WriteLock lock = must(WriteLock::acquire({"e.scene.json"}, std::chrono::seconds(9)));
  must(rollBackInterruptedWrites("e.scene.json"));
  World world;
  Workspace workspace(world);
  const Scene scene = must(workspace.open("e.scene.json"));
  std::size_t failed = 0;
  const std::vector<Edit> edits{Edit::set("a", "scale", 2), Edit::remove("b"), Edit::add("c", Value::Object{})};
  check(must(scene.editAll(edits, {.label = "All"}, &failed)).at(2).warnings.empty() && workspace.history() == Strings{"All"});
  check(!scene.editAll(edits, {}, &failed) && failed == 1 && must(workspace.savedText("e.scene.json")) == before);

  const Commit commit = must(lastCommit("e.scene.json"));
  World committed({.files = commit.files});
  must(committed.load("e.scene.json"));
  const NodeChanges changes = compareWorlds(committed, world);
  check(commit.subject == "First" && commit.hash.size() >= 40 && changes.added == Nodes{scene.find("c")} &&
        changes.changed == Nodes{scene.find("a")} && changes.removed == Nodes{committed.find("b")});
  check(std::ranges::count(changes.outlines, kRemovedColor, &MarkerLine::color) > 0 && kAddedColor != kChangedColor);
  check(scenesReachedBy("prefabs/gable.scene.json").size() > 2);

  must(writeFile("e.scene.json", R"({"nodes": {"a": {"mesh": {"kind": "box"}, "scale": 3}, "b": {"mesh": {"kind": "box"}}}})"));
  check(must(mergeWithDisk(workspace, "e.scene.json")).at(0).field == "scale");
  must(mergeWithDisk(workspace, "e.scene.json", OnConflict::TakeTheirs));
  check(world.transform(scene.find("a")).scale.x == 3 && scene.find("c"));

  const auto version = [](const char* nodes) {
    return SceneVersion{.bytes = "{\"nodes\": {\n" + std::string(nodes) + "\n}}\n", .name = "m.scene.json", .path = "m.scene.json", .files = diskFiles()};
  };
  check(has(must(mergeScenes(version(""), version(R"("a": {"camera": {}})"), version(R"("a": {"mesh": {"kind": "box"}})"), OnConflict::Mark, {.keepBoth = true})).warnings,
            "key-changed"));
  const std::string bytes = must(mergeScenes(version(R"("a": {"scale": 1})"), version(R"("a": {"scale": 2})"), version(R"("a": {"scale": 3})"))).bytes;
  using Side = MarkedScene::Side;
  const MarkedScene marked = must(MarkedScene::parse(bytes, "m.scene.json"));
  check(marked.conflicts().at(0).at(0).field == "scale" && MarkedScene::sideOf(bytes, Side::Ours) == marked.text(Side::Ours));
  check(must(marked.sidesIn(must(marked.take(marked.text(Side::Ours), 0, Side::Theirs)))).at(0) == Side::Theirs);
}

void refactoring() {
  Game game({.mode = Mode::Edit});
  enableLua(game);
  Workspace& workspace = game.workspace();
  const RefactorOptions dry{.dryRun = true, .skipUnreadable = true};
  Scene scene = must(game.open("prefabs/house.scene.json"));
  check(has(must(renameParameter(scene, "paint", "colour", dry)).diff(), "colour"));
  check(has(must(renameChoice(scene, "roof", "flat", "terrace", dry)).diff(), "terrace"));
  check(has(must(exposeField(scene, "chimney", "position", "flue", dry)).diff(), "flue"));
  check(pathsBrokenInCopy(scene, "copy.scene.json").empty());
  workspace.close(scene);
  scene = must(game.open("prefabs/boss.scene.json"));
  check(must(applyOverrideTo(scene, "torch", "prefabs/goblin.scene.json", "light.color", dry)).files.size() == 2);
  const ClosedOverride closed = closedOverridesPlacing(scene, scene.find("crown")).at(0);
  check(closed.address == "boss/crown" && has(closed.scene, "night"));
  workspace.close(scene);

  const Strings wide{"wide.scene.json"};
  must(writeFile(wide[0], R"({"nodes": {"a": {"mesh": {"kind": "box"}, "position": [5, 0, 5]}}})"));
  check(must(upgradeScenes(wide, {})).files.size() == 1 && json(read(wide[0]))["diorama"] == Value(kFormatVersion));
  const std::string whole = read(wide[0]);
  scene = must(game.open(wide[0]));
  must(partitionScene(scene, PartitionOptions{.cellSize = 10, .distance = 20}, {}));
  check(game.world().streaming().cells().at(0).distance == 20);
  const auto mergeWith = [&](const std::string& node) {
    return must(mergeScenes({whole, "base"}, {read(wide[0]), wide[0]}, {R"({"diorama": 2, "nodes": {)" + node + "}}", "theirs"},
                            OnConflict::Mark, {.writesCells = true}));
  };
  check(has(mergeWith(R"("a": {"mesh": {"kind": "box"}, "position": [5, 0, 5], "scale": 2})").warnings, "moved-to-cell"));
  const ChangedCell cell = mergeWith(R"("b": {"was": ["a"], "mesh": {"kind": "box"}, "position": [5, 0, 5]})").cells.at(0);
  check(cell.before == read(cell.path) && json(cell.after)["nodes"].find("b") && !cell.cause.empty());
  workspace.close(scene);
  const Strings stale{"lua.scene.json"};
  scene = must(game.open(stale[0]));
  check(has(checkCells(game.world(), [&] { return game.diagnostics(); }), "stale-bounds"));
  check(must(updateCellBounds(workspace, stale, dry)).files.size() == 1);
  check(locateFile(workspace, "post.scene.json").ends_with("prefabs/post.scene.json"));
  check(must(pruneFormerPaths(workspace, stale, dry)).files.at(0).path.ends_with(kProjectFileName));
  const FoundScenes found = findScenes("prefabs");
  check(found.paths.size() == 9 && found.unread.empty());

  must(createVariant("prefabs/boss.scene.json", "king.scene.json"));
  check(json(read("king.scene.json"))["root"]["prefab"] == Value("prefabs/boss.scene.json"));
  must(initProject("cpp", game.components(), {.git = false, .starter = ProjectTemplate::Cpp}));
  check(diskFiles()->read("cpp/CMakeLists.txt") && distinct({ProjectTemplate::Scene, ProjectTemplate::Game}));
}

void importing() {
  check(importKindOf("a.TSCN") == ImportKind::Godot && importKindOf("a.usdz") == ImportKind::Usd &&
        importKindOf("a.fbx") == ImportKind::Model && importKindOf("a.glb") == ImportKind::None);
  int steps = 0;
  const ImportProgress progress = [&](std::string_view, std::size_t, std::size_t) { ++steps; };
  const GodotOptions options{.progress = progress, .convertModel = convertModel, .files = nullptr};
  check(must(convertGodot("sources/godot", options)).mainScene == "yard.scene.json" && steps > 0);
  check(must(convertModel("sources/shard.obj")).files.contains("shard.glb"));

  const Placement placement = placementOf({2, 0, 0, 1, 0, 2, 0, 0, 0, 0, 2, 0});
  check(placement.node["position"] == json("[1, 0, 0]") && placement.parent.isNull() && shortNumber(0.1234567) == 0.12346);
  Conversion made{.source = "a probe", .mainScene = "a.scene.json", .isProject = false,
                  .documents = {{"a.scene.json", json(R"({"diorama": 2, "nodes": {"a": {"model": "a.glb", "scale": 1}}})")}},
                  .files = {{"a.glb", must(encodeGlb(must(World().modelMeshes("assets/robot.gltf")).at(0).mesh))}},
                  .copies = {{"dot.png", "assets/dot.png"}},
                  .identities = {{"a.scene.json", {{"a", SourceIdentity{.id = "1", .path = "top/a"}}}}}, .fileIdentities = {},
                  .brought = {{"models", 1}}, .leftOut = {{"sounds", {"top/b"}}}, .warnings = {}};
  ImportReport report = must(writeImport(made, "out", progress));
  check(report.mainScene == "out/a.scene.json" && report.brought == made.brought && report.leftOut == made.leftOut && report.written.size() == 3);
  check(report.text().starts_with("out/a.scene.json\n") && report.toJson()["scene"] == Value("out/a.scene.json") && report.replaced.empty());
  must(writeFile("out/a.scene.json", R"({"diorama": 2, "nodes": {"a": {"model": "a.glb", "scale": 2}}})"));
  made.documents["a.scene.json"] = json(R"({"diorama": 2, "nodes": {"a": {"model": "a.glb", "scale": 3, "locked": true}}})");
  made.copies.clear();
  report = must(writeImport(made, "out"));
  check(report.merged == Strings{"out/a.scene.json"} && report.obsolete == Strings{"out/dot.png"} && has(report.warnings, "import-conflict"));
}

}  // namespace

int main() {
  int part = 0;
  for (const auto run : {basics, components, transforms, prefabs, playing, physics, streaming, drawing, editing, refactoring, importing}) {
    ++part;
    try {
      run();
    } catch (const std::exception& error) {
      std::printf("interface.cpp: part %d stopped: %s\n", part, error.what());
      ++failures;
    }
  }
  return failures == 0 ? 0 : 1;
}
// NOLINTEND
