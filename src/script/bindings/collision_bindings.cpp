/// `game.cast` and `game.overlap`.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "script/bindings/bindings.hpp"
#include "script/bindings/lua_values.hpp"

namespace diorama::lua {
namespace {

/// In instructions.
constexpr int kCastCost = 500;
/// In the order of CastShape::Kind.
constexpr std::array<std::string_view, 5> kCastKinds{"ray", "sphere", "box", "capsule", "cylinder"};
constexpr std::array<std::string_view, 9> kCastKeys{"kind",     "shape", "radius",   "height", "size",
                                                    "rotation", "mask",  "triggers", "ignore"};

struct CastQuery {
  CastShape shape;
  CastOptions options;

  void setKind(const std::string& name) {
    const auto place = std::ranges::find(kCastKinds, name) - kCastKinds.begin();
    if (place == std::ssize(kCastKinds))
      throw ScriptError(
          fmt::format("there is no shape {}{}", quote(name), didYouMeanOrList(name, kCastKinds, "")));
    shape.kind = static_cast<CastShape::Kind>(place);
  }

  /// Returns whether the value suits the key.
  bool set(std::string_view key, const Value& value) {
    if (key == "kind" || key == "shape") return setKind(value.asString()), true;
    if (key == "radius") return shape.radius = value.asFloat(), value.isNumber();
    if (key == "height") return shape.height = value.asFloat(), value.isNumber();
    if (key == "size")
      return shape.size = value.asVec3().value_or(Vec3(value.asFloat())), value.asVec3() || value.isNumber();
    if (key == "rotation")
      return shape.rotation = value.asQuat().value_or(shape.rotation), value.asQuat().has_value();
    if (key == "triggers") return options.triggers = value.asBool(), value.isBool();
    if (key == "ignore") return options.ignore = value.asNode(), value.isNode() || value == Value(false);
    if (key != "mask")
      throw ScriptError(
          fmt::format("neither a shape nor the options have {}{}", quote(key), didYouMean(key, kCastKeys)));
    const std::optional<std::int64_t> bits = value.asInteger<std::int64_t>();
    options.mask = bits.value_or(0);
    return bits.has_value();
  }

  void read(const Value& given) {
    if (given.isString()) return setKind(given.asString());
    if (given.isNumber()) return void(shape = {.kind = CastShape::Kind::Sphere, .radius = given.asFloat()});
    if (!given.isObject() && !given.isNull() && given != Value(Value::Array{}))
      throw ScriptError(
          R"(a shape is "ray", a sphere's radius, or a table such as { kind = "box", size = { 1, 2, 1 } })");
    if (given.find("radius") != nullptr)
      shape.kind = given.find("height") != nullptr ? CastShape::Kind::Capsule : CastShape::Kind::Sphere;
    if (given.find("size") != nullptr) shape.kind = CastShape::Kind::Box;
    for (const auto& [key, value] : given.members()) {
      if (!set(key, value))
        throw ScriptError(key == "ignore" ? "`ignore` takes one node, or false"
                                          : fmt::format("{} cannot be {}", quote(key), value.text()));
    }
  }
};

/// The shape is the first argument, and may hold the options too.
CastQuery readQuery(lua_State* L, const Game& game, int optionsIndex) {
  if (game.physics() == nullptr) throw ScriptError("this program has no physics; it must call enablePhysics");
  Sandbox::of(L).charge(L, kCastCost);
  CastQuery query{.options = {.ignore = Sandbox::of(L).call().node}};
  query.read(readValue(L, 1));
  query.read(readValue(L, optionsIndex));
  return query;
}

int castShape(lua_State* L) {
  Game& game = playingGame(L, "game.cast");
  CastQuery query = readQuery(L, game, 4);
  const DVec3 from = checkVector(L, 2);
  const DVec3 to = checkVector(L, 3);
  const DVec3 origin = query.options.origin = originNear(from);
  const std::optional<Hit> hit = game.cast(query.shape, from - origin, to - origin, query.options);
  hit ? pushHit(L, *hit, origin) : lua_pushnil(L);
  return 1;
}

int overlapShape(lua_State* L) {
  Game& game = playingGame(L, "game.overlap");
  CastQuery query = readQuery(L, game, 3);
  const DVec3 at = checkVector(L, 2);
  query.options.origin = originNear(at);
  pushNodes(L, game.overlap(query.shape, at - query.options.origin, query.options));
  return 1;
}

}  // namespace

void addCollisionCalls(lua_State* L) {
  static constexpr luaL_Reg kCalls[] = {{"cast", guarded<castShape>}, {"overlap", guarded<overlapShape>}, {}};
  luaL_setfuncs(L, kCalls, 0);
}

}  // namespace diorama::lua
