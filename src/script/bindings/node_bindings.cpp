#include <fmt/core.h>

#include <array>
#include <glm/gtc/quaternion.hpp>

#include "compose/parameters/binding.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/format/component_values.hpp"
#include "document/format/field_path.hpp"
#include "document/format/field_table.hpp"
#include "runtime/levels/levels.hpp"
#include "runtime/parameter_list.hpp"
#include "script/bindings/argument_values.hpp"
#include "script/bindings/bindings.hpp"
#include "script/bindings/lua_values.hpp"
#include "world/components.hpp"

namespace diorama::lua {
namespace {

/// The name of the metatable of what `node:component` returns.
constexpr const char* kComponentType = "component";
/// What a call that goes through a node's definition costs, in instructions.
constexpr int kFieldCost = 200;

const World& readableWorld(lua_State* L) {
  const World* world = Sandbox::of(L).call().world;
  if (world == nullptr) luaL_error(L, "there are no nodes yet while a script loads");
  return *world;
}

World& writableWorld(lua_State* L) { return playingGame(L, "changing a node").world(); }

/// The first argument of a metamethod, whose metatable no script can reach.
NodeId ownNode(lua_State* L) { return *static_cast<const NodeId*>(lua_touserdata(L, 1)); }

int pushField(lua_State* L, NodeId node, std::string_view field) {
  Sandbox::of(L).charge(L, kFieldCost);
  pushValue(L, readableWorld(L).get(node, field));
  return 1;
}

/// A script's paths start beside it, which also keeps those of a packed one inside its pack; the world's
/// start in the working folder. A path that the script read from the node and writes back is left out.
/// Returns false when that leaves nothing to write.
bool rebasePaths(const World& world, NodeId node, std::string_view field, Value& value,
                 const std::string& script) {
  FieldPath path = splitField(field);
  if (path[0] == "materials" && path.size() == 1) {
    for (std::size_t i = 0; i < value.members().size(); ++i) {
      auto& [name, keys] = value.editMembers()[i];
      rebasePaths(world, node, "materials." + name, keys, script);
    }
    return true;
  }
  if (path[0] == "materials") path = joined({"material"}, std::span(path).subspan(2));
  const FieldSpec* row = findField(dotted(path));
  if (row == nullptr || row->isStructure()) return true;
  if (row->namesFile(value.asString())) {
    if (value == world.get(node, field)) return false;
    value = pathBeside(script, value.asString());
  }
  for (const FieldSpec& member : row->members) {
    Value* written = member.file ? value.find(member.name.key) : nullptr;
    if (written != nullptr &&
        !rebasePaths(world, node, fmt::format("{}.{}", field, member.name.key), *written, script))
      value.erase(member.name.key);
  }
  return true;
}

/// A path that a write computed would not pass through `rebasePaths`.
void checkNotComputed(const FieldPath& path, const Value& value) {
  if (path[0] == "components" || (!path.back().starts_with('$') && !holdsComputed(value))) return;
  Value fields = nestedIn(path, value);
  if (Value* make = fields.find("make")) make->erase("args");
  if (holdsComputed(fields))
    throw ScriptError(fmt::format("{} needs a value here, and no `$param` or `$expr`", quote(dotted(path))));
}

void writeArgumentsOf(lua_State* L, World& world, NodeId node, std::string_view field, int index) {
  if (!world.alive(node)) return;
  Sandbox::of(L).charge(L, kInstanceCost);
  const Result<> written = world.set(node, field, readArguments(L, index, field, node, world.scene(node)));
  if (!written) throw ScriptError(written.error().first().message);
}

int writeField(lua_State* L, NodeId node, std::string_view field, int index) {
  World& world = writableWorld(L);
  if (field.substr(0, field.find('.')) == "args") return writeArgumentsOf(L, world, node, field, index), 0;
  Sandbox::of(L).charge(L, kFieldCost);

  Value value = field.starts_with("components.") ? readFieldValue(L, index) : readValue(L, index);
  tidyField(field, value, Sandbox::of(L).path());
  // A table has no nil members, so one that is assigned to a struct replaces it, where World::set would
  // merge.
  const FieldPath path = splitField(field);
  if (const FieldInfo* info = componentFieldAt(world.components(), path);
      info != nullptr && isSingleStruct(*info))
    value = completed(*info, value, defaultAt(world.components(), path));
  checkNotComputed(path, value);
  if (!world.alive(node) || !rebasePaths(world, node, field, value, Sandbox::of(L).path())) return 0;
  if (const Result<> written = world.set(node, field, value); !written) {
    throw ScriptError(written.error().first().message);
  }
  return 0;
}

int getField(lua_State* L) {
  pushField(L, checkNode(L, 1), checkText(L, 2));
  Sandbox::of(L).noteCopy(L, checkText(L, 2));
  return 1;
}

int setField(lua_State* L) { return writeField(L, checkNode(L, 1), checkText(L, 2), 3); }

std::optional<Affine> toParentSpace(const World& world, NodeId node) {
  return inverse(world.worldMatrix(world.parent(node)));
}

int lookAt(lua_State* L) {
  const NodeId node = checkNode(L, 1);
  World& world = writableWorld(L);
  const NodeId* other = testNode(L, 2);
  DVec3 target = other != nullptr ? world.exactWorldPosition(*other) : DVec3(checkVector(L, 2));
  // A near node's own position is in floats, and a target that means that position must meet it.
  if (!isFar(target)) target = Vec3(target);
  const Vec3 forward = target - world.exactWorldPosition(node);
  if (const auto toParent = toParentSpace(world, node); toParent && forward != Vec3(0)) {
    world.setRotation(node, lookRotation(toParent->direction(forward), toParent->direction({0, 1, 0})));
  }
  return 0;
}

int toWorld(lua_State* L) {
  pushVector(L, readableWorld(L).toWorldSpace(checkNode(L, 1), checkVector(L, 2)));
  return 1;
}

int toLocal(lua_State* L) {
  const std::optional<DVec3> point = readableWorld(L).toLocalSpace(checkNode(L, 1), checkVector(L, 2));
  if (!point) throw ScriptError("the node has a zero scale, so no point has a place in it");
  pushVector(L, *point);
  return 1;
}

int findComponentOf(lua_State* L) {
  const NodeId node = checkNode(L, 1);
  const std::string field = fmt::format("components.{}", checkText(L, 2));
  Sandbox::of(L).charge(L, kFieldCost);
  if (readableWorld(L).get(node, field).isNull()) return lua_pushnil(L), 1;
  new (lua_newuserdatauv(L, sizeof node, 1)) NodeId(node);
  luaL_setmetatable(L, kComponentType);
  lua_pushvalue(L, 2);
  lua_setiuservalue(L, -2, 1);
  return 1;
}

/// The dotted field that a component's metamethod is asked for.
std::string componentField(lua_State* L) {
  const std::string_view name = checkText(L, 2);
  lua_getiuservalue(L, 1, 1);
  const std::string_view typeName = checkText(L, -1);
  const ComponentType* type = componentTypeOn(readableWorld(L).state(), ownNode(L), typeName);
  if (type != nullptr && type->field(name) == nullptr) {
    throw ScriptError(
        fmt::format("{} has no field {}; other scripts see only its functions and what its `fields` declares",
                    typeName, quote(name)));
  }
  return fmt::format("components.{}.{}", typeName, name);
}

/// A method that was read from a component. Its upvalue is its name.
int callBoundMethod(lua_State* L) {
  const std::string_view method = checkText(L, lua_upvalueindex(1));
  if (luaL_testudata(L, 1, kComponentType) == nullptr)
    throw ScriptError(fmt::format("call it with a colon, as in component:{}()", method));
  lua_getiuservalue(L, 1, 1);
  const std::string type(checkText(L, -1));
  lua_pop(L, 1);
  return callMethod(L, ownNode(L), type, method);
}

bool namesMethod(lua_State* L) {
  const Game* game = Sandbox::of(L).call().game;
  if (game == nullptr) return false;
  const std::string_view name = checkText(L, 2);
  lua_getiuservalue(L, 1, 1);
  const Hooks* hooks = game->hooks(checkText(L, -1));
  return hooks != nullptr && hooks->methods.contains(name);
}

int findFromNode(lua_State* L) {
  Sandbox::of(L).charge(L, kFieldCost);
  pushNode(L, readableWorld(L).findFrom(checkNode(L, 1), checkText(L, 2)));
  return 1;
}

int indexComponent(lua_State* L) {
  if (namesMethod(L)) {
    lua_pushvalue(L, 2);
    lua_pushcclosure(L, guarded<callBoundMethod>, 1);
    return 1;
  }
  pushField(L, ownNode(L), componentField(L));
  Sandbox::of(L).noteCopy(L, checkText(L, 2));
  return 1;
}

int assignComponent(lua_State* L) { return writeField(L, ownNode(L), componentField(L), 3); }

/// The `__index` metamethod of nodes. Its upvalue is the table of methods.
int indexNode(lua_State* L) {
  const NodeId node = ownNode(L);
  const std::string_view key = checkText(L, 2);
  const World& world = readableWorld(L);
  if (pushMember(L, lua_upvalueindex(1), key) != LUA_TNIL) return 1;
  if (key == "alive") {
    lua_pushboolean(L, static_cast<int>(world.alive(node)));
  } else if (!world.alive(node)) {
    lua_pushnil(L);
  } else if (key == "position") {
    pushVector(L, world.exactPosition(node));
  } else if (key == "worldPosition") {
    pushVector(L, world.exactWorldPosition(node));
  } else if (key == "eulerAngles") {
    pushVector(L, toEuler(world.transform(node).rotation));
  } else if (key == "rotation") {
    pushValue(L, world.transform(node).rotation);
  } else if (key == "scale") {
    pushVector(L, world.transform(node).scale);
  } else if (key == "address" || key == "name") {
    pushValue(L, key == "name" ? world.name(node) : world.address(node));
  } else if (key == "parent") {
    const SavedGame* saved = world.get<SavedGame>(world.parent(node));
    pushNode(L, saved != nullptr && saved->addedRoot ? NodeId() : world.parent(node));
  } else if (key == "children") {
    pushNodes(L, world.children(node));
  } else if (key == "parameters") {
    Sandbox::of(L).charge(L, kInstanceCost);
    pushValue(L, parameterList(world.parameters(node)));
  } else {
    pushField(L, node, key);
  }
  Sandbox::of(L).noteCopy(L, key);
  return 1;
}

int assignNode(lua_State* L) {
  const NodeId node = ownNode(L);
  const std::string_view key = checkText(L, 2);
  World& world = writableWorld(L);
  if (key == "position") {
    world.setExactPosition(node, checkVector(L, 3));
  } else if (key == "eulerAngles") {
    world.setRotation(node, fromEuler(checkVector(L, 3)));
  } else if (key == "rotation") {
    const Vec4 q = checkVector(L, 3, 4);
    world.setRotation(node, glm::normalize(Quat(q.w, q.x, q.y, q.z)));
  } else if (key == "scale" && lua_istable(L, 3)) {
    world.setScale(node, checkVector(L, 3));
  } else if (key == "worldPosition") {
    const std::optional<DVec3> position = world.toLocalSpace(world.parent(node), checkVector(L, 3));
    if (!position)
      throw ScriptError("the node's parent has a zero scale, so worldPosition cannot be set; set position");
    world.setExactPosition(node, *position);
  } else if (key == "parent") {
    const Result<> moved = world.reparent(node, lua_isnil(L, 3) ? NodeId() : checkNode(L, 3));
    if (!moved) throw ScriptError(moved.error().first().message);
  } else if (key == "address" || key == "name" || key == "children" || key == "alive" ||
             key == "parameters") {
    throw ScriptError(fmt::format("a node's {} cannot be set", key));
  } else {
    writeField(L, node, key, 3);
  }
  return 0;
}

int nodeText(lua_State* L) {
  pushValue(L, readableWorld(L).alive(ownNode(L)) ? readableWorld(L).address(ownNode(L)) : "(removed)");
  return 1;
}

}  // namespace

void newSealedMetatable(lua_State* L, const char* name) {
  luaL_newmetatable(L, name);
  lua_pushstring(L, name);
  lua_setfield(L, -2, "__metatable");
}

NodeId checkNode(lua_State* L, int index) {
  return *static_cast<const NodeId*>(luaL_checkudata(L, index, kNodeType));
}

void pushNodes(lua_State* L, const std::vector<NodeId>& nodes) {
  Sandbox::of(L).charge(L, 10 * static_cast<double>(nodes.size()));
  lua_createtable(L, static_cast<int>(nodes.size()), 0);
  for (lua_Integer index = 0; const NodeId node : nodes) {
    pushNode(L, node);
    lua_rawseti(L, -2, ++index);
  }
}

void openNodes(lua_State* L) {
  static constexpr luaL_Reg kMethods[] = {{"component", guarded<findComponentOf>},
                                          {"find", guarded<findFromNode>},
                                          {"send", guarded<sendEvent>},
                                          {"get", guarded<getField>},
                                          {"set", guarded<setField>},
                                          {"lookAt", guarded<lookAt>},
                                          {"toLocal", guarded<toLocal>},
                                          {"toWorld", guarded<toWorld>},
                                          {}};
  static constexpr luaL_Reg kNode[] = {{"__index", guarded<indexNode>},
                                       {"__newindex", guarded<assignNode>},
                                       {"__tostring", guarded<nodeText>},
                                       {}};
  static constexpr luaL_Reg kComponent[] = {
      {"__index", guarded<indexComponent>}, {"__newindex", guarded<assignComponent>}, {}};
  newSealedMetatable(L, kNodeType);
  lua_newtable(L);
  luaL_setfuncs(L, kMethods, 0);
  luaL_setfuncs(L, kNode, 1);
  newSealedMetatable(L, kComponentType);
  luaL_setfuncs(L, kComponent, 0);
  lua_pop(L, 2);
}

}  // namespace diorama::lua
