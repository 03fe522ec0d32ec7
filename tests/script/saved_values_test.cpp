// What code puts in a component comes back from a save, or the save fails and says why.
#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <random>

#include "core/value_identity.hpp"
#include "script/lua_test.hpp"
#include "support/car.hpp"
#include "world/components.hpp"

namespace diorama::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;

enum class Medium : std::uint8_t { Ground = 1, Water = 2, Air = 4 };

struct Cargo {
  float hp = 10;
  float share = 0.5F;
  float best = kInfinity;
  double weight = 0;
  std::uint8_t small = 0;
  std::int64_t balance = 0;
  std::uint64_t id = 0;
  std::string label;
  Medium bare = Medium::Ground;
  Medium named = Medium::Ground;
  Medium misnamed = Medium::Ground;
  Vec3 spot{0};
  Color glow;
  NodeId owner;
  std::vector<NodeId> crew;
  std::vector<std::uint64_t> ids;
  Value notes;
};

void registerCargo(World& world) {
  registerCar(world.components());
  world.components()
      .add<Cargo>("Cargo")
      .field("hp", &Cargo::hp, {.min = 0, .was = {"health"}})
      .field("share", &Cargo::share, {.min = 0.1F, .max = 0.7})
      .field("best", &Cargo::best)
      .field("weight", &Cargo::weight)
      .field("small", &Cargo::small)
      .field("balance", &Cargo::balance)
      .field("id", &Cargo::id)
      .field("label", &Cargo::label)
      .field("bare", &Cargo::bare)
      .field("named", &Cargo::named, {.choices = {"ground", "water", "air"}, .numbers = {1, 2, 4}})
      .field("misnamed", &Cargo::misnamed, {.choices = {"ground", "water", "air"}})
      .field("spot", &Cargo::spot)
      .field("glow", &Cargo::glow)
      .field("owner", &Cargo::owner)
      .field("crew", &Cargo::crew)
      .field("ids", &Cargo::ids)
      .field("notes", &Cargo::notes);
}

class SavedValues : public LuaTest {
 protected:
  SavedValues() {
    registerCargo(world);
    registerCargo(later.world());
    enableLua(later);
  }

  void openCargo(const std::string& fields = "") {
    open(R"("a": {"components": {"Cargo": {)" + fields + R"(}}}, "b": {})");
  }
  Cargo& cargo(std::string_view address = "a") { return *world.modify<Cargo>(at(address)); }

  /// Saves to another file, and opens that in `later`.
  World& reload(bool keyed = false) {
    if (laterScene) later.workspace().close(laterScene);
    const std::string path = folder.path(keyed ? "saved.json" : "saved.scene.json");
    must(scene.saveTo(path, {.keyed = keyed}));
    laterScene = must(later.open(path));
    return later.world();
  }
  const Cargo& reloadedCargo(std::string_view address = "a") {
    const World& loaded = reload();
    return *loaded.get<Cargo>(loaded.find(address));
  }
  std::string refusal() const {
    const Result<std::string> text = scene.collect(folder.path("saved.scene.json"));
    return text ? "" : text.error().text();
  }

  Game later{{.mode = Mode::Edit}};
  Scene laterScene;
};

TEST_F(SavedValues, IntegersOf64BitsComeBackExactly) {
  openCargo(R"("id": 76561198000000000)");
  cargo().id += 1;
  cargo().balance = std::numeric_limits<std::int64_t>::min() + 1;
  cargo().ids = {std::numeric_limits<std::uint64_t>::max(), 9007199254740993};
  const Cargo& back = reloadedCargo();
  EXPECT_EQ(back.id, 76561198000000001U);
  EXPECT_EQ(back.balance, -9223372036854775807);
  EXPECT_EQ(back.ids, cargo().ids);
  EXPECT_THAT(folder.read("saved.scene.json"), HasSubstr("[18446744073709551615, 9007199254740993]"));
}

TEST(ValueIntegers, AreGivenOnlyWhenTheTypeHoldsThemExactly) {
  EXPECT_EQ(Value(255).asInteger<std::uint8_t>(), 255);
  EXPECT_FALSE(Value(256).asInteger<std::uint8_t>());
  EXPECT_FALSE(Value(-1).asInteger<std::uint64_t>());
  EXPECT_FALSE(Value(1.5).asInteger<int>());
  EXPECT_FALSE(Value(0x1p63).asInteger<std::int64_t>());
  EXPECT_FALSE(must(Value::parse("18446744073709551616")).asInteger<std::uint64_t>());
  EXPECT_NE(Value(std::int64_t{9007199254740993}), Value(9007199254740992.0));
}

TEST_F(SavedValues, AnEnumIsSavedAsItsNameOrElseItsNumber) {
  openCargo();
  cargo().bare = cargo().named = Medium::Air;
  EXPECT_EQ(reloadedCargo().bare, Medium::Air);
  EXPECT_EQ(reloadedCargo().named, Medium::Air);
  EXPECT_THAT(folder.read("saved.scene.json"),
              AllOf(HasSubstr(R"("bare": 4)"), HasSubstr(R"("named": "air")")));
  cargo().misnamed = Medium::Air;
  EXPECT_THAT(refusal(), AllOf(HasSubstr("Cargo.misnamed"), HasSubstr("not 4"), HasSubstr("`numbers`")));
  EXPECT_THROW(
      world.components().add<Cargo>("Other").field("x", &Cargo::named, {.choices = {"a"}, .numbers = {1, 2}}),
      std::invalid_argument);
}

TEST_F(SavedValues, AValueOutOfRangeFailsTheSaveAndLeavesTheFile) {
  openCargo();
  const std::string text = folder.read("main.scene.json");
  cargo().hp = -5;
  EXPECT_THAT(refusal(),
              HasSubstr(R"(main.scene.json:1:12: error[bad-value]: Cargo.hp of "a" cannot be saved as )"
                        "code left it: hp must be at least 0, not -5"));
  EXPECT_THAT(problems(), isOneProblemWith("warning[bad-value]", "not -5"));
  EXPECT_EQ(codeOf(scene.save()), "bad-value");
  EXPECT_EQ(folder.read("main.scene.json"), text);
  EXPECT_EQ(cargo().hp, -5);
  cargo().weight = std::nan("");
  EXPECT_EQ(codeOf(scene.copy(std::vector{at("b")})), "ok");
}

TEST_F(SavedValues, AFloatAtItsBoundAndAnInfiniteDefaultAreNoObstacle) {
  openCargo();
  for (const float bound : {0.1F, 0.7F}) {
    cargo().share = bound;
    EXPECT_EQ(reloadedCargo().share, bound);
  }
  EXPECT_EQ(reloadedCargo().best, kInfinity);
}

TEST_F(SavedValues, WhatAFileCannotHoldFailsTheSaveWithItsCause) {
  openCargo();
  const auto refusalAfter = [&](auto member, auto value) {
    cargo() = {};
    cargo().*member = std::move(value);
    return refusal();
  };
  EXPECT_THAT(refusalAfter(&Cargo::weight, std::nan("")), HasSubstr("weight must be a number, not NaN"));
  EXPECT_THAT(refusalAfter(&Cargo::spot, Vec3(kInfinity)), HasSubstr("infinity"));
  EXPECT_THAT(refusalAfter(&Cargo::label, "caf\xE9"), HasSubstr("not UTF-8"));
  for (const char* data : {R"({"$ref": "b"})", R"([{"a": {"$expr": "1"}}])", R"({"x": 1, "$asset": "y"})"})
    EXPECT_THAT(refusalAfter(&Cargo::notes, json(data)), HasSubstr("has a meaning of its own")) << data;
}

TEST_F(SavedValues, NegativeZeroNulAndBrightColoursComeBack) {
  openCargo(R"("spot": [0, 0, 0])");
  cargo().weight = -0.0;
  cargo().spot.y = -0.0F;
  cargo().label = std::string("a\0b", 3);
  cargo().glow = {{4, 0.5F, -1}};
  const Cargo& back = reloadedCargo();
  EXPECT_TRUE(std::signbit(back.weight) && std::signbit(back.spot.y));
  EXPECT_EQ(back.label, std::string("a\0b", 3));
  EXPECT_EQ(back.glow.srgb, Vec3(4, 0.5F, -1));
}

TEST_F(SavedValues, AFormerNameInTheFileDoesNotWinOverTheSavedValue) {
  openCargo(R"("hp": 1, "health": 2)");
  cargo().hp = 7;
  EXPECT_EQ(reloadedCargo().hp, 7);
}

TEST_F(SavedValues, AWriteComputesAnExpressionAndRefusesWhatTheMemberWouldClamp) {
  openCargo();
  must(world.set(at("a"), "components.Cargo.hp", json(R"({"$expr": "2 * 3"})")));
  EXPECT_EQ(cargo().hp, 6);
  EXPECT_EQ(codeOf(world.set(at("a"), "components.Cargo.small", 256)), "bad-value");
  EXPECT_EQ(codeOf(world.set(at("a"), "components.Cargo.hp", 1e300)), "bad-value");
  EXPECT_EQ(codeOf(world.set(at("a"), "components.Cargo.weight", 1e300)), "ok");
  EXPECT_EQ(codeOf(world.spawn(Value::Object{{"tags", Value::Array{"\xFF"}}})), "bad-value");
}

TEST_F(SavedValues, AKeyDroppedFromAPrefabsObjectDoesNotComeBackUnsaid) {
  folder.write("test.lua", R"(return { fields = { bag = { type = "any" } },
    attach = function(self) self.bag.key = nil end })");
  folder.write("p.scene.json", R"({"scripts": {"Test": "test.lua"}, "nodes": {"n": {"components": {
    "Cargo": {"notes": {"key": 1, "map": 2}}, "Test": {"bag": {"key": 1, "map": 2}}}}}})");
  open(R"("i": {"prefab": "p.scene.json"})");
  const World& loaded = reload();
  EXPECT_EQ(loaded.get(loaded.find("i/n"), "components.Test.bag"), json(R"({"key": null, "map": 2})"));
  cargo("i/n").notes.erase("key");
  EXPECT_THAT(refusal(), HasSubstr(R"(cannot take the key "key" out)"));
}

TEST_F(SavedValues, ASpawnedNodeKeepsAGeneratedNodeAndTheSaveRefusesIt) {
  game.addFactory("one", [](const ReadContext&, const Value&) { return json(R"([{"name": "x"}])"); });
  open(R"("m": {"make": {"fn": "one"}})");
  const NodeId generated = at("m/__generated/make/x");
  const Value holder =
      Value::Object{{"components", Value::Object{{"Cargo", Value::Object{{"owner", generated}}}}}};
  must(world.spawn(Value::Object{{"children", Value::Object{{"a", holder}}}}));
  EXPECT_EQ(cargo().owner, generated);
  EXPECT_THAT(refusal(), HasSubstr("ref-out-of-closure"));
}

TEST_F(SavedValues, AScriptTheWorldAndTheSaveAgreeOnAValueOutOfRange) {
  openWith(
      "return { fields = { hp = { default = 10, min = 0 } }, attach = function(self) self.hp = -5 end }");
  EXPECT_EQ(field("a", "hp"), Value(-5));
  EXPECT_THAT(refusal(), HasSubstr("hp must be at least 0, not -5"));
}

TEST_F(SavedValues, WhatNoValueCanHoldInAScriptsFieldFailsTheSave) {
  openUpdating("self.out = { 1, name = 'x' }");
  EXPECT_THAT(refusal(), AllOf(HasSubstr(R"(Test.out of "a")"), HasSubstr("mixes named keys")));
  EXPECT_THAT(problems(), isOneProblemWith("warning[bad-value]", "mixes named keys"));
}

TEST_F(SavedValues, WhatAScriptLeavesAloneSurvivesItsTripThroughLua) {
  const std::string rest = R"("empty": {}, "list": [], "gaps": [null, 1, null], "none": null, )"
                           R"("id": 18446744073709551615, "zero": -0.0, "far": 1e999)";
  openWith(R"(return { fields = { out = { type = "any" } },
             attach = function(self) self.out.n = self.out.n + 2 end })",
           R"("a": {"components": {"Test": {"out": {"n": 76561198000000001, )" + rest + "}}}}");
  const World& loaded = reload();
  const Value back = loaded.get(loaded.find("a"), "components.Test.out");
  EXPECT_TRUE(identical(back, json(R"({"n": 76561198000000003, )" + rest + "}"))) << back.text();
}

TEST_F(SavedValues, AScriptsOtherNameForAListOutlastsASaveAndARemovedNode) {
  openWith(R"(return { fields = { out = { type = "ref", array = true } },
    attach = function(self) self.list = self.out; self.next = 3 end,
    update = function(self) self.list[self.next] = self.node; self.next = self.next + 1 end })",
           R"("a": {"components": {"Test": {"out": [{"$ref": "b"}, {"$ref": "a"}]}}}, "b": {})");
  game.step();
  must(scene.save());
  world.remove(at("b"));
  game.step();
  EXPECT_EQ(out(), R"([null, {"$ref": "a"}, {"$ref": "a"}, {"$ref": "a"}])");
}

TEST_F(SavedValues, AnAssetThatAScriptWritesToAFieldStartsBesideItUnlessItIsACopy) {
  folder.write("lua/test.lua", R"(return {
    fields = { given = { type = "asset" }, own = { type = "asset" }, copy = { type = "asset" } },
    update = function(self)
      self.own = { ["$asset"] = "own.ogg" }
      self.copy = { ["$asset"] = self.given["$asset"] }
    end })");
  open(R"("a": {"components": {"Test": {"given": {"$asset": "hit.ogg"}}}})", Mode::Play,
       R"("scripts": {"Test": "lua/test.lua"}, )");
  frames(2);
  EXPECT_EQ(field("a", "own")["$asset"].asString(), folder.path("lua/own.ogg"));
  EXPECT_EQ(field("a", "copy")["$asset"].asString(), folder.path("hit.ogg"));
}

TEST_F(SavedValues, AnAssetThatAScriptPassesToASpawnedNodeIsTheSameFile) {
  folder.write("hit.ogg", "");
  folder.write("lua/own.ogg", "");
  folder.write("lua/test.lua", R"(return { fields = { out = { type = "asset" } }, attach = function(self)
    game.spawn({ name = "b", components = { Cargo = { notes = { self.out, { ["$asset"] = "own.ogg" } } } } })
  end })");
  open(R"("a": {"components": {"Test": {"out": {"$asset": "hit.ogg"}}}})", Mode::Play,
       R"("scripts": {"Test": "lua/test.lua"}, )");
  const Value& notes = reloadedCargo("b").notes;
  EXPECT_EQ(notes.items().at(0)["$asset"].asString(), folder.path("hit.ogg"));
  EXPECT_EQ(notes.items().at(1)["$asset"].asString(), folder.path("lua/own.ogg"));
}

TEST_F(SavedValues, AWriteToOneItemOfAListLeavesItAList) {
  openCargo(R"("notes": {"list": [1, {"a": 2}]})");
  must(world.set(at("a"), "components.Cargo.notes.list.1.b", 3));
  EXPECT_EQ(codeOf(world.set(at("a"), "components.Cargo.notes.list.2", 4)), "bad-value");
  EXPECT_EQ(cargo().notes, json(R"({"list": [1, {"a": 2, "b": 3}]})"));
}

TEST_F(SavedValues, TwoMembersUnderOneNameFailTheSave) {
  world.components().add<Cargo>("Cargo").field("x", &Cargo::small).field("x", &Cargo::balance);
  openCargo();
  cargo().small = 1;
  EXPECT_THAT(refusal(), HasSubstr("two members are registered under this name"));
}

TEST_F(SavedValues, ASaveWarnsOfNodesThatAttachWillSpawnAgain) {
  openWith("return { attach = function(self) game.spawn({}); game.spawn({}) end }");
  EXPECT_THAT(problems(), IsEmpty());
  reload();
  EXPECT_THAT(problems(), isOneProblemWith("test.lua:1:1: warning[spawns-again]", R"(Test on "a")"));
}

/// Values from the edges of each type. `spoilt` tells whether one that no file can hold was drawn.
class RandomValues {
 public:
  explicit RandomValues(std::uint64_t seed) : bits_(seed) {}

  std::uint64_t below(std::uint64_t count) { return bits_() % count; }
  std::uint64_t integer() { return bits_() >> (below(2) * below(64)); }
  template <class Real>
  Real real() {
    using Limits = std::numeric_limits<Real>;
    using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
    const std::array<Real, 6> edges{-Real{0}, 0, Limits::max(), Limits::denorm_min(), Real{1} / 3, 1e7};
    if (below(3) == 0) return edges[below(edges.size())];
    const auto number = std::bit_cast<Real>(static_cast<Bits>(bits_()));
    return std::isfinite(number) ? number : 1;
  }
  Vec3 vector() { return {real<float>(), real<float>(), real<float>()}; }
  Quat rotation() { return {1, real<float>(), real<float>(), real<float>()}; }
  /// Draws about half of its members again, so that a save meets changed and unchanged ones side by side.
  void change(Wheel& wheel, NodeId node, const std::string& file) {
    if (below(2) == 0) wheel.radius = std::abs(real<float>());
    if (below(2) == 0) wheel.maxLoad = real<float>();
    if (below(2) == 0) wheel.offset = Vec2(vector());
    if (below(2) == 0) wheel.hub = below(2) == 0 ? node : NodeId();
    if (below(2) == 0) wheel.tyre.tread = static_cast<Tread>(below(2));
    if (below(2) == 0) wheel.tyre.wear = static_cast<std::uint8_t>(below(256));
    if (below(2) == 0) wheel.tyre.sound.path = below(2) == 0 ? file : "";
  }
  std::string text() {
    using namespace std::string_view_literals;
    constexpr std::array kPieces{"a"sv, "\0"sv,         "\""sv, "\\"sv, "\r\n"sv,
                                 "é"sv, "\U0001F600"sv, "/*"sv, "."sv,  "$"sv};
    std::string out;
    for (std::uint64_t count = below(4); count > 0; --count) out += kPieces[below(kPieces.size())];
    return out;
  }
  Value data(NodeId node, int depth = 0) {
    Value value;
    switch (below(depth < 3 ? 10 : 7)) {
      case 0:
        return {};
      case 1:
        return below(2) == 0;
      case 2:
        return real<double>();
      case 3:
        return integer();
      case 4:
        return text();
      case 5:
        return node;
      case 6:
        return below(8) == 0 ? spoiltValue() : Value(real<float>());
      case 7:
        value.editItems();
        for (std::uint64_t count = below(4); count > 0; --count) value.push(data(node, depth + 1));
        return value;
      default:
        value.editMembers();
        for (std::uint64_t i = below(4); i > 0; --i)
          value.set(text() + std::to_string(i), data(node, depth + 1));
        return value;
    }
  }

  bool spoilt = false;

 private:
  Value spoiltValue() {
    spoilt = true;
    const Value::Array bad{std::nan(""), -kInfinity, "\xC3", Value::Object{{"$ref", "b"}},
                           Value::Object{{"$expr", "1"}}};
    return bad[below(bad.size())];
  }

  std::mt19937_64 bits_;
};

TEST_F(SavedValues, RandomValuesComeBackTheSameOrTheSaveIsRefused) {
  folder.write("diorama.project.json", "{}");
  folder.write("test.lua", R"(return { fields = { out = { type = "any" } }, update = function() end })");
  const std::string sound = folder.write("hum.ogg", "");
  const std::string node = R"({"mesh": {"kind": "box"}, "components": {"Cargo": {"hp": 3}, "Test": {},
    "Car": {"reserve": {"r": 2, "tyre": {"wear": 9}}, "wheels": [{"offset": [1, 2]}]}}})";
  folder.write("p.scene.json", R"({"nodes": {"n": )" + node + "}}");
  open(R"("a": )" + node + R"(, "b": {"light": {"kind": "spot"}}, "i": {"prefab": "p.scene.json"})",
       Mode::Play, R"("scripts": {"Test": "test.lua"}, )");
  must(world.spawn(json(node), {}, "s"));
  game.step();
  int refused = 0;
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    RandomValues random(seed);
    const std::string address = std::array{"a", "i/n", "s"}[seed % 3];
    const NodeId id = at(address);
    Cargo& live = cargo(address);
    live.hp = std::abs(random.real<float>());
    live.best = random.real<float>();
    live.weight = random.real<double>();
    live.balance = static_cast<std::int64_t>(random.integer());
    live.id = random.integer();
    live.label = random.text();
    live.bare = static_cast<Medium>(random.below(256));
    live.named = static_cast<Medium>(1U << random.below(3));
    live.spot = random.vector();
    live.glow = {random.vector()};
    live.crew = {at("i/n"), NodeId(), at("s")};
    live.ids.assign(random.below(3), random.integer());
    live.notes = random.data(at("b"));
    Car& car = *world.modify<Car>(id);
    car.aim = random.rotation();
    car.size = Vec2(random.vector());
    car.tint = Vec4(random.vector(), random.real<float>());
    car.poses.assign(random.below(3), random.rotation());
    random.change(car.spare, at("b"), sound);
    car.wheels.resize(random.below(4));
    for (Wheel& wheel : car.wheels) random.change(wheel, at("i/n"), sound);
    // Not through World::set, which would follow a `$ref`.
    const ComponentType& scripted = *world.components().find("Test");
    scripted.fields[0].set(componentData(world.state(), id, scripted.id), random.data(at("i/n")));
    // Adding 0 makes -0 into 0, which is no change to a transform.
    world.setPosition(id, random.vector() + Vec3(0));
    world.setScale(id, random.vector() + Vec3(0));
    const auto unit = [&] { return static_cast<float>(random.below(1000)) / 999; };
    world.setRotation(id, fromEuler(Vec3(unit(), unit(), unit()) * 360.F));
    must(world.set(id, "material",
                   Value::Object{{"color", Vec3(unit(), unit(), unit())}, {"opacity", unit()}}));
    must(world.set(at("b"), "light.intensity", std::abs(random.real<float>())));

    if (random.spoilt) {
      ASSERT_THAT(refusal(), HasSubstr("error[bad-value]"));
      live.notes = {};
      must(world.set(id, "components.Test.out", {}));
      ++refused;
    }
    // Later changes are then saved over earlier ones.
    if (seed % 7 == 6) {
      const Car before = car;
      live.notes = {};
      must(world.set(id, "components.Test.out", {}));
      must(scene.save());
      ASSERT_EQ(*world.get<Car>(id), before);
    }
    const World& loaded = reload(seed % 2 == 1);
    ASSERT_THAT(later.diagnostics(), IsEmpty());
    for (const std::string& each : {address, std::string("b")}) {
      for (const char* name : {"components", "position", "rotation", "scale", "material", "light"}) {
        const Value before = world.addressed(world.get(at(each), name));
        const Value after = loaded.addressed(loaded.get(loaded.find(each), name));
        ASSERT_TRUE(identical(before, after)) << before.text() << "\n" << after.text();
      }
    }
    const Cargo& back = *loaded.get<Cargo>(loaded.find(address));
    ASSERT_EQ(
        std::tie(back.hp, back.weight, back.balance, back.id, back.label, back.bare, back.spot, back.ids),
        std::tie(live.hp, live.weight, live.balance, live.id, live.label, live.bare, live.spot, live.ids));
  }
  EXPECT_GT(refused, 0);
}

}  // namespace
}  // namespace diorama::test
