#include "edit/edits/clipboard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <diorama/world.hpp>
#include <list>
#include <set>
#include <unordered_set>

#include "compose/composed_node.hpp"
#include "compose/overrides/override_index.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/splice/layout.hpp"
#include "document/storage/document_text.hpp"
#include "edit/definitions.hpp"
#include "edit/edits/computed_text.hpp"
#include "edit/edits/format_versions.hpp"
#include "edit/edits/override_folding.hpp"
#include "edit/edits/unfold.hpp"

namespace diorama {
namespace {

class Clipper {
 public:
  Clipper(const FileView& view, const ComponentRegistry& types, bool standsAlone, Clipping& clip)
      : view_(view),
        types_(types),
        standsAlone_(standsAlone),
        clip_(clip),
        routes_(view.library().standard(view.file()).routes),
        moves_(movesOf(view)) {}

  Result<> run(std::span<const Target> roots) {
    for (const Target root : roots) {
      if (Result<> planned = plan(root); !planned) return planned;
    }
    if (Result<> fits = planGuests().and_then([&] { return fitVersion(); }); !fits) return fits;
    if (!unfolded_.empty()) noteDanglingKeys();
    auto unfolded = unfolded_.begin();
    for (const Target top : tops_) {
      const Result<DefId> def =
          isPart(top) ? insert(*unfolded++) : copyNode(view_.document(), top.def, *clip_.document, {});
      if (!def) return fail(def.error());
      if (clip_.roots.size() < roots.size()) clip_.roots.push_back(*def);
    }
    return foldChoices()
        .and_then([&] { return placeMovedNodes(); })
        .and_then([&] { return carryParameters(); })
        .and_then([&] { return followRefs(); })
        .and_then([&] { return addNeededScripts(view_, *clip_.document); });
  }

 private:
  struct UnfoldedRoot {
    DefId instance;
    Unfolding parts;
    /// The nodes that the file adds under those parts.
    std::vector<std::pair<DefId, UnfoldedPlace>> added;
    /// The clip's node for each of `parts.nodes()`.
    std::vector<DefId> defs;
  };

  void willCopy(DefId root) {
    for (DefId id = root; id != kNoDef; id = view_.document().nextBelow(id, root)) copied_.insert(id);
  }

  bool holds(Target target) const {
    return copied_.contains(target.def) || std::ranges::any_of(unfolded_, [&](const UnfoldedRoot& root) {
             return root.instance == target.def && root.parts.placeOf(target.part);
           });
  }

  Result<> plan(Target root) {
    const Document& source = view_.document();
    if (Result<> apart = checkNotRoot(view_, root); !apart) return apart;
    tops_.push_back(root);
    if (!isPart(root)) {
      willCopy(root.def);
      return {};
    }
    UnfoldedRoot& unfolded =
        unfolded_.emplace_back(UnfoldedRoot{root.def, Unfolding(view_, root, moves_, types_), {}, {}});
    for (const UnfoldedNode& node : unfolded.parts.nodes()) {
      const PartInfo& info = view_.templateOf(root.def)->info[node.index];
      if (info.modelNode == nullptr) continue;
      return fail(
          "bad-edit",
          fmt::format("{} is a part of a model and cannot stand alone; take {} and remove its other parts",
                      quote(view_.address({root.def, node.index})),
                      quote(view_.address({root.def, info.owner}))),
          view_.locate(root));
    }
    for (DefId child = source[root.def].firstChild; child != kNoDef; child = source[child].next) {
      const Target parent = view_.parent({child});
      const auto place = parent && isPart(parent) ? unfolded.parts.placeOf(parent.part) : std::nullopt;
      if (!place || copied_.contains(child)) continue;
      unfolded.added.emplace_back(child, *place);
      willCopy(child);
    }
    return {};
  }

  /// Takes along what a choice adds, or a `parent` moves, under the nodes that are taken.
  Result<> planGuests() {
    for (const DefId def : routes_->additions) {
      if (const Target parent = view_.parent({def})) moves_.try_emplace(keyOf({def}), parent);
    }
    for (std::size_t known = 0; std::exchange(known, tops_.size()) < tops_.size();) {
      for (const auto& [moved, parent] : moves_) {
        const Target guest{moved.first, moved.second};
        if (!holds(parent) || holds(guest) || isRemoved(guest)) continue;
        if (Result<> planned = plan(guest); !planned) return planned;
      }
    }
    return {};
  }

  /// A part goes with its instance, wherever it has been moved.
  bool isRemoved(Target target) const {
    if (isPart(target) && (instanceOf(view_, target.def)[target.part].state.on & Fields::kRemoved) != 0)
      return true;
    if ((composed(target.def).fields->on & Fields::kRemoved) != 0) return true;
    if (!isPart(target)) return false;
    for (Target at{target.def};;) {
      const auto moved = moves_.find(keyOf(at));
      at = moved != moves_.end() ? moved->second : view_.parent(at);
      if (!at || at.def == kFileDef) return false;
      if (isPart(at) ? isRemoved(at) : (composed(at.def).fields->on & Fields::kRemoved) != 0) return true;
    }
  }

  ComposedNode composed(DefId def) const {
    return composeNode(view_.library(), siteOf(view_.library().standard(view_.file()), def, Cells::OnDemand));
  }

  /// The chosen variants do not reach the copies, which therefore take what those say.
  Result<> foldChoices() {
    OverrideFolding folding(view_.file(), *clip_.document);
    Result<> result;
    for (const auto& [def, routed] : routes_->byNode) {
      if (!copied_.contains(def)) continue;
      const ComposedNode node = composed(def);
      const std::optional<Instance> parts =
          node.source ? std::optional(instanceOf(view_, def)) : std::nullopt;
      std::set<PartIndex> reached;
      for (const RoutedOverride& over : routed) {
        const PartIndex part = over.address.empty() ? kInstanceItself
                               : node.source        ? resolvePart(*node.source, over.address)
                                                    : kNoPart;
        if (!result || part == kNoPart) continue;
        Value fields = valueOfLayer(over.layer);
        const bool isNode = part == kInstanceItself;
        dropFieldsWithoutEffect(fields, isNode ? *node.fields : *(*parts)[part].state.fields,
                                !isNode && node.source->info[part].modelNode != nullptr, kFormatVersion);
        if (isNode) fields.erase("removed");
        if (isNode) fields.erase("parent");
        result = folding.lay({def, node.source.get(), part}, fields);
        reached.insert(part);
      }
      for (const PartIndex part : reached) {
        const Fields& wanted = part == kInstanceItself ? *node.fields : *(*parts)[part].state.fields;
        if (result) result = folding.hideLost({def, node.source.get(), part}, wanted, types_);
      }
      if ((node.fields->on & Fields::kRemoved) != 0) leaving_.push_back(def);
    }
    return result.and_then([&] { return folding.finish(); });
  }

  /// Where the clip has a node or a part: below this node, with the address of the part as the holder.
  std::optional<Place> placeInClip(Target target) const {
    if (copied_.contains(target.def)) {
      return Place{clip_.document->find(view_.document()[target.def].key),
                   isPart(target) ? view_.overrideFor(target) : ""};
    }
    for (const UnfoldedRoot& root : unfolded_) {
      const auto place = root.instance == target.def ? root.parts.placeOf(target.part) : std::nullopt;
      if (place) return Place{root.defs[place->node], place->part};
    }
    return std::nullopt;
  }

  /// Puts the nodes where the file's choices and `parent` overrides have them. Parts keep those overrides.
  Result<> placeMovedNodes() {
    Document& clip = *clip_.document;
    const auto isRoot = [&](DefId def) { return std::ranges::count(clip_.roots, def) > 0; };
    std::vector<DefId> gone;
    gone.reserve(leaving_.size());
    for (const DefId def : leaving_) gone.push_back(placeInClip({def})->parent);
    std::vector<std::pair<DefId, Place>> moving;
    for (const auto& [moved, parent] : moves_) {
      const std::optional<Place> own = placeInClip({moved.first, moved.second});
      if (!own || !own->holder.empty() || isRoot(own->parent)) continue;
      const std::optional<Place> place = placeInClip(parent);
      if (place) moving.emplace_back(own->parent, *place);
      if (!place) gone.push_back(own->parent);
    }
    Result<> result;
    // A node may go under one that is below it at first.
    for (const auto& move : moving) {
      if (result) result = clip.move(move.first, {});
    }
    for (const auto& [def, place] : moving) {
      if (result) result = clip.move(def, place);
    }
    for (const DefId def : gone) {
      if (result && clip[def].alive && !isRoot(def)) result = clip.remove(def);
    }
    return result;
  }

  /// Declares the parameters that the clip names, with their present values as defaults. If it stands alone,
  /// a reference or a path takes its value, so that it can follow as any other does.
  Result<> carryParameters() {
    Document& clip = *clip_.document;
    const Signature& signature = *view_.library().standard(view_.file()).arguments->signature;
    if (signature.parameters.empty()) return {};
    const ArgumentText arguments(view_);
    const ComputedRewrite settle = [&](const ComputedPlace& place) -> Result<Value> {
      bool mentions = false;
      const Result<Value> value = arguments.valueOf(
          place, [&](Mention /*kind*/, const FieldPath& /*at*/, std::string& /*text*/) { mentions = true; });
      if (value)
        walkForms(*value, nullptr, [&](const Value& form) { mentions = mentions || form.find("$ref"); });
      return value && mentions ? *value : place.value;
    };
    Result<> result;
    for (const DefId def : standsAlone_ ? clip.nodesWith(Traits::kRare) : std::vector<DefId>{}) {
      if (result)
        result = rewriteFields(clip, def, [&](Value& fields) { return rewriteComputed(fields, settle); });
    }
    Value params;
    for (const std::size_t index : parametersUsedIn(clip, signature)) {
      const PrefabParameter& parameter = signature.parameters[index];
      params.set(parameter.field.name, declarationWithDefault(parameter, arguments.value(index)));
    }
    return result && !params.isNull() ? clip.set(kFileDef, {"params"}, params) : result;
  }

  /// Whether an unfolded node needs more than the first version of the format, for what a newer file gives
  /// it.
  bool unfoldsNewerFields(const UnfoldedRoot& root) const {
    const Template& source = *view_.templateOf(root.instance);
    return std::ranges::any_of(root.parts.nodes(), [&](const UnfoldedNode& node) {
      const Template* inner = templateOfPart(source, node.index);
      return (!root.parts.otherVersions().empty() || (inner != nullptr && inner->root)) &&
             versionNeededBy(node.fields, nodeFieldTable()) > 1;
    });
  }

  /// Raises the clip's version if the text of a newer prefab needs that, and refuses if a field that is
  /// unknown in an older file would gain a meaning in the clip.
  Result<> fitVersion() {
    const Document& own = view_.document();
    const auto changeOf = [&](const Document& from) {
      return versionChange(from, *clip_.document, view_.library().assets().moves());
    };
    const auto checkLayer = [&](const Layer& layer) {
      FieldPath holder;
      Value fields = valueOfLayer(layer, &holder);
      const Document& from = *layer.file->document;
      if (from.file().version > clip_.document->file().version) {
        // The unfolded nodes show the rest, but not what their material files hold.
        (void)rewriteComputed(fields, [](const ComputedPlace& /*place*/) { return Value(); });
        std::erase_if(fields.editMembers(),
                      [](const Value::Member& field) { return !isMaterialField(field.first); });
      }
      return changeOf(from).check(fields, layer.def, holder);
    };
    std::vector<Layer> otherVersions;
    bool needsNewer = false;
    for (const UnfoldedRoot& root : unfolded_) {
      std::ranges::copy(root.parts.otherVersions(), std::back_inserter(otherVersions));
      needsNewer = needsNewer || (own.file().version < kFormatVersion && unfoldsNewerFields(root));
    }
    for (const Layer& layer : otherVersions)
      needsNewer =
          needsNewer || (layer.file->document->file().version > own.file().version && !checkLayer(layer));
    if (needsNewer) clip_.document = emptySceneLike(own, own.path(), kFormatVersion);
    for (const Layer& layer : otherVersions) {
      if (Result<> same = checkLayer(layer); !same) return same;
    }
    if (clip_.document->file().version == own.file().version) return {};
    std::set<DefId> ownNodes(copied_.begin(), copied_.end());
    for (const UnfoldedRoot& root : unfolded_) ownNodes.insert(root.instance);
    for (const DefId def : ownNodes) {
      if (Result<> same = changeOf(own).check(own.value(def), def); !same) return same;
    }
    return {};
  }

  /// A part must not become a node with a key that a dangling reference in the clip starts with.
  void noteDanglingKeys() {
    const auto note = [&](Value fields) {
      visitMentions(fields, [&](Mention kind, const FieldPath& /*at*/, const std::string& text) {
        if (kind == Mention::Ref && !view_.resolve(text)) dangling_.insert(text.substr(0, text.find('/')));
      });
    };
    for (const UnfoldedRoot& root : unfolded_) {
      for (const UnfoldedNode& node : root.parts.nodes()) note(node.fields);
    }
    for (const DefId def : copied_) {
      if (mayHoldRefs(*view_.document()[def].fields)) note(view_.document().value(def));
    }
  }

  bool taken(const std::string& key) const {
    const DefId inSource = view_.document().find(key);
    // A reference that leaves the clip may start with a key of the file's base.
    const bool inBase = !standsAlone_ && view_.document().hasBase() && view_.resolve(key);
    return clip_.document->find(key) != kNoDef || dangling_.contains(key) || inBase ||
           (inSource != kNoDef && (!standsAlone_ || copied_.contains(inSource)));
  }

  Result<DefId> insert(UnfoldedRoot& root) {
    const auto placeFor = [&](const UnfoldedPlace& place) {
      return Place{root.defs[place.node], place.part};
    };
    const std::vector<UnfoldedNode>& nodes = root.parts.nodes();
    const auto parentCameFirst = [&](std::size_t i) { return nodes[i].parent && nodes[i].parent->node < i; };
    for (const UnfoldedNode& node : nodes) {
      const std::string key = freeKey(node.key, [this](const std::string& wanted) { return taken(wanted); });
      const Result<DefId> def = clip_.document->insert(
          parentCameFirst(root.defs.size()) ? placeFor(*node.parent) : Place{}, key, node.fields);
      if (!def) return def;
      root.defs.push_back(*def);
    }
    for (std::size_t i = 1; i < nodes.size(); ++i) {
      if (parentCameFirst(i)) continue;
      if (Result<> moved = clip_.document->move(root.defs[i], placeFor(*nodes[i].parent)); !moved)
        return fail(moved.error());
    }
    for (const auto& [child, place] : root.added) {
      if (Result<DefId> def = copyNode(view_.document(), child, *clip_.document, placeFor(place)); !def)
        return def;
    }
    return root.defs.front();
  }

  std::optional<std::string> addressInClip(Target target) const {
    const auto isInClip = [&](DefId def) {
      return clip_.document->find(view_.document()[def].key) != kNoDef;
    };
    if (copied_.contains(target.def) && isInClip(target.def)) return view_.address(target);
    for (const UnfoldedRoot& root : unfolded_) {
      const auto place =
          root.instance == target.def && isPart(target) ? root.parts.placeOf(target.part) : std::nullopt;
      if (!place || !(*clip_.document)[root.defs[place->node]].alive) continue;
      const std::string key((*clip_.document)[root.defs[place->node]].key);
      return place->part.empty() ? key : key + "/" + place->part;
    }
    return std::nullopt;
  }

  Result<> followRefs() {
    Document& clip = *clip_.document;
    for (DefId def = clip.nextBelow(kFileDef); def != kNoDef; def = clip.nextBelow(def)) {
      if (!mayHoldRefs(*clip[def].fields)) continue;
      Result<> rewritten =
          rewriteMentions(clip, def, [&](Mention kind, const FieldPath& at, std::string& text) {
            const Target target = kind == Mention::Ref ? view_.resolve(text) : Target{};
            if (!target) return;
            if (const std::optional<std::string> inside = addressInClip(target)) {
              text = *inside;
              return;
            }
            // A helping segment before it might name a node of the clip, whose key may change.
            if (clip.find(text.substr(0, text.find('/'))) != kNoDef) text = view_.address(target);
            clip_.outside.push_back({def, at, target});
          });
      if (!rewritten) return rewritten;
    }
    return {};
  }

  const FileView& view_;
  const ComponentRegistry& types_;
  bool standsAlone_;
  Clipping& clip_;
  std::shared_ptr<const Routes> routes_;
  /// It also has the parent of each node that a chosen variant adds.
  FileMoves moves_;
  /// The roots, and then the nodes and parts that come from elsewhere in the file to stand below those.
  std::vector<Target> tops_;
  std::unordered_set<DefId> copied_;
  /// Those of the copied nodes that a chosen variant removes.
  std::vector<DefId> leaving_;
  std::set<std::string> dangling_;
  std::list<UnfoldedRoot> unfolded_;
};

}  // namespace

std::set<std::string> componentTypesIn(const Document& document) {
  std::set<std::string> types;
  const auto note = [&](const Fields& fields) {
    if (!fields.rare) return;
    for (const auto& component : fields.rare->components.members()) types.insert(component.first);
  };
  for (const Override& over : document.file().choiceOverrides) note(*over.fields);
  for (const DefId def : document.nodesWith(Traits::kRare)) {
    note(*document[def].fields);
    if (!document[def].fields->instance) continue;
    for (const Override& over : document[def].fields->instance->overrides) note(*over.fields);
  }
  return types;
}

std::string DeclaredScript::path() const { return pathBeside(file, written); }

std::string DeclaredScript::writtenIn(const std::string& other) const {
  return rebased(written, file, other);
}

ScriptsByType scriptsInForce(const FileView& view) {
  // The outermost file that names a type decides it.
  ScriptsByType scripts;
  const std::array root{&view.file()};
  for (const SourceFile* file : view.library().reachable(root)) {
    if (!file->document) continue;
    for (const auto& [type, script] : file->document->file().scripts)
      scripts.try_emplace(type, DeclaredScript{file->document->path(), script});
  }
  return scripts;
}

Result<> addNeededScripts(const FileView& view, Document& to) {
  const std::set<std::string> types = componentTypesIn(to);
  if (types.empty()) return {};
  Value scripts = Value::Object{};
  for (const auto& [type, script] : scriptsInForce(view)) {
    if (types.contains(type)) scripts.set(type, script.writtenIn(to.path()));
  }
  return scripts.size() > 0 ? to.set(kFileDef, {"scripts"}, scripts) : Result<>{};
}

Result<DefId> copyNode(const Document& from, DefId def, Document& to, const Place& place) {
  return to.insertText(place, from[def].key, from.remarkedText(def));
}

std::unique_ptr<Document> emptySceneLike(const Document& model, const std::string& path, int leastVersion) {
  const std::string text = emptyScene(std::max(model.file().version, leastVersion));
  return Document::parse(laidOutAnew(text, "", model.state().textStyle.style), path).value();
}

Result<> checkNotRoot(const FileView& view, Target target) {
  if (isPart(target) || (target.def != kFileDef && target.def != view.document().root())) return {};
  return fail("bad-edit",
              "the root stands for the whole file, and cannot be copied; take the nodes below it, or add an "
              "instance of this file to another",
              view.locate(target));
}

Result<Clipping> makeClip(const FileView& view, std::span<const Target> roots, const ComponentRegistry& types,
                          bool standsAlone) {
  Clipping clip{emptySceneLike(view.document(), view.document().path()), {}, {}};
  if (Result<> made = Clipper(view, types, standsAlone, clip).run(roots); !made) return fail(made.error());
  return clip;
}

std::vector<NodeId> outermost(const World& world, std::span<const NodeId> nodes) {
  std::vector<NodeId> sorted(nodes.begin(), nodes.end());
  std::erase_if(sorted, [&](NodeId node) { return !world.alive(node); });
  std::ranges::sort(sorted, [&](NodeId a, NodeId b) { return world.precedes(a, b); });
  std::vector<NodeId> kept;
  for (const NodeId node : sorted) {
    if (kept.empty() || !world.contains(kept.back(), node)) kept.push_back(node);
  }
  return kept;
}

}  // namespace diorama
