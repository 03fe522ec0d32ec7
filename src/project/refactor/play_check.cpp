#include "project/refactor/play_check.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "world/components.hpp"

namespace diorama {
namespace {

constexpr const char* kOtherNumbers =
    "will draw other random numbers, since math.random is seeded from the node's address, which changes; to "
    "keep "
    "them the same from here on, give math.randomseed a number from a field";

bool sameTarget(Target a, Target b) { return a.def == b.def && a.part == b.part; }

/// The fields that mean something only on the node that has this source.
std::vector<std::string> fieldsOfSource(Source source) {
  std::vector<std::string> fields{std::string(sourceName(source))};
  if (takesMaterial(source)) fields.emplace_back("material");
  return fields;
}

bool isInCpp(const Actor& actor) { return actor.script == nullptr && actor.type != kFollowPathType; }

}  // namespace

PlayCheck::PlayCheck(ProjectDraft& draft, SourceFile& file, DefId node, const World& game)
    : draft_(draft), view_(draft.view(file)), node_(node), actors_(draft, file, node, game) {}

PlayCheck::Nodes PlayCheck::theNode() const {
  return [node = node_](Target target) { return sameTarget(target, {node}); };
}

/// Whether a script that picks may tell the node from others.
bool PlayCheck::isMarked() const {
  const Fields& fields = *view_.document()[node_].fields;
  return (fields.set & (Fields::kComponents | Fields::kTags)) != 0 ||
         std::ranges::any_of(actors_.list(), [&](const Actor& actor) {
           return std::ranges::any_of(actor.reached, theNode());
         });
}

std::optional<Location> PlayCheck::useOf(const Actor& actor, const Nodes& nodes,
                                         std::string_view member) const {
  if (actor.script == nullptr) return std::nullopt;
  const LuaUsage& script = *actor.script;
  if (actor.self && nodes(actor.self)) {
    if (std::optional<Location> own = script.onOwnNode(member)) return own;
  }
  std::optional<Location> other = script.onOtherNode(member);
  if (!other) return other;
  // A script that asks other nodes for their parent or children can go any number of steps that way.
  const auto isAbove = [&](Target upper, Target lower) {
    return upper.def == lower.def ? !isPart(upper) && isPart(lower)
                                  : view_.document().isBelow(lower.def, upper.def);
  };
  const bool walksDown = member != "children" && script.onOtherNode("children");
  const bool walksUp = member != "parent" && script.onOtherNode("parent");
  const bool reaches = std::ranges::any_of(actor.reached, [&](Target start) {
    return nodes(start) || (nodes({node_}) &&
                            ((walksDown && isAbove(start, {node_})) || (walksUp && isAbove({node_}, start))));
  });
  return reaches ? other : std::nullopt;
}

void PlayCheck::warn(const std::function<std::optional<Location>(const Actor&)>& place,
                     const std::string& message) {
  struct Affected {
    const Actor* first;
    Location where;
    std::size_t count;
  };
  std::map<std::pair<std::string, const LuaUsage*>, Affected> byType;
  std::vector<const Affected*> inOrder;
  for (const Actor& actor : actors_.list()) {
    const std::optional<Location> where = place(actor);
    if (!where) continue;
    const auto [entry, isNew] = byType.try_emplace({actor.type, actor.script}, Affected{&actor, *where, 0});
    if (isNew) inOrder.push_back(&entry->second);
    if (actor.scene == entry->second.first->scene) ++entry->second.count;
  }
  for (const Affected* affected : inOrder) {
    const Actor& actor = *affected->first;
    std::string who =
        (actor.type == kFactoryType ? "the factory of " : actor.type + " on ") + quote(actor.address);
    if (affected->count > 1) who += fmt::format(" and {} more", affected->count - 1);
    if (actor.scene != &view_.file()) who += fmt::format(" in {}", fileNameOf(actor.scene->path));
    draft_.warn("play-changed", fmt::format("{} {}", who, message), affected->where);
  }
}

void PlayCheck::warnOfUse(const Nodes& nodes, std::string_view member, const std::string& message) {
  warn([&](const Actor& actor) { return useOf(actor, nodes, member); }, message);
}

void PlayCheck::warnOfOwn(const std::function<bool(const Actor&)>& accepts, const std::string& message) {
  warn(
      [&](const Actor& actor) -> std::optional<Location> {
        if (!sameTarget(actor.self, {node_}) || !accepts(actor)) return std::nullopt;
        return view_.document().locate(node_, {"components", actor.type});
      },
      message);
}

bool PlayCheck::isRoute() const {
  return std::ranges::any_of(actors_.list(), [&](const Actor& actor) {
    return actor.type == kFollowPathType && std::ranges::any_of(actor.reached, theNode());
  });
}

std::set<std::string> PlayCheck::sourceComponents(Target holder, Source source) const {
  const std::vector<std::string> fields = fieldsOfSource(source);
  // Another scene may give the type another script, and all must agree.
  std::map<std::string, bool> movable;
  for (const Actor& actor : actors_.list()) {
    if (!sameTarget(actor.self, holder) || actor.type == kFactoryType) continue;
    bool& all = movable.try_emplace(actor.type, true).first->second;
    all =
        all && actor.script != nullptr && actor.script->usesOnly(fields) && !actor.script->hasWord("rebuild");
  }
  std::set<std::string> types;
  for (const auto& [type, all] : movable) {
    // A script that names the type may look for the component on this node.
    if (all && !actors_.anyScriptHolds(type)) types.insert(type);
  }
  return types;
}

void PlayCheck::warnOfNewAddresses(const Nodes& moved, const Nodes& renamed) {
  warn([&](const Actor& actor) { return actor.self && moved(actor.self) ? actor.random : std::nullopt; },
       kOtherNumbers);
  warnOfUse(moved, "address",
            "reads the address of a node, which changes; check what the script does with it");
  if (renamed)
    warnOfUse(renamed, "name", "reads the name of a node, which changes; check what the script does with it");
}

void PlayCheck::warnOfNewParts(const Nodes& parts) {
  if (view_.document().file().version > 1) return;
  warnOfUse(parts, LuaUsage::kSetsParent,
            "sets the parent of a node that becomes a part of a prefab, which is an error for a part; keep "
            "that node out of the prefab, or have the script spawn it");
}

void PlayCheck::warnOfSourceLeaving(const std::string& sourceKey) {
  const Document& document = view_.document();
  const Source source = document[node_].fields->source;
  const std::string node = quote(document[node_].key);
  const std::string child = quote(std::string(document[node_].key) + "/" + sourceKey);
  const std::set<std::string> moving = sourceComponents({node_}, source);
  const auto moves = [&](const Actor& actor) {
    return sameTarget(actor.self, {node_}) && (actor.type == kFactoryType || moving.contains(actor.type));
  };
  const bool route = isRoute();

  warn([&](const Actor& actor) { return moves(actor) ? actor.random : std::nullopt; }, kOtherNumbers);
  for (const std::string& field : fieldsOfSource(source)) {
    warn([&](const Actor& actor) { return moves(actor) ? std::nullopt : useOf(actor, theNode(), field); },
         fmt::format("uses the {} of {}, which goes to its first child, {}; have the script use that node",
                     field, node, child));
  }
  warnOfUse(theNode(), "children",
            fmt::format(
                "goes through the children of {}, and will find {} first{}; have the script allow for that",
                node, child, route || document[node_].fields->instance ? ", with the others below it" : ""));
  const auto getsNewParent = [&](Target target) {
    return sameTarget(view_.parent(target), {node_}) && (route || isPart(target));
  };
  warnOfUse(
      getsNewParent, "parent",
      fmt::format("asks for a parent that was {} and will be {}; have the script go one step further up",
                  node, child));
  if (source == Source::Mesh && isMarked()) {
    warn([](const Actor& actor) { return actor.script != nullptr ? actor.script->pick() : std::nullopt; },
         fmt::format(
             "calls game.pick, which will hit {} in place of {}; have the script take that node's parent",
             child, node));
  }
  warn(
      [&](const Actor& actor) {
        return moves(actor) && actor.type == kFactoryType ? actor.script->hostParameter() : std::nullopt;
      },
      fmt::format("receives its node, which will be {}; have the script take that node's parent", child));
  warnOfOwn(
      [&](const Actor& actor) { return actor.faces && source == Source::Model; },
      fmt::format("will drive backwards, since it turns a model's +Z ahead but an instance's -Z; turn {} and "
                  "the nodes beside it by 180 degrees about Y",
                  child));
  warnOfOwn(
      [&](const Actor& actor) {
        return route && actor.script != nullptr && actor.script->hasWord("rebuild");
      },
      fmt::format("generates its nodes beside {}, which becomes the route, so they will be no waypoints; if "
                  "they should be, move the component to that node",
                  child));
  warnOfOwn(isInCpp, fmt::format("is written in C++, which cannot be checked; if it uses its node's {} or "
                                 "children, note that the first child, {}, will have that source",
                                 sourceName(source), child));
}

bool PlayCheck::mayDropSourceNode(Target part) const {
  const auto isBelowPart = [&](Target target) { return sameTarget(view_.parent(target), part); };
  const std::set<std::string> coming = sourceComponents(part, view_.innerFields(part).source);
  return !isRoute() && std::ranges::none_of(actors_.list(), [&](const Actor& actor) {
    const bool isFactory = actor.type == kFactoryType && sameTarget(actor.self, part);
    return useOf(actor, theNode(), "children") || useOf(actor, isBelowPart, "parent") ||
           (isFactory && actor.script->hostParameter()) ||
           (sameTarget(actor.self, {node_}) && coming.contains(actor.type));
  });
}

void PlayCheck::warnOfSourceReturning(Target part) {
  const Source source = view_.innerFields(part).source;
  const std::string node = quote(view_.document()[node_].key);
  for (const std::string& field : fieldsOfSource(source)) {
    warnOfUse(
        theNode(), field,
        fmt::format("uses the {0} of {1}, which has none as an instance and gets that of {2}; check that "
                    "the script should act on it",
                    field, node, quote(view_.address(part))));
  }
  if (source == Source::Mesh && isMarked()) {
    warn([](const Actor& actor) { return actor.script != nullptr ? actor.script->pick() : std::nullopt; },
         fmt::format(
             "calls game.pick, which will hit {} itself; check that the script does not take its parent",
             node));
  }
  warnOfOwn(
      [&](const Actor& actor) { return actor.faces && source == Source::Model; },
      "will face the other way, since it turns an instance's -Z ahead but a model's +Z, which is glTF's "
      "front; if the model should go backwards, put it in a child of the node");
}

void warnOfComponentOrder(ProjectDraft& draft, const FileView& view, Target part, const Fields& before,
                          const Fields& after, const World& game) {
  if (!before.rare || !after.rare) return;
  const auto running = [&](const Fields& fields) {
    std::vector<std::string> types;
    for (const auto& component : fields.rare->components.members()) {
      if (hasHooks(game.state(), component.first)) types.push_back(component.first);
    }
    return types;
  };
  const std::vector<std::string> old = running(before);
  const std::vector<std::string> now = running(after);
  const auto [wasFirst, isFirst] = std::ranges::mismatch(old, now);
  if (wasFirst == old.end() || isFirst == now.end()) return;
  draft.warn("play-changed",
             fmt::format("{} on {} will run before {}, and not after it; if both change the same thing, give "
                         "one of their scripts an `order`",
                         *isFirst, quote(view.address(part)), *wasFirst),
             view.locate(part));
}

void warnOfRenameInPlay(ProjectDraft& draft, DefinitionSite node, const World& game) {
  PlayCheck(draft, *node.file, node.def, game)
      .warnOfNewAddresses([&](Target target) { return target.def == node.def; },
                          [&](Target target) { return target.def == node.def && !isPart(target); });
}

}  // namespace diorama
