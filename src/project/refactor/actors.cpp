#include "project/refactor/actors.hpp"

#include <algorithm>
#include <set>

#include "core/paths.hpp"
#include "edit/edits/clipboard.hpp"
#include "project/cells/tour.hpp"
#include "project/refactor/relocation.hpp"
#include "world/components.hpp"

namespace diorama {

/// Loads the scenes into a world of its own, where overrides and references are already worked out.
class ActorSearch {
 public:
  ActorSearch(Actors& found, ProjectDraft& draft, SourceFile& file, DefId node, const World& game)
      : found_(found),
        draft_(draft),
        file_(file),
        node_(node),
        game_(game),
        world_({std::shared_ptr<const FileSource>(std::shared_ptr<void>(), &draft.files()), draft.root()}) {}

  void run() {
    std::vector<SourceFile*> users = draft_.usersOf(file_);
    // Warnings name the first actor of a kind, which should be one in the file itself if there is one.
    std::ranges::stable_partition(users, [&](const SourceFile* user) { return user == &file_; });
    if (!mayHaveActors(users)) return;
    if (Expressions& expressions = draft_.library().expressions(); expressions.hasEvaluator()) {
      world_.state().library.expressions().setEvaluator(
          [&expressions](const std::string& source, const Value& names) {
            return expressions.evaluate(source, names);
          });
    }
    for (SourceFile* user : users) {
      const Result<SceneId> scene = world_.load(user->path);
      if (scene) scenes_.push_back({*scene, draft_.view(*user), scriptsInForce(draft_.view(*user))});
    }
    addAll();
    tourCells(world_, [&](std::span<const NodeId> /*cells*/) { addAll(); });
  }

 private:
  struct LoadedScene {
    SceneId id;
    FileView view;
    ScriptsByType scripts;
    /// The scripts whose tags and addresses have been looked up in this scene.
    std::set<const LuaUsage*> lookedUp{};
  };

  /// With each few cells again, since an actor outside them may reach into them.
  void addAll() {
    for (LoadedScene& scene : scenes_) scene.lookedUp.clear();
    for (const std::string& type : types_) {
      for (const NodeId node : world_.withComponent(type)) addComponent(node, type);
    }
    for (const NodeId node : world_.withSource(Source::Make)) addFactory(node);
  }

  bool hasCppHooks(const std::string& type) const {
    const ComponentType* known = game_.components().find(type);

    return known != nullptr && known->storage != typeid(DynamicComponent) && hasHooks(game_.state(), type);
  }

  /// Gathers the types to look for. Without any, and without factories, no scene needs to be loaded.
  bool mayHaveActors(std::span<SourceFile* const> users) {
    std::set<std::string> used;
    std::set<std::string> scripted;
    bool hasFactory = false;
    for (const SourceFile* file : draft_.library().reachable(users)) {
      if (!file->document) continue;
      const Document& document = *file->document;
      used.merge(componentTypesIn(document));
      for (const auto& script : document.file().scripts) scripted.insert(script.first);
      for (const DefId def : document.nodesWith(Traits::kRare))
        hasFactory = hasFactory || document[def].fields->source == Source::Make;
    }
    // A cell that was set aside may have any of them.
    if (!draft_.cellsAside().empty()) used.insert(scripted.begin(), scripted.end());
    for (const std::string& type : used) {
      // These two do the same wherever their node's source and children stand.
      const bool unaffected = type == "Spin" || type == "Animator";
      if (scripted.contains(type) || type == kFollowPathType || (!unaffected && hasCppHooks(type)))
        types_.insert(type);
    }
    return hasFactory || !types_.empty();
  }

  LoadedScene& sceneOf(NodeId node) {
    return *std::ranges::find(scenes_, world_.scene(node), &LoadedScene::id);
  }

  const LuaUsage* scriptAt(const std::string& path) {
    auto known = found_.scripts_.find(path);
    if (known == found_.scripts_.end())
      known = found_.scripts_.try_emplace(path, path, draft_.files().read(path).value_or("")).first;
    return &known->second;
  }

  Target targetOf(NodeId node, const LoadedScene& scene) {
    if (!world_.alive(node) || world_.scene(node) != scene.id) return {};
    const std::string address = world_.address(node);
    window_.show(scene.view, address);
    const auto seen = seenFrom(scene.view, scene.view.resolve(address), file_);
    return seen ? seen->target : Target{};
  }

  bool concernsNode(Target target) const {
    const Document& document = *file_.document;
    return target && (target.def == node_ || document.isBelow(target.def, node_) ||
                      document.isBelow(node_, target.def));
  }

  void addComponent(NodeId node, const std::string& type) {
    const LoadedScene& scene = sceneOf(node);
    const auto script = scene.scripts.find(type);
    Actor actor{.type = type,
                .script = script != scene.scripts.end() ? scriptAt(script->second.path()) : nullptr};
    if (actor.script == nullptr && type != kFollowPathType && !hasCppHooks(type)) return;
    const Value fields = world_.definition(node)["components"][type];
    actor.faces = type == kFollowPathType && fields["face"].asBool(true);
    add(std::move(actor), node, fields);
  }

  void addFactory(NodeId node) {
    const NodeRef ref = world_.state().find(node);
    const std::string path = world_.state().stateOf(ref).fields->rare->make["$file"].asString();
    if (!hasExtension(path, ".lua")) return;
    add({.type = std::string(kFactoryType), .script = scriptAt(path)}, node, world_.definition(node)["make"]);
  }

  /// The nodes that a script can get without a reference.
  std::vector<NodeId> nodesSought(const LuaUsage& script, NodeId node, LoadedScene& scene) const {
    std::vector<NodeId> nodes;
    if (script.onOwnNode("children")) nodes = world_.children(node);
    if (script.onOwnNode("parent")) nodes.push_back(world_.parent(node));
    if (!scene.lookedUp.insert(&script).second) return nodes;
    for (const std::string& text : script.strings()) {
      if (script.hasWord("find")) nodes.push_back(world_.find(text, scene.id));
      if (script.hasWord("tagged")) std::ranges::copy(world_.withTag(text), std::back_inserter(nodes));
    }
    return nodes;
  }

  std::optional<Location> randomOf(const Actor& actor, const LoadedScene& scene) {
    const LuaUsage& script = *actor.script;
    if (script.random() || (actor.type != kFactoryType && !script.hasWord("rebuild"))) return script.random();
    for (const auto& [type, declared] : scene.scripts) {
      const LuaUsage* generated = script.hasWord(type) ? scriptAt(declared.path()) : nullptr;
      if (generated != nullptr && generated->random()) return generated->random();
    }
    return std::nullopt;
  }

  void add(Actor actor, NodeId node, const Value& fields) {
    LoadedScene& scene = sceneOf(node);
    std::vector<NodeId> others;
    if (actor.script != nullptr) others = nodesSought(*actor.script, node, scene);
    replaceForms(fields, [&](const Value& form) {
      if (form.isNode()) others.push_back(form.asNode());
      return Value();
    });
    for (const NodeId other : others) {
      if (const Target target = targetOf(other, scene); concernsNode(target)) actor.reached.push_back(target);
    }
    actor.self = targetOf(node, scene);
    const bool picks = actor.script != nullptr && actor.script->pick();
    if (!concernsNode(actor.self) && actor.reached.empty() && !picks) return;
    actor.address = world_.address(node);
    actor.scene = &scene.view.file();
    if (actor.script != nullptr) actor.random = randomOf(actor, scene);
    found_.list_.push_back(std::move(actor));
  }

  Actors& found_;
  ProjectDraft& draft_;
  SourceFile& file_;
  DefId node_;
  const World& game_;
  World world_;
  CellWindow window_{draft_.library()};
  std::set<std::string> types_;
  std::vector<LoadedScene> scenes_;
};

Actors::Actors(ProjectDraft& draft, SourceFile& file, DefId node, const World& game) {
  ActorSearch(*this, draft, file, node, game).run();
}

bool Actors::anyScriptHolds(std::string_view text) const {
  return std::ranges::any_of(scripts_,
                             [&](const auto& script) { return script.second.strings().contains(text); });
}

bool Actors::anyScriptSeeks(std::string_view text) const {
  return std::ranges::any_of(scripts_, [&](const auto& script) {
    return script.second.hasWord("find") && script.second.strings().contains(text);
  });
}

}  // namespace diorama
