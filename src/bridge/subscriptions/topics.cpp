#include "bridge/subscriptions/topics.hpp"

#include <fmt/core.h>

#include "bridge/commands/prefab_commands.hpp"
#include "bridge/limits.hpp"
#include "bridge/subscriptions/disk_follower.hpp"
#include "bridge/subscriptions/value_patch.hpp"
#include "core/text.hpp"
#include "edit/workspace_state.hpp"
#include "runtime/parameter_list.hpp"

namespace diorama::bridge {
namespace {

Result<Value> rowsOf(const std::vector<NodeId>& nodes, const std::function<Value(NodeId)>& row) {
  if (nodes.size() > kMaxRows) {
    return fail("limit",
                fmt::format("this lists {} nodes, and a subscription may list {}", nodes.size(), kMaxRows));
  }
  Value::Array rows;
  rows.reserve(nodes.size());
  for (const NodeId node : nodes) rows.push_back(row(node));
  return rows;
}

Result<Value> addressRows(const World& world, const std::vector<NodeId>& nodes) {
  return rowsOf(nodes, [&](NodeId node) { return world.address(node); });
}

Result<Value> readNode(Game& game, const std::string& address) {
  const World& world = game.world();
  const NodeId node = world.find(address);
  if (!node) return Value();
  const NodeId parent = world.parent(node);
  const std::string_view source = sourceName(world.source(node));
  Value state = Value::Object{{"address", world.address(node)},
                              {"name", world.name(node)},
                              {"parent", parent ? Value(world.address(parent)) : Value()},
                              {"source", source.empty() ? Value() : Value(source)},
                              {"generated", world.origin(node) == Origin::Generated},
                              {"worldPosition", Value::position(world.exactWorldPosition(node))},
                              {"visible", world.visible(node)}};
  for (const char* field : {"position", "eulerAngles", "scale", "tags", "material", "components"}) {
    state.set(field, world.addressed(world.get(node, field)));
  }
  return state;
}

Result<Value> readChildren(Game& game, const std::string& address) {
  const World& world = game.world();
  return addressRows(world, address.empty() ? world.roots() : world.children(world.find(address)));
}

Result<Value> readArgs(Game& game, const std::string& address) {
  const NodeId node = address.empty() ? NodeId{} : game.world().find(address);
  return node || address.empty() ? argumentsForClient(game.world(), node) : Value::Object{};
}

Result<Value> readParameters(Game& game, const std::string& address) {
  const World& world = game.world();
  return parameterList(address.empty() ? world.sceneParameters() : world.parameters(world.find(address)));
}

Result<Value> readComponent(Game& game, const std::string& type) {
  const World& world = game.world();
  return rowsOf(world.withComponent(type), [&, field = "components." + type](NodeId node) {
    Value row = world.addressed(world.get(node, field));
    row.set("$address", world.address(node));
    return row;
  });
}

Result<Value> readTag(Game& game, const std::string& tag) {
  return addressRows(game.world(), game.world().withTag(tag));
}

Result<Value> readStats(Game& game, const std::string& /*name*/) {
  const WorldStats stats = game.world().stats();
  return Value::Object{{"nodes", stats.nodes}, {"meshes", stats.meshes}};
}

Result<Value> readStatus(Game& game, const std::string& /*name*/) {
  const Workspace& workspace = game.workspace();
  const std::vector<Step>& steps = workspace.state().steps;
  const std::size_t done = workspace.historyPosition();
  return Value::Object{{"mode", game.mode() == Mode::Play ? "play" : "edit"},
                       {"paused", game.paused()},
                       {"canUndo", workspace.canUndo()},
                       {"canRedo", workspace.canRedo()},
                       {"undoLabel", workspace.canUndo() ? Value(steps[done - 1].label) : Value()},
                       {"redoLabel", workspace.canRedo() ? Value(steps[done].label) : Value()}};
}

Result<Value> readTime(Game& game, const std::string& /*name*/) { return Value(game.time()); }

using Reader = Result<Value> (*)(Game& game, const std::string& name);

Reader readerOf(std::string_view kind) {
  static const std::map<std::string_view, Reader> kReaders{
      {"node", readNode}, {"children", readChildren}, {"component", readComponent},
      {"tag", readTag},   {"stats", readStats},       {"status", readStatus},
      {"time", readTime}, {"args", readArgs},         {"parameters", readParameters}};
  const auto found = kReaders.find(kind);
  return found == kReaders.end() ? nullptr : found->second;
}

}  // namespace

Value problemValue(const Diagnostic& problem) {
  Value value = Value::Object{{"code", problem.code}, {"message", problem.message}};
  if (!problem.where.file.empty()) value.set("file", problem.where.file);
  if (problem.where.line > 0) value.set("line", problem.where.line);
  return value;
}

bool Topic::take(Result<Value> next) {
  if (reading_ && reading_->has_value() == next.has_value() &&
      (next ? **reading_ == *next : reading_->error().diagnostics == next.error().diagnostics)) {
    return false;
  }
  reading_ = std::make_shared<Result<Value>>(std::move(next));
  change_.clear();
  return true;
}

const std::string& Topic::changeFrom(const TopicValue& sent) {
  if (!change_.empty() && changeStart_ == sent) return change_;
  changeStart_ = sent;
  const Result<Value>& now = *reading_;
  if (!now) {
    change_ = R"("error": )" + problemValue(now.error().first()).text();
  } else if (sent && *sent) {
    change_ = R"("patch": )" + patchBetween(**sent, *now).text();
  } else {
    change_ = R"("value": )" + now->text();
  }
  if (observation_) change_ += fmt::format(R"(, "version": {})", version_);
  return change_;
}

Result<std::shared_ptr<Topic>> Topics::get(const std::string& kind, const std::string& name) {
  const Reader reader = readerOf(kind);
  if (reader == nullptr && kind != "world" && kind != "files") {
    return fail("bad-message",
                fmt::format("{} is nothing to subscribe to; use node, children, component, tag, "
                            "args, parameters, stats, status, files, time or world",
                            quote(kind)));
  }
  if (topics_.size() >= sweepAt_) {
    std::erase_if(topics_, [](const auto& entry) { return entry.second.expired(); });
    sweepAt_ = 2 * topics_.size() + 64;
  }
  std::weak_ptr<Topic>& entry = topics_[{kind, name}];
  if (std::shared_ptr<Topic> known = entry.lock()) return known;
  auto topic = std::make_shared<Topic>();
  entry = topic;
  if (kind == "files") {
    topic->watch_ = game_.watch(
        [this, &held = *topic](const World&) {
          // Reading the frame's number makes this run after every frame, since no change to the world tells
          // of it.
          (void)game_.frame();
          return held.take(disk_.state());
        },
        [this] { ++version_; });
  } else if (reader == nullptr) {
    topic->world_ = name;
    foreign_.push_back(topic);
    readForeign(*topic);
  } else {
    topic->watch_ = game_.watch(
        [this, reader, name, &held = *topic](const World&) { return held.take(reader(game_, name)); },
        [this] { ++version_; });
  }
  return topic;
}

void Topics::readForeign(Topic& topic) {
  Result<Observation> observation = game_.foreignWorlds().observe(topic.world_);
  if (!observation) {
    topic.observation_.reset();
    if (topic.take(fail(observation.error()))) ++version_;
    return;
  }
  if (topic.observation_ && observation->version() == topic.version_) return;
  const Observation::Snapshot snapshot = observation->snapshot();
  topic.observation_ = std::move(*observation);
  topic.version_ = snapshot.version;
  if (topic.take(*snapshot.value)) ++version_;
}

void Topics::pollForeignWorlds() {
  std::erase_if(foreign_, [](const auto& topic) { return topic.expired(); });
  for (const std::weak_ptr<Topic>& topic : foreign_) readForeign(*topic.lock());
}

}  // namespace diorama::bridge
