#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "edit/clip.hpp"
#include "project/refactor/relocation.hpp"

namespace diorama {
namespace {

class Unpacking {
 public:
  Unpacking(ProjectDraft& draft, const Editing& scene, DefId node)
      : draft_(draft),
        scene_(scene),
        text_(scene.view.document()),
        node_(node),
        source_(*scene.view.templateOf(node)),
        prefab_(draft.view(*source_.file)) {
    keys_ = keysFor(prefab_.document(), prefab_.childrenOf({kFileDef}), text_);
    if (const DefId first = prefab_.document()[kFileDef].firstChild;
        first != kNoDef && standsForSource(first)) {
      merged_ = first;
    }
  }

  Result<> run() {
    warnOfScriptKeys(draft_, [&](const std::string& key) {
      const DefId def = prefab_.document().find(key);
      return keys_.contains(def) && (def == merged_ || keys_.at(def) != key);
    });
    for (DefId child = text_[node_].firstChild; child != kNoDef; child = text_[child].next) {
      if (text_[child].holder >= 0) added_.emplace_back(child, *newAddress(scene_.view.parent({child})));
    }
    return relocate(
               draft_, scene_.view.file(), [&](Target target) { return newAddress(target); }, node_)
        .and_then([&] { return foldedPrefab(); })
        .and_then(
            [&](const std::shared_ptr<SourceFile>& folded) { return replaceInstance(*folded->document); })
        .and_then([&] { return placeAddedNodes(); })
        .and_then([&] { return takeScripts(); });
  }

 private:
  Target inPrefab(Target part) const { return {source_.info[part.part].def, source_.info[part.part].inner}; }

  std::string addressInScene(Target inner) const {
    return addressWithKey(prefab_, inner,
                          inner.def == merged_ ? std::string(text_[node_].key) : keys_.at(inner.def));
  }

  std::optional<std::string> newAddress(Target target) const {
    return target.def == node_ && isPart(target) ? std::optional(addressInScene(inPrefab(target)))
                                                 : std::nullopt;
  }

  /// Whether it is the node that `extract` made for a source, and is still no more than that. The source
  /// then goes back to the instance.
  bool standsForSource(DefId def) const {
    const Document& prefab = prefab_.document();
    const std::string_view key = prefab[def].key;
    const std::string source(sourceName(prefab[def].fields->source));
    const auto onlySource = [&](const Value& fields) {
      return std::ranges::all_of(fields.members(), [&](const Value::Member& field) {
        return field.first == source || field.first == "material" || field.first == "overrides";
      });
    };
    bool plain = key.substr(0, key.find_first_of("0123456789")) == kSourceKey && !source.empty() &&
                 onlySource(prefab.value(def)) && prefab_.childrenOf({def}).empty();
    if (!plain) return false;
    forEachUseInto(draft_, prefab_.file(),
                   [&](const FileView& user, const AddressUse& use, const SeenFrom& seen) {
                     if (seen.target.def != def || isPart(seen.target)) return;
                     const Value own = user.document().value(use.def);
                     plain = plain && use.isOverride && onlySource(*valueAt(own, use.at)) &&
                             user.childrenOf(user.resolve(use.address)).empty();
                   });
    return plain;
  }

  /// A copy of the prefab that speaks from the scene, with the instance's overrides in it.
  Result<std::shared_ptr<SourceFile>> foldedPrefab() {
    const Document& prefab = prefab_.document();
    auto copy = Document::parse(prefab.bytes(), prefab.path()).value();
    const Result<> translated =
        rewriteMentions(*copy, [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
          const Target target = kind == Mention::Ref ? prefab_.resolve(text) : Target{};
          if (kind != Mention::Ref) text = rebased(text, prefab.path(), text_.path());
          if (kind == Mention::Ref)
            text = target ? addressInScene(target) : stillUnresolved(text, prefab, text_);
        });
    auto folded = translated.and_then([&] { return draft_.library().scratch(copy->bytes(), text_.path()); });
    if (!folded) return folded;
    Changeset changes(draft_.changes().workspace());
    Result<> result = foldOverrides({changes, draft_.view(**folded), {}});
    if (result) result = takeKeys(*(*folded)->document, prefab, keys_, text_);
    (void)(*folded)->document->takeUndo();
    return result.map([&] { return *folded; });
  }

  Result<> foldOverrides(const Editing& folded) const {
    const Value own = text_.value(node_);
    std::map<DefId, bool> removed;
    for (const WrittenOverride& over : writtenOverrides(own)) {
      const Target part{node_, resolvePart(source_, over.address)};
      Target target = inPrefab(part);
      target.def = folded.view.document().find(prefab_.document()[target.def].key);
      Value fields = *valueAt(own, over.at);
      if (!isPart(target) && fields.find("removed") != nullptr)
        removed[target.def] = fields["removed"].asBool();
      std::erase_if(fields.editMembers(), [&](const Value::Member& field) {
        return !overrideTakesEffect(scene_.view, part, field.first) ||
               (field.first == "removed" && !isPart(target));
      });
      if (Result<> merged = mergeFields(folded, target, fields); !merged) return merged;
    }
    for (const auto& [def, gone] : removed) {
      if (!gone || !folded.view.document()[def].alive) continue;
      if (Result<> dropped = folded.document().remove(def); !dropped) return dropped;
    }
    return {};
  }

  Result<> replaceInstance(const Document& folded) {
    Document& document = scene_.document();
    const std::vector<DefId> own = scene_.view.childrenOf({node_}, 1);
    Result<> result;
    // The added nodes would go with the overrides, so they wait among the node's own children.
    for (const auto& child : added_) {
      if (result) result = document.move(child.first, {node_});
    }
    if (result) result = document.unset(node_, {"overrides"});
    if (result && merged_ != kNoDef) result = document.unset(node_, {"prefab"});
    for (DefId def = folded[kFileDef].firstChild; result && def != kNoDef; def = folded[def].next) {
      const bool merges = merged_ != kNoDef && folded[def].key == keys_.at(merged_);
      result = merges ? takeSource(folded, def)
                      : copyNode(folded, def, document, {node_, "", own.empty() ? kNoDef : own[0]})
                            .map([](DefId /*copy*/) {});
    }
    // Only now, since a node that is left empty for a moment loses its layout.
    if (result && merged_ == kNoDef) result = document.unset(node_, {"prefab"});
    for (DefId def = folded.nextBelow(kFileDef); def != kNoDef; def = folded.nextBelow(def)) {
      if (folded[def].fields->source != Source::Camera) continue;
      draft_.warn(
          "view-changed",
          "the camera " + quote(folded[def].key) + " belongs to this scene now, and may give it its view",
          document.locate(node_));
    }
    return result;
  }

  Result<> takeSource(const Document& folded, DefId def) {
    Document& document = scene_.document();
    Result<> result = document.unset(node_, {"material"});
    const Value fields = folded.value(def);
    for (const auto& [field, value] : fields.members()) {
      if (result) result = document.set(node_, {field}, value);
    }
    for (DefId child = folded[def].firstChild; result && child != kNoDef; child = folded[child].next) {
      result = copyNode(folded, child, document, {node_, holderOf(folded, child)}).map([](DefId /*copy*/) {});
    }
    return result;
  }

  Result<> placeAddedNodes() {
    Document& document = scene_.document();
    for (const auto& [child, address] : added_) {
      const Target parent = scene_.view.resolve(address);
      if (!parent) {
        draft_.warn("no-effect", quote(document[child].key) + " stood under a removed part, and went with it",
                    document.locate(node_));
      }
      Result<> placed =
          parent ? document.move(child, scene_.view.placeUnder(parent)) : document.remove(child);
      if (!placed) return placed;
    }
    return {};
  }

  Result<> takeScripts() {
    for (const auto& [type, script] : prefab_.document().file().scripts) {
      if (text_.value(kFileDef)["scripts"].find(type) != nullptr) continue;
      Result<> set = scene_.document().set(kFileDef, {"scripts", type},
                                           rebased(script, prefab_.document().path(), text_.path()));
      if (!set) return set;
    }
    return {};
  }

  ProjectDraft& draft_;
  const Editing& scene_;
  const Document& text_;
  DefId node_;
  const Template& source_;
  FileView prefab_;
  /// By the prefab's nodes.
  std::map<DefId, std::string> keys_;
  DefId merged_ = kNoDef;
  /// The nodes that the scene adds under parts, and the new addresses of those parts.
  std::vector<std::pair<DefId, std::string>> added_;
};

Result<> checkUnpackable(const FileView& view, DefId def) {
  const Document& document = view.document();
  const Fields& node = *document[def].fields;
  const std::string key = quote(document[def].key);
  if (node.source != Source::Prefab)
    return fail("bad-edit", key + " is no instance of a prefab", document.locate(def));
  const Template* source = view.templateOf(def);
  if (source == nullptr)
    return fail("bad-edit", "the prefab of " + key + " does not load; mend that first",
                document.locate(def, {"prefab"}));
  for (const WrittenOverride& over : writtenOverrides(document.value(def))) {
    if (resolvePart(*source, over.address) != kNoPart) continue;
    return fail("unresolved-override",
                "this override names no part, and would be lost; mend it or unset it first",
                document.locate(def, over.at));
  }
  return {};
}

}  // namespace

Result<Refactored> unpackInstance(Scene scene, const std::string& address, const RefactorOptions& options) {
  const auto opened = ProjectDraft::open(scene);
  if (!opened) return fail(opened.error());
  ProjectDraft& draft = **opened;
  const Result<Editing> editing = draft.editing(scene.path());
  const Result<DefId> node =
      editing.and_then([&](const Editing& file) { return file.requireOwn(address, "unpacked"); });
  if (!node) return fail(node.error());
  return checkUnpackable(editing->view, *node)
      .and_then([&] { return Unpacking(draft, *editing, *node).run(); })
      .and_then([&] { return draft.finish("Unpack " + address, options); });
}

}  // namespace diorama
