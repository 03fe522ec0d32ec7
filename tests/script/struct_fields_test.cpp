// Component fields that are vectors, quaternions, structs and lists of structs.
#include <stdexcept>

#include "script/lua_test.hpp"
#include "support/car.hpp"

namespace diorama::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class StructFields : public LuaTest {
 protected:
  StructFields() { registerCar(world.components()); }

  static std::string carWith(const std::string& fields) {
    return R"({"components": {"Car": {)" + fields + "}}}";
  }
  /// Opens the car "a", and the plain nodes "b" and "c".
  void openCar(const std::string& fields) { open(R"("a": )" + carWith(fields) + R"(, "b": {}, "c": {})"); }
  /// Opens "i", an instance of a prefab that has the car "a" and the node "b".
  void openInstance(const std::string& fields, const std::string& overridden = "") {
    folder.write("p.scene.json", R"({"nodes": {"b": {}, "a": )" + carWith(fields) + "}}");
    open(R"("i": {"prefab": "p.scene.json")" +
         (overridden.empty() ? "" : R"(, "overrides": {"a": )" + carWith(overridden) + "}") + "}");
  }
  const Car& car(std::string_view address = "a") const { return *world.get<Car>(at(address)); }
  Car& liveCar(std::string_view address = "a") { return *world.modify<Car>(at(address)); }
  Result<> write(const std::string& field, const Value& value) {
    return world.set(at("a"), "components.Car." + field, value);
  }
  void set(const std::string& field, const Value& value, const std::string& address = "a") {
    edit(Edit::set(address, "components.Car." + field, value));
  }
  /// What the scene's text says of the car, on its node or in its override.
  std::string written() const {
    const Value nodes = json(scene.text())["nodes"];
    return (nodes.find("i") != nullptr ? nodes["i"]["overrides"] : nodes)["a"]["components"]["Car"].text();
  }
  std::string saved() {
    must(scene.save());
    return written();
  }
};

TEST_F(StructFields, LoadWithDefaultsForWhatIsLeftOut) {
  folder.write("hum.ogg", "");
  openCar(R"("aim": [0, 1, 0, 0], "size": [3, 5], "tint": [1, 2, 3, 4], "poses": [[1, 0, 0, 0]],
             "spare": {"hub": {"$ref": "b"}, "tyre": {"tread": "snow", "sound": {"$asset": "hum.ogg"}}},
             "wheels": [{}, {"offset": [1, {"$expr": "1 + 1"}], "hub": {"$ref": "c"}}])");
  EXPECT_THAT(problems(), IsEmpty());
  const Wheel spare{.radius = 0.25F, .hub = at("b"), .tyre = {Tread::Snow, 0, {folder.path("hum.ogg")}}};
  EXPECT_EQ(car(), (Car{Quat(0, 0, 1, 0),
                        {3, 5},
                        {1, 2, 3, 4},
                        {Quat(0, 1, 0, 0)},
                        spare,
                        {Wheel{}, Wheel{.offset = {1, 2}, .hub = at("c")}}}));
  EXPECT_EQ(world.get(at("a"), "components.Car.spare.tyre.tread"), Value("snow"));
  EXPECT_EQ(world.get(at("a"), "components.Car.wheels.0.radius"), Value(0.5));
}

TEST_F(StructFields, EachFaultIsReportedAtItsInnerFieldWhichAloneKeepsItsDefault) {
  openCar(R"(
"aim": [0, 0, 0, 0],
"size": [1, 2, 3],
"tint": [1, 2, 3],
"spare": {"offset": [7, 8],
  "radius": -1,
  "raduis": 2,
  "tyre": {"tread": "mud",
    "wear": 300}},
"wheels": [{"radius": 2},
  {"offset": "far", "radius": 3},
  4])");
  const auto problem = [](const char* start, const char* text) {
    return AllOf(testing::StartsWith(std::string("main.scene.json:") + start), HasSubstr(text));
  };
  EXPECT_THAT(problems(),
              ElementsAre(problem("2:1: error[bad-value]", "Car.aim must be a quaternion"),
                          problem("3:1: error[bad-value]", "Car.size must be two numbers"),
                          problem("4:1: error[bad-value]", "Car.tint must be four numbers"),
                          problem("6:3: error[bad-value]", "Car.spare.radius must be at least 0, not -1"),
                          problem("7:3: warning[unknown-field]",
                                  R"(Car.spare has no field "raduis"; did you mean "radius"?)"),
                          problem("8:12: error[bad-value]", "Car.spare.tyre.tread must be one of"),
                          problem("11:4: error[bad-value]", "Car.wheels[1].offset must be two numbers"),
                          problem("12:3: error[bad-value]", "Car.wheels[2] must be an object, not 4"),
                          problem("9:5: warning[bad-value]", "Car.spare.tyre.wear cannot hold 300")));
  EXPECT_EQ(car().spare, (Wheel{.radius = 0.25F, .offset = {7, 8}, .tyre = {.wear = 255}}));
  EXPECT_THAT(car().wheels, ElementsAre(Wheel{.radius = 2}, Wheel{.radius = 3}, Wheel{}));
}

TEST_F(StructFields, AnOverrideChangesOneInnerFieldAndReplacesAList) {
  openInstance(
      R"("spare": {"radius": 1, "hub": {"$ref": "b"}, "tyre": {"wear": 5}}, "wheels": [{"radius": 2}])");
  set("spare.tyre.tread", "snow", "i/a");
  set("wheels.0.offset.1", 3, "i/a");
  EXPECT_EQ(written(),
            R"({"spare": {"tyre": {"tread": "snow"}}, "wheels": [{"radius": 2, "offset": [0, 3]}]})");
  EXPECT_EQ(car("i/a").spare, (Wheel{.radius = 1, .hub = at("i/b"), .tyre = {Tread::Snow, 5}}));
  EXPECT_THAT(world.overridden(at("i/a")),
              ElementsAre("components.Car.spare.tyre.tread", "components.Car.wheels"));
  EXPECT_TRUE(world.why(at("i/a"), "components.Car.spare.tyre.tread").at(0).isOverride);
  const std::vector<Assignment> wear = world.why(at("i/a"), "components.Car.spare.tyre.wear");
  ASSERT_EQ(wear.size(), 1U);
  EXPECT_EQ(wear[0].where.file, folder.path("p.scene.json"));
  EXPECT_EQ(wear[0].value, Value(5));
  EXPECT_EQ(codeOf(scene.edit(Edit::set("i/a", "components.Car.spare.radius", -1))), "bad-value");
  EXPECT_EQ(codeOf(scene.edit(Edit::set("i/a", "components.Car.wheels.0.tyre.tread", 1))), "bad-value");
  edit(Edit::unset("i/a", "components.Car.spare.tyre.tread"));
  EXPECT_EQ(car("i/a").spare.tyre, (Tyre{Tread::Road, 5}));
}

TEST_F(StructFields, FormerNamesLoadAndGiveWayOneInnerFieldAtATime) {
  openCar(R"("reserve": {"r": 1, "offset": [1, 1]}, "axles": [{"r": 2, "offset": [3, 4]}])");
  EXPECT_THAT(problems(), IsEmpty());
  EXPECT_EQ(car().spare.radius, 1);
  set("wheels.0.radius", 5);
  liveCar().spare.radius = 6;
  EXPECT_EQ(
      saved(),
      R"({"reserve": {"offset": [1, 1]}, "wheels": [{"offset": [3, 4], "radius": 5}], "spare": {"radius": 6}})");
  EXPECT_EQ(car().spare, (Wheel{.radius = 6, .offset = {1, 1}}));
}

TEST_F(StructFields, AWriteMergesIntoAStructAndIsCheckedDownToTheInnerField) {
  openCar(R"("spare": {"radius": 1}, "wheels": [{}])");
  liveCar().spare.turns = 9;
  must(write("spare.tyre.wear", 7));
  must(write("spare", json(R"({"offset": [1, 2], "hub": {"$ref": "b"}})")));
  must(write("wheels.0.r", 3));
  EXPECT_EQ(car().spare,
            (Wheel{.radius = 1, .offset = {1, 2}, .hub = at("b"), .tyre = {.wear = 7}, .turns = 9}));
  EXPECT_EQ(car().wheels.at(0).radius, 3);
  must(write("wheels", json(R"([{"radius": 4}, {}])")));
  EXPECT_THAT(car().wheels, ElementsAre(Wheel{.radius = 4}, Wheel{}));

  const Car before = car();
  EXPECT_THAT(write("spare.radius", -1).error().text(), HasSubstr("Car.spare.radius must be at least 0"));
  EXPECT_EQ(codeOf(write("spare.width", 1)), "unknown-field");
  EXPECT_EQ(codeOf(write("spare", 1)), "bad-value");
  EXPECT_EQ(codeOf(write("wheels.1.tyre.wear", 256)), "bad-value");
  EXPECT_EQ(codeOf(write("wheels.2.radius", 1)), "bad-value");
  EXPECT_EQ(car(), before);
}

TEST_F(StructFields, ASaveWritesOnlyTheInnerFieldsThatCodeChanged) {
  openInstance(R"("spare": {"radius": 1, "tyre": {"wear": 5}})");
  liveCar("i/a").spare.tyre.tread = Tread::Snow;
  liveCar("i/a").wheels = {Wheel{}, Wheel{.hub = at("i/b"), .tyre = {.wear = 2}}};
  const Car live = car("i/a");
  EXPECT_EQ(world.definition(at("i/a"))["components"]["Car"]["spare"].text(),
            R"({"radius": 1, "tyre": {"wear": 5, "tread": "snow"}})");
  EXPECT_EQ(
      saved(),
      R"({"spare": {"tyre": {"tread": "snow"}}, "wheels": [{}, {"hub": {"$ref": "i/b"}, "tyre": {"wear": 2}}]})");
  EXPECT_EQ(car("i/a"), live);
}

TEST_F(StructFields, ASaveKeepsTheTextAroundAnInnerField) {
  openCar(R"("spare": {/* Tested. */ "radius": {"$expr": "1 + 1"}, "colour": 1, "offset": [0, 0]})");
  liveCar().spare.offset.x = 3;
  must(scene.save());
  EXPECT_THAT(scene.text(),
              HasSubstr(R"({/* Tested. */ "radius": {"$expr": "1 + 1"}, "colour": 1, "offset": [3, 0]})"));
}

TEST_F(StructFields, AComputedStructIsReplacedWholeWhenCodeChangesPartOfIt) {
  openInstance(R"("spare": {"tyre": {"wear": 1}})", R"("spare": {"tyre": {"$expr": "{ wear = 8 }"}})");
  liveCar("i/a").spare.tyre.tread = Tread::Snow;
  EXPECT_EQ(saved(), R"({"spare": {"tyre": {"tread": "snow", "wear": 8, "sound": null}}})");
}

TEST_F(StructFields, AnInnerFieldOutOfRangeFailsTheSaveButNotAWriteToAnother) {
  openCar("");
  liveCar().spare.radius = -2;
  must(write("spare.tyre.wear", 1));
  EXPECT_THAT(scene.save().error().text(), HasSubstr("spare.radius must be at least 0, not -2"));
}

TEST_F(StructFields, AnEditLeavesWhatCodePutInOtherInnerFields) {
  openCar(R"("spare": {"radius": 1, "hub": {"$ref": "b"}})");
  liveCar().spare = {.radius = 2, .offset = {3, 4}, .hub = at("c")};
  set("spare.radius", 5);
  EXPECT_EQ(car().spare, (Wheel{.radius = 5, .offset = {3, 4}, .hub = at("c")}));
  edit(Edit::unset("a", "components.Car.spare.offset"));
  EXPECT_EQ(car().spare, (Wheel{.radius = 5, .hub = at("c")}));
}

TEST_F(StructFields, ReferencesFollowRenamesAndBecomeNullOnRemoval) {
  openCar(R"("spare": {"hub": {"$ref": "b"}}, "wheels": [{"hub": {"$ref": "c"}}, {"hub": {"$ref": "b"}}])");
  edit(Edit::rename("b", "axle"));
  EXPECT_EQ(
      written(),
      R"({"spare": {"hub": {"$ref": "axle"}}, "wheels": [{"hub": {"$ref": "c"}}, {"hub": {"$ref": "axle"}}]})");
  liveCar().wheels[0].turns = 3;
  const Wheel* first = car().wheels.data();
  world.remove(at("axle"));
  EXPECT_EQ(car().spare.hub, NodeId());
  EXPECT_THAT(car().wheels, ElementsAre(Wheel{.hub = at("c"), .turns = 3}, Wheel{}));
  EXPECT_EQ(car().wheels.data(), first);
  EXPECT_EQ(saved(), R"({"spare": {"hub": null}, "wheels": [{"hub": {"$ref": "c"}}, {"hub": null}]})");
}

TEST_F(StructFields, AReferenceThatLedNowhereFindsANodeThatIsAdded) {
  openCar(R"("spare": {"hub": {"$ref": "d"}})");
  EXPECT_THAT(problems(), isOneProblemWith("unresolved-ref"));
  liveCar().spare.radius = 2;
  edit(Edit::add("d", Value::Object{}));
  EXPECT_EQ(car().spare, (Wheel{.radius = 2, .hub = at("d")}));
}

TEST_F(StructFields, ASelectorHearsOfAnInnerFieldAndOfItsNodesRemoval) {
  openCar(R"("wheels": [{"hub": {"$ref": "b"}}])");
  const NodeId node = at("a");
  std::vector<NodeId> heard;
  const auto hub =
      game.select([&](const World& seen) { return seen.get(node, "components.Car.wheels.0.hub").asNode(); },
                  [&](NodeId now) { heard.push_back(now); });
  const auto typed =
      game.select([&](const World& seen) { return seen.get<Car>(node)->wheels.at(0).hub; }, [](NodeId) {});
  const NodeId other = at("c");
  must(write("wheels.0.hub", other));
  game.step();
  world.remove(other);
  game.step();
  EXPECT_THAT(heard, ElementsAre(other, NodeId()));
  EXPECT_EQ(typed.value(), NodeId());
}

TEST_F(StructFields, ACardHasAWidgetForEachInnerFieldAndOneForAList) {
  openCar(R"("reserve": {"r": 1, "tyre": {"$expr": "{ wear = 2 }"}})");
  std::vector<std::string> labels;
  for (const Widget& widget : must(game.card(at("a"), "Car")))
    labels.push_back(widget.label + (widget.isSet ? " set" : "") + (widget.readOnly ? " locked" : ""));
  EXPECT_THAT(labels,
              ElementsAre("aim", "size", "tint", "poses", "spare set", "spare.radius set", "spare.maxLoad",
                          "spare.offset", "spare.hub", "spare.tyre set locked", "spare.tyre.tread locked",
                          "spare.tyre.wear locked", "spare.tyre.sound locked", "wheels"));
  EXPECT_EQ(codeOf(game.card(at("a"), "Car", {"field:spare.radius", -1})), "bad-value");
  must(game.card(at("a"), "Car", {"field:spare.radius", 3}));
  Value wheels = must(game.card(at("a"), "Car", {"field:wheels", json("[{}]")})).back().value;
  wheels.editItems().at(0).set("radius", 2);
  must(game.card(at("a"), "Car", {"field:wheels", wheels}));
  EXPECT_EQ(written(),
            R"({"reserve": {"r": 3, "tyre": {"$expr": "{ wear = 2 }"}}, "wheels": [{"radius": 2}]})");

  game.setHooks("Car",
                {.inspector = [](const ReadContext&, void*, CardUi& ui) { ui.field("reserve.tyre"); }});
  const std::vector<Widget> card = must(game.card(at("a"), "Car"));
  ASSERT_EQ(card.size(), 4U);
  EXPECT_EQ(card[2].id, "field:spare.tyre.wear");
  EXPECT_EQ(card[2].value, Value(2));
}

TEST_F(StructFields, AScriptReadsAndWritesThem) {
  openUpdating(R"(local node = game.find("b")
    local car = node:component("Car")
    self.out = { car.size[2], car.aim[4], car.spare.hub.name, car.spare.tyre.tread }
    local spare = car.spare
    spare.hub, spare.radius = nil, 2
    car.spare = spare
    car.wheels = { {}, { hub = self.node, tyre = {} } }
    node:set("components.Car.wheels.1.tyre.wear", 4)
    car.aim = { 0, 1, 0, 0 }
    game.spawn({ name = "new", components = { Car = { spare = {}, wheels = { {} } } } }))",
               R"("b": )" + carWith(R"("spare": {"hub": {"$ref": "a"}, "offset": [1, 2]})"));
  EXPECT_EQ(out(), R"([4, 1, "a", "road"])");
  EXPECT_EQ(car("b").spare, (Wheel{.radius = 2, .offset = {1, 2}}));
  EXPECT_THAT(car("b").wheels, ElementsAre(Wheel{}, Wheel{.hub = at("a"), .tyre = {.wear = 4}}));
  EXPECT_EQ(car("b").aim, Quat(0, 0, 1, 0));
  EXPECT_EQ(car("new"), (Car{.wheels = {Wheel{}}}));
}

TEST_F(StructFields, AScriptDeclaresVectorsAndQuaternions) {
  openWith(R"(return { fields = { uv = { type = "vec2" }, plane = { type = "vec4", default = { 0, 1, 0, 2 } },
                                  aim = { type = "quat" }, path = { type = "vec2", array = true } } })",
           R"("a": {"components": {"Test": {"path": [[1, 2], [3]]}}})");
  EXPECT_EQ(world.get(at("a"), "components.Test"),
            json(R"({"uv": [0, 0], "plane": [0, 1, 0, 2], "aim": [0, 0, 0, 1], "path": []})"));
  EXPECT_THAT(problems(), isOneProblemWith("Test.path[1] must be two numbers"));
}

TEST_F(StructFields, ADynamicTypeHasThemTooAndKeepsThemWhenRegisteredAgain) {
  const auto number = [](const char* name, int fallback) {
    return FieldInfo{name, FieldType::Number, false, fallback};
  };
  const auto declare = [&](std::vector<FieldInfo> inner) {
    must(world.components().addDynamic("Body", {{.name = "shape",
                                                 .type = FieldType::Struct,
                                                 .defaultValue = json(R"({"x": 7})"),
                                                 .fields = std::move(inner)}}));
  };
  declare({number("x", 1), number("y", 2), number("z", 3)});
  open(R"("a": {"components": {"Body": {"shape": {"y": 4}}}})");
  EXPECT_EQ(world.get(at("a"), "components.Body.shape").text(), R"({"x": 7, "y": 4, "z": 3})");
  must(world.set(at("a"), "components.Body.shape", json(R"({"x": 8, "z": 9})")));
  declare({number("x", 1), number("y", 2), number("w", 5)});
  game.step();
  EXPECT_EQ(world.get(at("a"), "components.Body.shape").text(), R"({"x": 8, "y": 4, "w": 5})");
}

TEST_F(StructFields, AnInnerFieldThatCouldNotBeSavedOrNamedIsRefusedAtRegistration) {
  const auto add = [&](const std::string& name, const FieldOptions& options) {
    const auto tyre = StructBuilder<Tyre>().field("wear", &Tyre::wear).field(name, &Tyre::tread, options);
    world.components().add<Wheel>("Wheel").field("tyre", &Wheel::tyre, tyre);
  };
  for (const char* name : {"", "a.b", "$ref", "wear"})
    EXPECT_THROW(add(name, {}), std::invalid_argument) << name;
  EXPECT_THROW(add("tread", {.transient = true}), std::invalid_argument);
  EXPECT_THROW(add("tread", {.choices = {"road"}, .numbers = {1, 2}}), std::invalid_argument);
  EXPECT_NO_THROW(add("tread", {}));
}

}  // namespace
}  // namespace diorama::test
