#include "bridge/commands/commands.hpp"

#include <cmath>

#include "bridge/commands/confinement.hpp"
#include "bridge/commands/merged_save.hpp"
#include "core/text.hpp"

namespace diorama::bridge {
namespace {

/// Reads a message's `pixel` and `size`, which are two numbers each.
Result<std::pair<Vec2, Vec2>> pixelOf(const Value& message) {
  const auto pair = [&](const char* key) {
    const Value& list = message[key];
    return list.size() == 2 ? Vec2(list[std::size_t{0}].asFloat(kInfinity), list[1].asFloat(kInfinity))
                            : Vec2(kInfinity);
  };
  const Vec2 pixel = pair("pixel");
  const Vec2 size = pair("size");
  if (std::isfinite(pixel.x + pixel.y + size.x + size.y) && size.x > 0 && size.y > 0)
    return std::pair(pixel, size);
  return fail("bad-message", "`pixel` must be [x, y] in a picture whose `size` is [width, height]");
}

/// It also gives the origin from which the ray is measured.
Result<Ray> rayOf(Game& game, const Value& message, DVec3& origin) {
  if (message.find("pixel") != nullptr) {
    return pixelOf(message).map([&](auto at) {
      const View view = game.view(at.second.x / at.second.y);
      origin = originNear(view.exactPosition());
      return view.from(origin).ray(at.first, at.second);
    });
  }
  const std::optional<DVec3> start = message["origin"].asDVec3();
  const std::optional<Vec3> direction = message["direction"].asVec3();
  origin = originNear(start.value_or(DVec3(0)));
  if (start && direction) return Ray{*start - origin, *direction};
  return fail("bad-message", "a pick needs `pixel` and `size`, or `origin` and `direction`");
}

/// The next node up from a part or a generated node. A part that was moved keeps its address, so that tells
/// what it belongs to, where its parent does not.
NodeId holderOfPiece(const World& world, NodeId piece) {
  if (piece.part == 0) return world.parent(piece);
  const std::string address = world.address(piece);
  const std::size_t slash = address.rfind('/');
  const NodeId found = slash != std::string::npos ? world.find(address.substr(0, slash)) : NodeId{};
  return found && found.instance() == piece.instance() ? found : piece.instance();
}

/// The instances and generators' hosts that a node is a piece of, outermost first.
Value::Array ownersOf(const World& world, NodeId node) {
  const auto isPiece = [&](NodeId piece) {
    return piece.part != 0 || world.origin(piece) == Origin::Generated;
  };
  Value::Array owners;
  while (isPiece(node)) {
    node = holderOfPiece(world, node);
    const Source source = world.source(node);
    if (!isPiece(node) || source == Source::Prefab || source == Source::Model)
      owners.emplace(owners.begin(), world.address(node));
  }
  return owners;
}

Result<Value> pickCommand(Game& game, const Value& message) {
  PickOptions options{.tag = message["tag"].asString()};
  return rayOf(game, message, options.origin).map([&](const Ray& ray) -> Value {
    const std::optional<Hit> hit = game.world().pick(ray, options);
    if (!hit) return {};
    return Value::Object{{"address", game.world().address(hit->node)},
                         {"distance", hit->distance},
                         {"point", Value::position(options.origin + DVec3(hit->point))},
                         {"normal", hit->normal},
                         {"owners", ownersOf(game.world(), hit->node)}};
  });
}

Result<Value> inputCommand(Game& game, const Value& message) {
  if (message.find("pixel") != nullptr) {
    const auto at = pixelOf(message);
    if (!at) return fail(at.error());
    game.input().movePointer(at->first, at->second);
  }
  if (message["press"].isString())
    game.input().press(message["press"].asString(), message["meaning"].asString());
  if (message["release"].isString()) game.input().release(message["release"].asString());
  return {};
}

}  // namespace

Result<Value> editCommand(Game& game, const std::string& project, Gesture& gesture, const Value& message,
                          ReplyDetails& details) {
  const Result<Edit> edit = Edit::fromJson(message["edit"]);
  if (!edit) return fail(edit.error());
  if (const Result<> inside = checkComputedPaths(*edit); !inside) return fail(inside.error());
  Workspace& workspace = game.workspace();
  const Confinement confinement(workspace, project);
  return workspace.scene()
      .edit(*edit, {.merge = gesture.keyFor(message["merge"].asString(), Gesture::Clock::now())})
      .map([&](const Edited& edited) {
        details.warnings = edited.warnings;
        return Value(Value::Array(edited.addresses.begin(), edited.addresses.end()));
      });
}

Result<Value> saveCommand(SharedState& shared, const Value& message, ReplyDetails& details) {
  ConflictChoice choice;
  if (message.find("keep") != nullptr || message.find("conflict") != nullptr) {
    const std::string& keep = message["keep"].asString();
    if ((keep != "ours" && keep != "theirs") || !message["conflict"].isString()) {
      return fail("bad-message", R"(to settle a conflict, give `keep` as "ours" or "theirs", and as )"
                                 "`conflict` the `id` that came with the refused save");
    }
    choice = {message["conflict"].asString(), keep == "ours" ? OnConflict::TakeOurs : OnConflict::TakeTheirs};
  }
  const Result<> saved = saveMerged(shared.game.workspace(), choice, details.conflict);
  shared.disk.recheck();
  return saved.map([] { return Value(); });
}

Result<Value> runCommand(Game& game, const Value& message) {
  const std::string& type = message["type"].asString();
  if (type == "pick") return pickCommand(game, message);
  if (type == "input") return inputCommand(game, message);
  if (type != "play" && type != "pause" && type != "step" && type != "stop") {
    return fail("bad-message", quote(type) + " is no type of message; docs/reference/bridge.md lists them");
  }
  const Mode mode = type == "stop" ? Mode::Edit : Mode::Play;
  if (type != "pause" && game.mode() != mode) game.setMode(mode);
  game.setPaused(type == "pause" || type == "step");
  if (type == "step") game.singleStep();
  return {};
}

}  // namespace diorama::bridge
