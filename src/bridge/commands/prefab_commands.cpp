#include "bridge/commands/prefab_commands.hpp"

#include <fmt/core.h>

#include <cmath>

#include "bridge/commands/confinement.hpp"
#include "core/paths.hpp"
#include "document/format/links.hpp"
#include "edit/edits/editing.hpp"
#include "runtime/parameter_list.hpp"
#include "world/state.hpp"

namespace diorama::bridge {
namespace {

/// The file from whose folder a client's paths start.
std::string servedFile(const World& world) {
  const SourceFile* const file = world.state().fileOf({});
  return file != nullptr ? file->document->path() : std::string();
}

/// The node that a member of the message names; null when the member is absent.
Result<NodeId> nodeIn(const World& world, const Value& message, std::string_view member) {
  const Value& address = message[member];
  if (!address.isNull() && !address.isString())
    return fail("bad-message", fmt::format("`{}` must be an address", member));
  return address.asString().empty() ? NodeId{} : world.require(address.asString());
}

Result<std::string> prefabIn(Game& game, const Value& message) {
  const std::string& path = message["prefab"].asString();
  if (path.empty()) return fail("bad-message", "`prefab` must be a path from the scene's folder");
  return checkAllowed(game.workspace().state(), pathBeside(servedFile(game.world()), path)).map([&] {
    return path;
  });
}

/// The message's `args`, as World::setArguments takes them.
Result<Value> argumentsIn(Game& game, const Value& message) {
  Value args = message["args"];
  Result<> checked = checkArgumentText(args);
  walkForms(args, nullptr, [&](Value& form) {
    if (!checked) return;
    if (const Value* address = form.find("$ref")) {
      checked = game.world().require(address->asString()).map([&](NodeId node) { form = node; });
    } else if (const Value* written = form.find("$asset"); written != nullptr && written->isString()) {
      const std::string path = pathBeside(servedFile(game.world()), written->asString());
      form = Value::Object{{"$asset", path}};
      checked = checkAllowed(game.workspace().state(), path);
    }
  });
  return checked.map([&] { return args; });
}

Result<Value> spawnCommand(Game& game, const Value& message) {
  World& world = game.world();
  const Result<std::string> prefab = prefabIn(game, message);
  if (!prefab) return fail(prefab.error());
  const Result<Value> args = argumentsIn(game, message);
  if (!args) return fail(args.error());
  const Result<NodeId> parent = nodeIn(world, message, "parent");
  if (!parent) return fail(parent.error());
  for (const char* field : {"position", "eulerAngles", "scale"}) {
    const Vec3 vector = message[field].asVec3().value_or(Vec3(kInfinity));
    if (!message[field].isNull() && !std::isfinite(vector.x + vector.y + vector.z))
      return fail("bad-message", fmt::format("`{}` must be three numbers", field));
  }
  const Transform given{message["position"].asVec3().value_or(Vec3(0)),
                        fromEuler(message["eulerAngles"].asVec3().value_or(Vec3(0))),
                        message["scale"].asVec3().value_or(Vec3(1))};
  return world.spawnPrefabWith(*prefab, *args, given, *parent).map([&](NodeId node) {
    // World::spawnPrefabWith takes a default for "as the prefab's root has it", even one that was spelt out.
    if (!message["position"].isNull()) world.setPosition(node, given.position);
    if (!message["eulerAngles"].isNull()) world.setRotation(node, given.rotation);
    if (!message["scale"].isNull()) world.setScale(node, given.scale);
    return Value(world.address(node));
  });
}

Result<> setArgsCommand(Game& game, const Value& message) {
  if (!message["args"].isObject())
    return fail("bad-message", R"(`args` must be an object of names and values, such as {"paint": "#c33"})");
  World& world = game.world();
  const Result<NodeId> node = nodeIn(world, message, "address");
  if (!node) return fail(node.error());
  return argumentsIn(game, message).and_then([&](const Value& args) {
    return *node ? world.setArguments(*node, args) : world.setSceneArguments(args);
  });
}

Result<> reparentCommand(World& world, const Value& message) {
  const Result<NodeId> node = nodeIn(world, message, "address");
  if (!node) return fail(node.error());
  if (!*node) return fail("bad-message", "`reparent` needs the `address` of the node to move");
  return nodeIn(world, message, "parent").and_then([&](NodeId parent) {
    return world.reparent(*node, parent, message["keepWorld"].asBool());
  });
}

}  // namespace

bool isPrefabCommand(std::string_view type) {
  return type == "spawn" || type == "setArgs" || type == "reparent" || type == "parameters";
}

Result<Value> prefabCommand(Game& game, const std::string& project, const Value& message) {
  const std::string& type = message["type"].asString();
  const Confinement confinement(game.workspace(), project);
  if (type == "parameters") {
    return prefabIn(game, message)
        .and_then([&](const std::string& path) { return game.world().prefabParameters(path); })
        .map([](const std::vector<PrefabParameter>& parameters) { return parameterList(parameters); });
  }
  // No save would keep such a change, and only leaving play mode drops it.
  if (game.mode() != Mode::Play) {
    return fail(
        "bad-message",
        fmt::format("`{}` changes the running game; send `play` first, or an `edit` to change the file",
                    type));
  }
  if (type == "spawn") return spawnCommand(game, message);
  const Result<> done =
      type == "setArgs" ? setArgsCommand(game, message) : reparentCommand(game.world(), message);
  return done.map([] { return Value(); });
}

Value argumentsForClient(const World& world, NodeId instance) {
  Value args = world.addressed(instance ? world.arguments(instance) : world.sceneArguments());
  walkForms(args, nullptr, [&](Value& form) {
    if (Value* path = form.find("$asset")) *path = pathFrom(servedFile(world), path->asString());
  });
  return args;
}

}  // namespace diorama::bridge
