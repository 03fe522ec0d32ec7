// A program that uses the whole public interface of Diorama 1, and nothing else of the project.
// Run it in a copy of project/. It prints each check that fails, and then exits with 1.
// NOLINTBEGIN: this file never changes, so no later rule may ask it to.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <diorama/animation.hpp>
#include <diorama/animator.hpp>
#include <diorama/batches.hpp>
#include <diorama/bridge.hpp>
#include <diorama/card.hpp>
#include <diorama/components.hpp>
#include <diorama/edit.hpp>
#include <diorama/export.hpp>
#include <diorama/files.hpp>
#include <diorama/foreign.hpp>
#include <diorama/game.hpp>
#include <diorama/hooks.hpp>
#include <diorama/ids.hpp>
#include <diorama/input.hpp>
#include <diorama/math.hpp>
#include <diorama/merge.hpp>
#include <diorama/mesh.hpp>
#include <diorama/pack.hpp>
#include <diorama/picture.hpp>
#include <diorama/plugin.hpp>
#include <diorama/refactor.hpp>
#include <diorama/renderer.hpp>
#include <diorama/result.hpp>
#include <diorama/scene.hpp>
#include <diorama/script.hpp>
#include <diorama/starter.hpp>
#include <diorama/subscription.hpp>
#include <diorama/value.hpp>
#include <diorama/version.hpp>
#include <diorama/view.hpp>
#include <diorama/world.hpp>
#include <diorama/world_types.hpp>
#include <set>
#include <source_location>
#include <unordered_set>

#if DIORAMA_VERSION_MAJOR < 1 || DIORAMA_VERSION_MINOR < 0 || DIORAMA_VERSION_PATCH < 0
#error
#endif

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
  return std::set<E>(values).size() == values.size();
}

bool near(double a, double b) { return std::abs(a - b) < 1e-3; }
bool near(Vec3 a, Vec3 b) { return near(a.x, b.x) && near(a.y, b.y) && near(a.z, b.z); }
bool has(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }
Value json(std::string_view text) { return must(Value::parse(text, "text")); }

constexpr const char* kYard = R"({"env": {"exposure": 2, "fog": {"near": 50}}, "nodes": {
  "eye": {"camera": {"fov": 90}, "position": [0, 0, 10]},
  "glow": {"light": {"kind": "spot"}, "locked": true},
  "box": {"mesh": {"kind": "box"}, "tags": ["solid"], "material": {"color": "#f00", "unlit": true}},
  "lamp": {"prefab": "prefabs/lamp.scene.json", "position": [5, 0, 0], "overrides": {"pole": {"scale": 1}}}}})";

void results() {
  const Location where{.file = "a", .line = 1, .column = 2};
  const Failure failure = fail("bad-value", "no", where);
  const Result<int> failed = fail(Error{.diagnostics = failure.value().diagnostics});
  const Diagnostic expected{
      .severity = Severity::Error, .code = "bad-value", .where = where, .message = "no"};
  check(failed.error().first() == expected && expected.text() == "a:1:2: error[bad-value]: no");
  check(failed.error().text() == expected.text() && !hasErrors(Diagnostics{{.severity = Severity::Warning}}));
  check(std::string(DIORAMA_VERSION).starts_with(std::to_string(DIORAMA_VERSION_MAJOR)));
}

void maths() {
  const Transform transform{.position = {1, 0, 0}, .rotation = fromEuler({0, 90, 0}), .scale = Vec3(2)};
  const Affine matrix = toAffine(transform);
  const Mat4 square = toMat4(matrix);
  check(toAffine(square) == matrix && matrix.rows[0].w == 1 && near(determinant(matrix), 8));
  check(near(matrix.point({0, 0, 1}), {3, 0, 0}) && near(matrix.direction({0, 0, 1}), matrix.axis(2)));
  check(near((*inverse(matrix) * matrix).position(), Vec3(0)) && near(decompose(matrix).scale, Vec3(2)));
  check(near(toEuler(lookRotation({-1, 0, 0}, {0, 1, 0})), {0, 90, 0}) && transform != Transform{});
  check(near(srgbToLinear(Vec3(0.5F)), Vec3(0.214F)) && near(linearToSrgb(Vec3(0.214F)), Vec3(0.5F)));
  Bounds box;
  check(box.empty() && box.min.x == kInfinity);
  box.add(Vec3(0));
  box.add(Bounds{.min = Vec3(1), .max = Vec3(2)});
  check(box.center() == Vec3(1) && near((matrix * box).size(), Vec3(4)));
}

void values() {
  const Value::Member member{"list", Value::Array{1, 2.5, 0.1F, true, nullptr, "s"}};
  Value value = Value::Object{member, {"at", Vec3(1, 2, 3)}, {"turn", Quat(1, 0, 0, 0)}};
  const Value list = value["list"];
  check(list.text() == R"([1, 2.5, 0.1, true, null, "s"])" && list.size() == 6 && list.items().size() == 6);
  check(list.isArray() && value.isObject() && list[0].isNumber() && list[3].isBool() && list[4].isNull());
  check(list[5].isString() && !list[5].isNode() && list[5].asString() == "s" && !list[5].asNode());
  check(list[1].asNumber() == 2.5 && list[2].asFloat() == 0.1F && list[3].asBool() &&
        list[9].asNumber(7) == 7);
  check(value["at"].asVec3() == Vec3(1, 2, 3) && value["turn"].asQuat()->w == 1);
  check(Value(std::string("#f00")).asColor() == Vec3(1, 0, 0) && Value(std::string_view("a")) == Value("a"));
  check(value.erase("turn") && !std::as_const(value).find("turn") && value.members().size() == 2);
  value.find("list")->editItems().clear();
  value.set("more", Value::Array{}).push(1);
  value.editMembers().erase(value.editMembers().begin());
  check(value == json(R"({"more": [1.0], "at": [1, 2, 3]})") && json(value.pretty("\t")) == value);
  using enum Value::Kind;
  check(value.kind() == Object && distinct({Null, Bool, Number, String, Array, Object, Node}));
}

void files() {
  struct OneFile : FileSource {
    Result<std::string> read(const std::string&) const override { return R"({"nodes": {"a": {}}})"; }
    std::string identity(const std::string& path) const override { return FileSource::identity(path); }
    Strings list(const std::string& folder) const override { return FileSource::list(folder); }
  };
  World world(WorldOptions{.files = std::make_shared<OneFile>(), .project = "."});
  check(world.load("any") && world.find("a"));
  MemoryFiles memory;
  memory.write("a/b", "1");
  check(must(memory.read("a/b")) == "1" && memory.list("a") == Strings{"a/b"});
  memory.erase("a/b");
  check(codeOf(memory.read("a/b")) == "missing-file");
  must(writeFile("yard.scene.json", kYard));
  check(must(diskFiles()->read("yard.scene.json")) == kYard);
}

void reading() {
  World world;
  const SceneId scene = must(world.load("text.scene.json", kYard));
  const NodeId lamp = world.find("lamp", scene);
  const NodeId pole = must(world.require("lamp/pole", scene));
  const NodeId box = world.find("box");
  check(scene && world.scenes() == std::vector{scene} && world.path(scene) == "text.scene.json");
  check(world.files().size() == 2 && !hasErrors(world.diagnostics()));
  check(world.stats() == WorldStats{.nodes = 9, .meshes = 3});
  const Environment& env = world.environment(scene);
  check(env.exposure == 2 && env.autoBatch && env.frustumCulling && env.environment.empty() &&
        env != Environment{});
  check(near(env.ambient, Vec3(0.376F)) && env.background.x < 0.2F);
  check(env.fog == Fog{.color = Vec3(1), .near = 50, .far = 100});

  check(world.alive(pole) && pole.instance() == lamp &&
        std::unordered_set{pole, lamp}.size() == std::set{pole, lamp}.size());
  check(world.address(pole) == "lamp/pole" && world.name(pole) == "pole" && world.scene(pole) == scene);
  check(world.origin(pole) == Origin::Part && world.origin(lamp) == Origin::File &&
        world.parent(pole) == lamp);
  check(world.children(lamp)[0] == pole && world.hasChildren(lamp) && world.roots(scene).size() == 4);
  check(world.contains(lamp, pole) && world.precedes(box, pole) && world.withTag("solid") == Nodes{box});
  check(world.withComponent("Note").size() == 1 && world.withSource(Source::Prefab) == Nodes{lamp});
  std::size_t visited = 0;
  world.forEach([&](NodeId) { ++visited; }, pole);
  world.forEachMatrix(
      [&](std::span<const NodeId> nodes, std::span<const Affine>) { visited += nodes.size(); });
  check(visited == 3 + 9 && world.transform(pole).position.y == 2 &&
        world.worldMatrix(pole).position().x == 5);

  using enum Source;
  check(sourceName(world.source(box)) == "mesh" &&
        distinct({None, Mesh, Model, Prefab, Light, Camera, Make}));
  check(world.visible(box) && world.active(box) && world.locked(world.find("glow")) &&
        world.tags(box) == Strings{"solid"});
  check(world.light(world.find("glow")) == diorama::Light{.kind = LightKind::Spot,
                                                          .color = Vec3(1),
                                                          .intensity = 10,
                                                          .range = kInfinity,
                                                          .angle = 45,
                                                          .innerAngle = {}});
  check(world.camera(world.find("eye")) ==
        diorama::Camera{.fov = 90, .near = 0.1F, .far = kInfinity, .ortho = 0});
  check(distinct({LightKind::Sun, LightKind::Point, LightKind::Spot}));
  check(world.definition(box)["tags"].size() == 1 && world.get(box, "material.color") == Value("#f00"));
  const Assignment winner = world.why(pole, "scale").at(0);
  check(winner.isOverride && winner.value == Value(1) && winner.where.line == 5 &&
        world.location(box).line == 4);
  check(world.why("env.exposure", scene).size() == 1 && world.overridden(pole) == Strings{"scale"});
  check(world.addressed(pole) == json(R"({"$ref": "lamp/pole"})"));

  const Vec2 size{100, 100};
  const View view = world.view(1.0F);
  check(view == world.view(world.find("eye")) &&
        view == View{.position = {0, 0, 10}, .rotation = {1, 0, 0, 0}, .camera = view.camera});
  check(view.project(Vec3(0), size) == Vec2(50) && View::framing(world.bounds(box), 1).position.z > 0);
  const PickOptions options{
      .maxDistance = 20, .tag = "solid", .filter = [](NodeId) { return true; }, .markers = false};
  const Hit hit = world.pick(Ray{.origin = {0, 0, 10}, .direction = {0, 0, -1}}, options).value();
  check(hit.node == box && near(hit.distance, 9.5) && near(hit.point, {0, 0, 0.5F}) &&
        near(hit.normal, {0, 0, 1}));
  check(world.pick(view.ray({50, 50}, size))->node == box && hit != Hit{});
  check(world.pickBox(view, {45, 45}, {55, 55}, size, options) == Nodes{box});
  world.unload(scene);
  check(!world.alive(box));
}

void writing() {
  World world;
  const SceneId scene = must(world.load("yard.scene.json"));
  ChangeCursor cursor;
  check(world.changes(cursor).everything);
  const NodeId node = must(world.spawn(json("{}"), world.find("box"), "made", scene));
  const NodeId lamp = must(world.spawnPrefab("prefabs/lamp.scene.json", Transform{}, node, scene));
  world.setTransform(node, {});
  world.setPosition(node, {1, 0, 0});
  world.setRotation(node, fromEuler({0, 0, 0}));
  world.setScale(node, Vec3(2));
  must(world.reparent(lamp, {}, true));
  world.setVisible(node, false);
  world.setActive(node, false);
  must(world.set(node, "tags", Value::Array{"new"}));
  world.update();
  check(near(world.transform(lamp).position, {1, 0, 0}) && world.origin(node) == Origin::Spawned);
  check(!world.visible(node) && !world.active(node) && world.withTag("new") == Nodes{node});
  world.remove(node);
  const Changes changes = world.changes(cursor);
  check(changes.everything || std::ranges::any_of(changes.list, [&](const Change& change) {
          return change.node == node && (change.kinds & Change::kRemoved) != 0 &&
                 change.component == Change::kAnyComponent;
        }));
  check(distinct({Change::kAdded, Change::kRemoved, Change::kMoved, Change::kRestyled, Change::kComponents,
                  Change::kHierarchy, Change::kSettings}));
}

enum class Mood { Calm, Wild };
struct Health {
  float hp = 100;
  int lives = 3;
  double age = 0;
  bool armed = false;
  std::string title;
  Mood mood = Mood::Calm;
  Vec3 home{0};
  Color tint{.srgb = Vec3(1)};
  AssetPath icon{.path = ""};
  std::vector<NodeId> foes;
  Value notes;
};
struct Scratch {};

void components() {
  World world;
  ComponentRegistry& types = world.components();
  const std::uint64_t version = types.version();
  ComponentBuilder<Health> builder = types.add<Health>("Health");
  builder.field("hp", &Health::hp, FieldOptions{.min = 0, .max = 100, .was = {"life"}, .transient = false})
      .field("lives", &Health::lives)
      .field("age", &Health::age)
      .field("armed", &Health::armed)
      .field("title", &Health::title)
      .field("mood", &Health::mood, {.choices = {"calm", "wild"}})
      .field("home", &Health::home)
      .field("tint", &Health::tint)
      .field("icon", &Health::icon)
      .field("foes", &Health::foes)
      .field("notes", &Health::notes);
  types.add<Scratch>("Scratch").transient();
  must(types.addDynamic(
      "Loose",
      {FieldInfo{.name = "n", .type = FieldType::Number, .array = false, .defaultValue = 4, .options = {}}},
      false));
  const ComponentType& type = *std::as_const(world).components().find("Health");
  check(&type == types.find(typeid(Health)) && types.types()[type.id].get() == &type &&
        types.version() > version);
  check(type.name == "Health" && !type.transient && type.storage == typeid(Health) &&
        types.find("Scratch")->transient);
  std::vector<FieldType> kinds;
  for (const FieldInfo& field : type.fields) kinds.push_back(field.type);
  using F = FieldType;
  check(kinds == std::vector{F::Number, F::Integer, F::Number, F::Bool, F::String, F::String, F::Vec3,
                             F::Color, F::Asset, F::Ref, F::Any});
  Health plain;
  type.field("life")->set(&plain, 5);
  check(type.field("hp")->get(&plain) == Value(5) && codeOf(type.field("hp")->check(-1)) == "bad-value");
  const DynamicComponent loose{.values = {7}, .state = nullptr};
  check(types.find("Loose")->fields[0].get(&loose) == Value(7));

  must(world.load("c.scene.json", R"({"nodes": {"b": {}, "a": {"components": {"Health":
    {"life": 9, "mood": "wild", "tint": "#f00", "icon": {"$asset": "assets/dot.png"}, "foes": [{"$ref": "b"}]}}}}})"));
  const NodeId a = world.find("a");
  const Health& health = *world.get<Health>(a);
  check(health.hp == 9 && health.mood == Mood::Wild && health.foes == Nodes{world.find("b")});
  check(health.tint == Color{{1, 0, 0}} && health.icon == AssetPath{"assets/dot.png"});
  world.modify<Health>(a)->hp = 1;
  world.add<Health>(world.find("b"))->hp = 2;
  float sum = 0;
  world.forEach<Health>([&](NodeId, const Health& each) { sum += each.hp; });
  world.erase<Health>(a);
  check(sum == 3 && world.count<Health>() == 1);
}

void editing() {
  World world;
  Workspace workspace(world);
  const Scene scene = must(workspace.create("edited.scene.json", kYard));
  check(scene && !Scene() && scene == workspace.scene(scene.id()) && scene.path() == "edited.scene.json");
  check(&scene.workspace() == &workspace && &scene.world() == &workspace.world() &&
        scene.roots().size() == 4);
  int heard = 0;
  const Subscription listening = workspace.onChange([&] { ++heard; });
  const std::uint64_t version = workspace.version();

  const Edited added =
      must(scene.edit(Edit::add("a", json("{}"), "box", 0), EditOptions{.label = "A", .merge = "m"}));
  check(added.addresses == Strings{"a"} && added.nodes == Nodes{added.node()} &&
        added.node() == scene.find("a"));
  workspace.endMerge();
  const Nodes copied{added.node()};
  const std::vector edits{Edit::set("a", "scale", 2),
                          Edit::unset("a", "scale"),
                          Edit::duplicate("a", "b"),
                          Edit::move("b", "", 0, true),
                          Edit::rename("b", "c"),
                          Edit::replace("c", json(R"({"scale": 3})")),
                          Edit::paste(must(scene.copy(copied)), "c", 0),
                          Edit::remove("lamp/sign"),
                          Edit::undo(),
                          Edit::redo()};
  std::size_t failed = 0;
  must(scene.patch(edits, &failed));
  const RemovedPart part = scene.removedParts(scene.find("lamp")).at(0);
  check(part.address == "lamp/sign" && part.name == "sign" && part.removedHere && scene.find("a2"));
  check(workspace.history().size() == 9 && workspace.history()[0] == "A" && workspace.historyPosition() == 9);
  must(workspace.undo());
  must(workspace.redo());
  must(workspace.goTo(0));
  check(scene.text() == kYard && !workspace.canUndo() && workspace.canRedo() && heard > 0 &&
        workspace.version() > version);

  const Edit spelt{.op = Edit::Op::Set,
                   .address = "bulb",
                   .field = "scale",
                   .key = "",
                   .to = "",
                   .value = 2,
                   .text = "",
                   .parent = "",
                   .index = {},
                   .keepWorld = false,
                   .file = "p"};
  check(must(Edit::fromJson(spelt.toJson())).toJson() == Edit::set("bulb", "scale", 2).in("p").toJson() &&
        has(spelt.label(), "bulb"));
  using enum Edit::Op;
  check(distinct({Set, Unset, Add, Remove, Duplicate, Move, Rename, Replace, Paste, Undo, Redo}));

  workspace.begin("Drag", "m");
  must(scene.edit(Edit::remove("box")));
  check(workspace.inTransaction());
  workspace.cancel();
  workspace.begin("Nothing");
  workspace.commit();
  must(workspace.transaction("Text", [&] { return scene.setText(R"({"env": {}, "nodes": {"a": {}}})"); }));
  check(scene.settings().find("env") && must(workspace.text(scene.path())) == scene.text());
  const Workspace::FileTest before = workspace.confine(Workspace::inside("scripts"));
  check(codeOf(scene.edit(Edit::add("m", json(R"({"model": "assets/stool.gltf"})")))) == "outside-project");
  workspace.confine(before);

  const NodeId a = scene.find("a");
  must(scene.spawn(json("{}"), a, "dropped"));
  scene.dropRunTimeChanges();
  scene.setPosition(a, {1, 0, 0});
  scene.setRotation(a, {1, 0, 0, 0});
  scene.setScale(a, Vec3(1));
  const CollectOptions some{.roots = Nodes{a}, .keepWorld = false, .keyed = false, .runTimeChanges = true};
  check(json(must(scene.collect("o.scene.json", some)))["nodes"] ==
        json(R"({"a": {"position": [1, 0, 0]}})"));
  must(scene.saveTo("o.scene.json", some));
  check(workspace.unsaved().size() == 1);
  must(scene.save(SaveOptions{.runTimeChanges = true, .overwrite = false, .sync = false}));

  World otherWorld;
  Workspace other(otherWorld);
  other.link(workspace);
  const Scene twin = must(other.open("edited.scene.json"));
  must(workspace.setText(scene.path(), R"({"nodes": {"linked": {}}})", "Text"));
  check(static_cast<bool>(twin.find("linked")));
  other.close(twin);
  workspace.watchFile("scripts/tower.lua");
  must(writeFile("edited.scene.json", R"({"nodes": {"fromDisk": {}, "more": {}}})"));
  const Refreshed refreshed = workspace.refresh();
  check(refreshed.conflicts.size() == 1 && refreshed.reloaded.empty() && refreshed.diagnostics.empty());
  workspace.keep(scene.path());
  must(workspace.reload(scene.path()));
  must(workspace.save());
  check(static_cast<bool>(must(scene.saveAs("moved.scene.json")).find("fromDisk")));
}

std::shared_ptr<Mesh> triangle() {
  const auto geometry = std::make_shared<Geometry>();
  geometry->topology = Topology::Triangles;
  geometry->positions = {{-9, -9, 0}, {9, -9, 0}, {0, 9, 0}};
  geometry->normals.assign(3, {0, 0, 1});
  geometry->uvs[0].assign(3, Vec2(0));
  geometry->colors.assign(3, Vec4(1));
  geometry->indices = {0, 1, 2};
  geometry->targets = {MorphTarget{.positions = {}, .normals = {}, .tangents = {}}};
  seal(*geometry);
  check(geometry->tangents.empty() && geometry->joints.empty() && geometry->weights.empty() &&
        !geometry->rest);
  check(geometry->hash != ContentHash{} && geometry->unposed().bounds.max.y == 9);
  const auto image = std::make_shared<Image>(
      Image{.width = 1, .height = 1, .rgba = {0, 255, 0, 255}, .linearRgb = {}, .encoded = "", .hash = {}});
  seal(*image);
  const Sampler sampler{.wrapU = Wrap::Clamp,
                        .wrapV = Wrap::Mirror,
                        .magnify = Filter::Nearest,
                        .minify = Filter::Linear,
                        .mipmaps = Mipmaps::None};
  const Texture texture{
      .image = image, .sampler = sampler, .uvSet = 0, .uvTransform = {Vec3(1, 0, 0), Vec3(0, 1, 0)}};
  const Material material{.name = "green",
                          .color = Vec4(1),
                          .emissive = Vec3(0),
                          .roughness = 1,
                          .metalness = 0,
                          .normalScale = 1,
                          .occlusionStrength = 1,
                          .alphaCutoff = 0.5F,
                          .alphaMode = AlphaMode::Opaque,
                          .unlit = true,
                          .doubleSided = false,
                          .colorMap = texture,
                          .metalRoughnessMap = {},
                          .normalMap = {},
                          .occlusionMap = {},
                          .emissiveMap = {}};
  check(sampler != Sampler{} && texture != Texture{} && material != Material{} &&
        Sampler{}.wrapU == Wrap::Repeat);
  check(distinct({Topology::Points, Topology::Lines}) && distinct({Mipmaps::Nearest, Mipmaps::Linear}) &&
        distinct({AlphaMode::Mask, AlphaMode::Blend}));
  const auto mesh =
      std::make_shared<Mesh>(Mesh{.name = "sail",
                                  .primitives = {Primitive{.geometry = geometry, .material = material}},
                                  .weights = {},
                                  .instances = {},
                                  .bounds = {}});
  seal(*mesh);
  return mesh;
}

void drawing() {
  World world;
  Workspace workspace(world);
  const Scene scene = must(workspace.create(
      "d.scene.json", R"({"nodes": {"eye": {"camera": {}, "position": [0, 0, 5]}, "sail": {}}})"));
  const NodeId sail = scene.find("sail");
  const std::shared_ptr<const Mesh> mesh = triangle();
  must(world.setMesh(sail, mesh));
  const View view = world.view(1.0F);
  const Batch batch = collectBatches(world, sail).at(0);
  const BatchInstance& one = batch.instances.at(0);
  check(batch.geometry->positions.size() == 3 && batch.material.unlit && !batch.mirrored &&
        collectBatches(world, view, 1).size() == 1);
  check(one.node == sail && one.matrix == Affine{} && one.color == Vec4(1) && one.emissive == Vec3(0));
  check(one.roughness == 1 && one.metalness == 0 && one.castsShadows && one.receivesShadows);

  check(codeOf(Renderer::inCurrentContext()) == "no-gl" &&
        distinct({Detail::Full, Detail::Reduced, Detail::Streaming}));
  Renderer renderer = must(Renderer::headless());
  const RenderOptions options{.width = 3,
                              .height = 3,
                              .framebuffer = {},
                              .batching = true,
                              .culling = true,
                              .detail = Detail::Full,
                              .shadows = false,
                              .antialiasing = false,
                              .repeatable = true,
                              .markers = false,
                              .grid = false,
                              .selection = {}};
  const RenderStats stats = must(renderer.render(world, view, options));
  check(stats.visible == 1 && stats.drawn == 1 && stats.batched <= 1 && stats.batches <= 1 &&
        stats.drawCalls == 1);
  check(stats.triangles == 1 && stats.uploadedBytes > 0 && stats.residentBytes > 0 && !stats.streaming &&
        !renderer.device().empty());
  const Picture picture = must(renderer.picture());
  check(picture.width == 3 && picture.height == 3 && picture.rgba.at(16) < 5 && picture.rgba.at(17) > 250);
  check(must(encodePng(picture)).starts_with("\x89PNG") &&
        must(encodeJpeg(picture, 50)).starts_with("\xff\xd8"));
  const Surfaces surfaces = must(renderer.surfaces(world, view, options));
  check(surfaces.width == surfaces.height && surfaces.nodes.at(surfaces.ids.at(4) - 1) == sail);
  check(near(surfaces.depths.at(4), 5) && near(surfaces.normals.at(4), {0, 0, 1}));
  check(idPicture(surfaces).rgba.at(16) == 1 && normalPicture(surfaces).rgba.at(18) == 255 &&
        picture != Picture{});

  // The GUID that the stool has from its path.
  workspace.registerAsset(mesh, "3ff6c0c6-98eb-5c6f-9b74-bba23be7a9d5");
  check(has(must(scene.collect("d.scene.json")), "assets/stool.gltf"));
}

struct Counter {
  static constexpr int kOrder = 1;
  static constexpr bool kEditOnly = false;
  int steps = 0;

  void attach(const Context& at) { at.world.setPosition(at.node, {0, 1, 0}); }
  void update(const Context& at, double dt) { steps += dt == at.game.timeStep(); }
  void detach(const Context&) {}
  Value rebuild(const ReadContext& at) const {
    return Value::Array{Value::Object{{"name", at.world.name(at.node)}}};
  }
  void inspector(const ReadContext&, CardUi& ui) {
    ui.field("steps");
    if (ui.button("Go")) ui.state().set("went", true);
    ui.number("n", 1, {.min = 0});
    ui.toggle("went", false);
    ui.text("s", "hi");
    ui.label(ui.choice("c", {"p", "q"}));
  }
};

}  // namespace

void dioramaRegister(Game& game) {
  game.addAspect<Counter>("Counter").field("steps", &Counter::steps, {.transient = true});
  const Factory now = [](const ReadContext&, const Value& args) { return args["nodes"]; };
  const AsyncFactory later = [](const ReadContext&, const Value& args, FactoryReply reply) {
    args.isNull() || reply.overtaken() ? reply.fail("nothing to make") : reply.finish(args["nodes"]);
  };
  game.addFactory("now", now);
  game.addAsyncFactory("later", later);
}

namespace {

void playing() {
  Game game(GameOptions{.world = {}, .mode = Mode::Edit, .timeStep = 0.5});
  World& world = game.world();
  dioramaRegister(game);
  check(game.factories().size() == 2 && game.hooks("Counter")->order == hooksOf<Counter>().order);
  game.components().add<Scratch>("Faulty");
  const auto fault = [](const Context&, void*, double) {
    throw ScriptError("broken", Location{.file = "f"});
  };
  game.setHooks("Faulty", Hooks{.order = 0,
                                .attach = {},
                                .update = fault,
                                .detach = {},
                                .rebuild = {},
                                .inspector = {},
                                .editOnly = false,
                                .where = {}});
  check(ScriptError("", {.line = 1}).where.line == 1);
  const Scene scene =
      must(game.create("g.scene.json", R"({"nodes": {"a": {"components": {"Counter": {}, "Faulty": {}}},
    "n": {"make": {"fn": "now", "args": {"nodes": [{}]}}}, "l": {"make": {"fn": "later", "args": {"nodes": [{}]}}}}})"));
  game.settle();
  const NodeId a = scene.find("a");
  check(!game.busy() && world.stats().nodes == 6 &&
        world.origin(scene.find("a/__generated/Counter/a")) == Origin::Generated);
  game.setEditView({.position = {1, 2, 3}});
  check(game.mode() == Mode::Edit && game.view(1).position.z == 3 &&
        &game.workspace().world() == &std::as_const(game).world());

  const std::vector<Widget> card = must(
      game.card(a, "Counter", CardEvent{.widget = "button:Go", .value = {}, .unset = false}, EditOptions{}));
  std::vector<Widget::Kind> kinds;
  for (const Widget& widget : card) kinds.push_back(widget.kind);
  using enum Widget::Kind;
  check(kinds == std::vector{Field, Button, Number, Toggle, Text, Choice, Label} &&
        card.at(3).value.asBool());
  const Widget& field = card.at(0);
  check(field.id == "field:steps" && field.label == "steps" && field.type == FieldType::Integer &&
        !field.array);
  check(field.options.transient && field.readOnly && field.expression.empty() && !field.isSet);

  int heard = 0;
  const Subscription problems =
      game.onDiagnostic([&](const Diagnostic& problem) { heard += problem.code == "script"; });
  Subscription frames = game.onFrame([&](std::uint64_t) { heard += 10; });
  const std::uint64_t version = game.diagnosticsVersion();
  game.setMode(Mode::Play);
  const Selection<int> steps = game.select([a](const World& w) { return w.get<Counter>(a)->steps; },
                                           [&](int) { heard += 100; }, std::equal_to<>());
  const Subscription watching = game.watch([](const World&) { return false; }, [] { check(false); });
  Input& input = game.input();
  input.press("w");
  input.movePointer({1, 1}, {4, 2});
  game.step();
  check(heard == 111 && steps.value() == 1 && hasErrors(game.diagnostics()) &&
        game.diagnosticsVersion() > version);
  check(std::as_const(game).input().down("w") && input.pressed("w") && input.pointer() == Vec2(0.25F, 0.5F) &&
        input.pictureSize() == Vec2(4, 2));
  input.release("w");
  input.releaseAll();
  frames.reset();
  check(game.advance(1) == 2 && !input.down("w") && !frames);
  game.setPaused(true);
  game.step(0.5);
  game.singleStep();
  check(game.paused() && game.time() == 2 && game.frame() == 5 && steps.value() == 4);

  check(codeOf(loadPlugin(game, "none.so")) == "missing-file" &&
        must(projectPlugins(findProject("prefabs/lamp.scene.json"))).empty());
}

void observing() {
  Game game;
  std::function<void()> notify;
  int rain = 0;
  const WorldObserver observer{.subscribe =
                                   [&](std::function<void()> given) {
                                     notify = given;
                                     return Subscription([] {});
                                   },
                               .snapshot = [&] { return Value(rain); }};
  ForeignWorlds& worlds = game.foreignWorlds();
  must(worlds.add(ForeignWorld{.id = "sky", .kind = "weather", .adapter = "gauge", .observer = observer}));
  const Observation sky = must(worlds.observe(worlds.list().at(0).id));
  int heard = 0;
  const Subscription any = sky.subscribe([&] { ++heard; });
  const Subscription wet = sky.select([](const Value& state) { return state.asNumber() > 0; },
                                      [&](bool) { heard += 10; }, std::equal_to<>());
  rain = 2;
  notify();
  const Observation::Snapshot snapshot = sky.snapshot();
  check(heard == 11 && snapshot.version == sky.version() && *snapshot.value == Value(2));
  worlds.remove("sky");
  check(codeOf(worlds.observe("sky")) == "unknown-world");

  Server server = must(Server::start(
      game,
      ServerOptions{.host = "127.0.0.1", .port = 0, .staticFolder = "", .origins = {}, .project = "."}));
  server.poll();
  check(server.port() > 0 && has(server.url(), "/?token=") && server.clients() == 0);
}

void animating() {
  Game game;
  enableLua(game, LuaLimits{.instructions = 1'000'000, .memory = 1 << 24});
  World& world = game.world();
  const Scene scene = must(game.open("main.scene.json"));
  check(game.files().size() > world.files().size() && game.refresh().reloaded.empty());
  const NodeId stool = scene.find("stool");
  const auto slid = [&] { return world.worldMatrix(scene.find("stool/seat")).position().x; };
  const Animator& animator = *world.get<Animator>(stool);
  check(animator.clip == "Slide" && animator.speed == 0.5F && !animator.loop && animator.fade == 0);
  check(animator.start == 0.5F && animator.time == 0.5 && Animator::kOrder < 0);
  const ClipInfo clip = clipsOf(world, stool).at(0);
  check(clip.name == "Slide" && clip.duration == 2 && showClip(world, stool, "Slide", 2) && near(slid(), 4));
  const std::vector layers{ClipLayer{.clip = "Slide", .time = 2, .weight = 0.5F}};
  check(showClips(world, stool, layers) && near(slid(), 2));

  const Export exported = must(exportGlb(world, ExportOptions{.scene = scene.id(), .instancing = false}));
  check(exported.bytes.starts_with("glTF") && exported.warnings.at(0).code == "not-exported");
  const Pack pack = must(makePack("main.scene.json", PackOptions{.source = {}, .extraFiles = game.files()}));
  check(pack.bytes.starts_with("PK") && pack.files.at(0).ends_with("main.scene.json") &&
        pack.warnings.empty());
}

void merging() {
  const auto scaled = [](const std::string& scale) {
    return SceneVersion{.bytes = R"({"nodes": {"a": {"scale": )" + scale + "}}}", .name = scale};
  };
  const CompareOptions options{.path = "m.scene.json", .files = diskFiles()};
  const Difference change = must(diffScenes(scaled("1"), scaled("2"), options)).at(0);
  check(change.kind == Difference::Kind::Changed && change.address == "a" && change.field == "scale" &&
        change.parent.empty());
  check(change.before == Value(1) && change.after == Value(2) && has(change.text(), "scale") &&
        change.toJson()["after"] == Value(2));
  const MergedScene merged =
      must(mergeScenes(scaled("1"), scaled("2"), scaled("3"), OnConflict::TakeTheirs, options));
  const Conflict& conflict = merged.conflicts.at(0);
  check(merged.bytes == scaled("3").bytes && conflict.kind == Conflict::Kind::Field &&
        conflict.address == "a" && conflict.field == "scale");
  check(conflict.base == Value(1) && conflict.ours == Value(2) && conflict.theirs == Value(3));
  check(has(conflict.text(), conflict.cause.c_str()) && conflict.toJson()["ours"] == Value(2));
  using D = Difference::Kind;
  using C = Conflict::Kind;
  check(distinct({D::Added, D::Removed, D::Moved, D::Reordered, D::Renamed}) &&
        distinct({C::Removed, C::Key, C::Place}) && distinct({OnConflict::Mark, OnConflict::TakeOurs}));
}

void refactoring() {
  const ComponentRegistry types;
  const InitStep step =
      must(initProject("new", types, InitOptions{.program = "diorama", .git = false, .updateSchema = false}))
          .at(0);
  check(!step.subject.empty() && !step.outcome.empty() && sceneSchema(types).find("properties") &&
        projectScripts("prefabs").find("Fence"));

  must(writeFile("new/r.scene.json", R"({"nodes": {"a": {"children": {"b": {}}}}})"));
  World world;
  Workspace workspace(world);
  const Scene scene = must(workspace.open("new/r.scene.json"));
  const Refactored plan = must(renameNode(scene, "b", "c", RefactorOptions{.dryRun = true}));
  const FileChange& change = plan.files.at(0);
  check(change.path.ends_with("r.scene.json") && change.movedTo.empty() && change.before != change.after);
  check(plan.warnings.empty() && has(plan.diff(), "@@"));
  must(extractPrefab(scene, "a", "new/a.scene.json", {}));
  must(moveFile(workspace, "new/a.scene.json", "new/p.scene.json", {}));
  must(scene.edit(Edit::set("a/b", "scale", 2)));
  must(applyOverride(scene, "a/b", "scale", {}));
  const Uses uses = must(findUses(workspace, "new/p.scene.json", ""));
  const Use& use = uses.list.at(0);
  check(use.kind == Use::Kind::Prefab && use.node == "a" && use.written == "p.scene.json" &&
        use.where.line > 0 && uses.unread.empty());
  using U = Use::Kind;
  check(distinct({U::Model, U::File, U::Override, U::Reference, U::Script}));
  must(unpackInstance(scene, "a", {}));
  const Strings scenes{scene.path()};
  check(must(repairAddresses(workspace, scenes, {})).files.empty() &&
        must(pruneFormerKeys(workspace, scenes, {})).files.empty());
  check(world.transform(scene.find("b")).scale == Vec3(2));
}

}  // namespace

int main() {
  int part = 0;
  for (const auto run : {results, maths, values, files, reading, writing, components, editing, drawing,
                         playing, observing, animating, merging, refactoring}) {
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
