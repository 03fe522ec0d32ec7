#include <algorithm>

#include "assets/guids.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "edit/clip.hpp"
#include "edit/journal.hpp"
#include "edit/unfold.hpp"
#include "project/refactor/relocation.hpp"

namespace diorama {
namespace {

class Extraction {
 public:
  Extraction(ProjectDraft& draft, const Editing& scene, DefId node, const std::string& path)
      : draft_(draft),
        scene_(scene),
        text_(scene.view.document()),
        node_(node),
        key_(text_[node].key),
        prefab_(emptySceneLike(text_, path)),
        source_(sourceName(text_[node].fields->source)) {
    if (source_.empty()) return;
    sourceKey_ = freeKey(kSourceKey, [&](const std::string& key) {
      const auto inside = [&](DefId def) { return def != kNoDef && text_.isBelow(def, node_); };
      return inside(text_.find(key)) || inside(text_.findFormer(key));
    });
  }

  Result<> run() {
    warnOfScripts(
        draft_, [&](const std::string& /*script*/, const std::string& text) { return mayLeadInside(text); });
    return fillPrefab()
        .and_then([&] { return moveOuterOverrides(); })
        .and_then([&] {
          return relocate(
              draft_, scene_.view.file(), [&](Target target) { return newAddress(target); }, node_);
        })
        .and_then([&] { return makeInstance(); })
        .map([&] { draft_.write(prefab_->path(), prefab_->bytes()); });
  }

 private:
  /// Whether, as an address, it would name one of the node's descendants or parts.
  bool mayLeadInside(const std::string& text) const {
    const bool hasParts = text_[node_].fields->instance != nullptr;
    if (hasParts && ("/" + text).find("/" + key_ + "/") != std::string::npos) return true;
    return std::ranges::any_of(split(text, '/'), [&](const std::string& key) {
      const DefId def = key.empty() ? kNoDef : text_.find(key);
      return def != kNoDef && text_.isBelow(def, node_);
    });
  }

  bool goesWithSource(const std::string& field) const {
    return !source_.empty() && (field == source_ || field == "material" || field == "overrides");
  }

  std::optional<std::string> addressInPrefab(Target target) const {
    if (target.def == node_ && isPart(target)) return addressWithKey(scene_.view, target, sourceKey_);
    return text_.isBelow(target.def, node_) ? std::optional(scene_.view.address(target)) : std::nullopt;
  }

  std::optional<std::string> newAddress(Target target) const {
    const std::optional<std::string> inner = addressInPrefab(target);
    return inner ? std::optional(key_ + "/" + *inner) : std::nullopt;
  }

  Result<> copyNodes() {
    Result<DefId> holder = kNoDef;
    if (!source_.empty()) {
      Value fields = text_.value(node_);
      std::erase_if(fields.editMembers(),
                    [&](const Value::Member& field) { return !goesWithSource(field.first); });
      holder = prefab_->insert({}, sourceKey_, fields);
    }
    Result<DefId> copied = holder;
    for (DefId child = text_[node_].firstChild; copied && child != kNoDef; child = text_[child].next) {
      const bool added = text_[child].holder >= 0;
      if (added && !text_[node_].fields->instance) {
        return fail("no-effect", R"(the "overrides" of this node add nodes to no part; move those out first)",
                    text_.locate(child));
      }
      copied = copyNode(text_, child, *prefab_, added ? Place{*holder, holderOf(text_, child)} : Place{});
    }
    return copied.map([](DefId /*last*/) {});
  }

  /// The prefab holds null for a reference that leaves it, and the instance overrides that.
  void overrideReference(DefId original, std::span<const std::string> at) {
    std::string address(text_[original].key);
    for (; at.front() == "overrides"; at = at.subspan(2)) address += "/" + at[1];
    const Target holder = scene_.view.resolve(address);
    if (!holder) return;
    const Value fields = isPart(holder) ? foldedFields(scene_.view, holder) : text_.value(original);
    // An override replaces an array whole.
    FieldPath path;
    const Value* value = &fields;
    for (; value != nullptr && isMergeable(*value) && path.size() + 1 < at.size();
         value = valueAt(fields, path)) {
      path.push_back(at[path.size()]);
    }
    if (value == nullptr) return;
    Value over = nestedIn(path, *value);
    visitMentions(over, [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
      const Target target = kind == Mention::Ref ? scene_.view.resolve(text) : Target{};
      if (target) text = newAddress(target).value_or(scene_.view.address(target));
    });
    mergeValue(overrides_,
               nestedIn(FieldPath{addressInPrefab(holder).value_or(sourceKey_)}, std::move(over)));
  }

  Result<> fillPrefab() {
    Result<> result = copyNodes();
    for (DefId def = prefab_->nextBelow(kFileDef); result && def != kNoDef; def = prefab_->nextBelow(def)) {
      const std::string_view key = (*prefab_)[def].key;
      for (const AddressUse& use : referencesOf(*prefab_, def)) {
        const Target target = scene_.view.resolve(use.address);
        const std::optional<std::string> inside = target ? addressInPrefab(target) : std::nullopt;
        if (!result) break;
        if (inside || !target) {
          result = prefab_->set(def, use.at, inside ? *inside : unresolvedInPrefab(use.address));
          continue;
        }
        overrideReference(key == sourceKey_ ? node_ : text_.find(key), use.at);
        result = prefab_->set(def, {use.at.begin(), use.at.end() - 1}, nullptr);
      }
      if ((*prefab_)[def].fields->source == Source::Camera) {
        draft_.warn(
            "no-effect",
            "the camera " + quote(key) + " is in a prefab now, so it no longer gives this scene its view",
            text_.locate(node_));
      }
    }
    return result.and_then([&] { return rewriteMentions(*prefab_, rebasing(text_.path(), prefab_->path())); })
        .and_then([&] { return addNeededScripts(scene_.view, *prefab_); });
  }

  std::string unresolvedInPrefab(const std::string& address) const {
    const bool stillInside = text_.find(address.substr(0, address.find('/'))) != kNoDef;
    return stillInside ? address : stillUnresolved(address, text_, *prefab_);
  }

  /// What other files override of the node's source and material now belongs to the source's own node.
  Result<> moveOuterOverrides() {
    std::vector<std::tuple<SourceFile*, AddressUse, std::string>> found;
    forEachUseInto(
        draft_, scene_.view.file(), [&](const FileView& user, const AddressUse& use, const SeenFrom& seen) {
          if (!use.isOverride || seen.target.def != node_ || isPart(seen.target)) return;
          found.emplace_back(&user.file(), use,
                             seen.prefix.substr(seen.prefix.find('/') + 1) + key_ + "/" + sourceKey_);
        });
    for (const auto& [file, use, address] : found) {
      const Value own = file->document->value(use.def);
      for (const auto& [field, value] : valueAt(own, use.at)->members()) {
        if (field == "overrides" || !goesWithSource(field)) continue;
        Document& document = draft_.changes().change(*file);
        outer_.push_back({file, use.def, address, Value::Object{{field, value}}});
        if (Result<> dropped = document.unset(use.def, joined(use.at, {&field, 1})); !dropped) return dropped;
      }
    }
    return {};
  }

  Result<> makeInstance() {
    Document& document = scene_.document();
    Result<> result;
    for (const OuterOverride& over : outer_) {
      if (result)
        result = mergeInto(*over.file->document, over.def, {"overrides", over.address}, over.fields);
    }
    for (const std::string& field : {std::string("overrides"), std::string("material"), source_}) {
      if (result && goesWithSource(field)) result = document.unset(node_, {field});
    }
    if (result) result = document.set(node_, {"prefab"}, pathFrom(text_.path(), prefab_->path()));
    // Only now, since a node that is left empty for a moment loses its layout.
    while (result && document[node_].firstChild != kNoDef)
      result = document.remove(document[node_].firstChild);
    if (result && overrides_.size() > 0) result = document.set(node_, {"overrides"}, overrides_);
    return result;
  }

  struct OuterOverride {
    SourceFile* file;
    DefId def;
    std::string address;
    Value fields;
  };

  ProjectDraft& draft_;
  const Editing& scene_;
  const Document& text_;
  DefId node_;
  std::string key_;
  std::unique_ptr<Document> prefab_;
  /// The node's source field, and the key of the prefab's node for it; "" for a group.
  std::string source_;
  std::string sourceKey_;
  Value overrides_ = Value::Object{};
  std::vector<OuterOverride> outer_;
};

}  // namespace

Result<Refactored> extractPrefab(Scene scene, const std::string& address, const std::string& prefab,
                                 const RefactorOptions& options) {
  const auto opened = ProjectDraft::open(scene);
  if (!opened) return fail(opened.error());
  ProjectDraft& draft = **opened;
  const Result<Editing> editing = draft.editing(scene.path());
  const Result<DefId> node =
      editing.and_then([&](const Editing& file) { return file.requireOwn(address, "extracted"); });
  if (!node) return fail(node.error());
  const std::string path = normalPath(prefab);
  if (isOnDisk(path) || draft.files().read(path)) {
    return fail("file-exists", "there is a file here already; remove it, or choose another name", {path});
  }
  if (isModelName(path) || hasExtension(path, ".pack")) {
    return fail("bad-value", "a prefab is a scene; name it NAME.scene.json", {path});
  }
  if (const SourceFile* awaited = draft.library().find(path); awaited != nullptr && !awaited->users.empty()) {
    return fail("file-exists",
                "a scene of the project names this file already, and would change; choose another name",
                {path});
  }
  return Extraction(draft, *editing, *node, path).run().and_then([&] {
    return draft.finish("Extract " + address + " to " + std::string(fileNameOf(path)), options);
  });
}

}  // namespace diorama
