#include "edit/edits/clipboard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <diorama/world.hpp>
#include <list>
#include <set>
#include <unordered_set>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/splice/layout.hpp"
#include "document/storage/document_text.hpp"
#include "edit/definitions.hpp"
#include "edit/edits/format_versions.hpp"
#include "edit/edits/unfold.hpp"

namespace diorama {
namespace {

class Clipper {
 public:
  Clipper(const FileView& view, const ComponentRegistry& types, bool standsAlone, Clipping& clip)
      : view_(view), types_(types), standsAlone_(standsAlone), clip_(clip) {}

  Result<> run(std::span<const Target> roots) {
    for (const Target root : roots) {
      if (Result<> planned = plan(root); !planned) return planned;
    }
    if (Result<> fits = fitVersion(); !fits) return fits;
    if (!unfolded_.empty()) noteDanglingKeys();
    auto unfolded = unfolded_.begin();
    for (const Target root : roots) {
      const Result<DefId> def =
          isPart(root) ? insert(*unfolded++) : copyNode(view_.document(), root.def, *clip_.document, {});
      if (!def) return fail(def.error());
      clip_.roots.push_back(*def);
    }
    return followRefs().and_then([&] { return addNeededScripts(view_, *clip_.document); });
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

  Result<> plan(Target root) {
    if (!isPart(root)) {
      willCopy(root.def);
      return {};
    }
    if (view_.definitionSite(root).def == kNoDef) {
      const Target model{root.def, view_.templateOf(root.def)->info[root.part].owner};
      return fail(
          "bad-edit",
          fmt::format("{} is a part of a model and cannot stand alone; take {} and remove its other parts",
                      quote(view_.address(root)), quote(view_.address(model))),
          view_.locate(root));
    }
    UnfoldedRoot& unfolded =
        unfolded_.emplace_back(UnfoldedRoot{root.def, Unfolding(view_, root, types_), {}, {}});
    noteLayersOfOtherVersions(root);
    const Document& source = view_.document();
    for (DefId child = source[root.def].firstChild; child != kNoDef; child = source[child].next) {
      const Target parent = view_.parent({child});
      const auto place = parent && isPart(parent) ? unfolded.parts.placeOf(parent.part) : std::nullopt;
      if (!place) continue;
      unfolded.added.emplace_back(child, *place);
      willCopy(child);
    }
    return {};
  }

  void noteLayersOfOtherVersions(Target root) {
    const Template& source = *view_.templateOf(root.def);
    // The prefabs that hold the part are unfolded; those inside it stay prefabs.
    std::set<const SourceFile*> files;
    for (PartIndex at = root.part; at != kInstanceItself; at = source.info[at].owner) {
      const SourceFile* file = definitionSiteOf(source, at).file;
      if (file->document->file().version != view_.document().file().version) files.insert(file);
    }
    for (PartIndex index = root.part; !files.empty() && index < source.info[root.part].end; ++index) {
      for (const Layer& layer : layersOf(source, index)) {
        if (files.contains(layer.file)) otherVersions_.push_back(layer);
      }
    }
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
      const Value fields = valueOfLayer(layer, &holder);
      return changeOf(*layer.file->document).check(fields, layer.def, holder);
    };
    for (const Layer& layer : otherVersions_) {
      const int version = layer.file->document->file().version;
      if (version > clip_.document->file().version && !checkLayer(layer))
        clip_.document = emptySceneLike(own, own.path(), version);
    }
    for (const Layer& layer : otherVersions_) {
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
    return clip_.document->find(key) != kNoDef || dangling_.contains(key) ||
           (inSource != kNoDef && (!standsAlone_ || copied_.contains(inSource)));
  }

  Result<DefId> insert(UnfoldedRoot& root) {
    const auto placeFor = [&](const UnfoldedPlace& place) {
      return Place{root.defs[place.node], place.part};
    };
    for (const UnfoldedNode& node : root.parts.nodes()) {
      const std::string key = freeKey(node.key, [this](const std::string& wanted) { return taken(wanted); });
      const Result<DefId> def =
          clip_.document->insert(node.parent ? placeFor(*node.parent) : Place{}, key, node.fields);
      if (!def) return def;
      root.defs.push_back(*def);
    }
    for (const auto& [child, place] : root.added) {
      if (Result<DefId> def = copyNode(view_.document(), child, *clip_.document, placeFor(place)); !def)
        return def;
    }
    return root.defs.front();
  }

  std::optional<std::string> addressInClip(Target target) const {
    if (copied_.contains(target.def)) return view_.address(target);
    for (const UnfoldedRoot& root : unfolded_) {
      const auto place =
          root.instance == target.def && isPart(target) ? root.parts.placeOf(target.part) : std::nullopt;
      if (!place) continue;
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
  std::unordered_set<DefId> copied_;
  std::set<std::string> dangling_;
  std::list<UnfoldedRoot> unfolded_;
  /// The layers of the unfolded parts that come from prefabs of another format version.
  std::vector<Layer> otherVersions_;
};

}  // namespace

std::set<std::string> componentTypesIn(const Document& document) {
  std::set<std::string> types;
  const auto note = [&](const Fields& fields) {
    if (!fields.rare) return;
    for (const auto& component : fields.rare->components.members()) types.insert(component.first);
  };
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
