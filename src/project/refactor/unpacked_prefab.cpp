#include "project/refactor/unpacked_prefab.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "compose/composed_node.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "edit/edits/computed_text.hpp"
#include "edit/edits/override_folding.hpp"
#include "project/refactor/computed_warnings.hpp"
#include "project/refactor/play_check.hpp"
#include "project/refactor/relocation.hpp"

namespace diorama {
namespace {

bool changesAnything(const VariantChoice& choice) { return choice.begin != choice.end; }

/// Whether the file has a variant set of this parameter with a choice for which `test` is true.
template <class Test>
bool hasChoice(const Document& document, const Signature& signature, std::size_t index, const Test& test) {
  return std::ranges::any_of(document.file().variants, [&](const VariantSet& set) {
    return signature.indexOf(set.name) == index && std::ranges::any_of(set.choices, test);
  });
}

class PrefabUnpacking {
 public:
  PrefabUnpacking(ProjectDraft& draft, const UnpackedInstance& instance, const World& game)
      : draft_(draft),
        instance_(instance),
        game_(game),
        text_(instance.scene.document()),
        own_(text_.value(instance.node)),
        source_(*instance.scene.templateOf(instance.node)),
        prefab_(*source_.file->document),
        root_(rootNodeOf(prefab_)),
        base_(source_.entries[root_].source.get()),
        signature_(*source_.arguments->signature),
        arguments_(instance.scene, signature_, text_.file().version > 1 ? own_["args"] : Value(),
                   instance.toScene),
        wanted_(partsAsWritten(instance.scene, instance.node)) {}

  Result<std::unique_ptr<Document>> run() {
    return checkArgumentsAreKnown()
        .and_then([&] { return makeCopy(); })
        .and_then([&] { return keepChosenNodes(); })
        .and_then([&] { return translateNodes(); })
        .and_then([&] { return foldOverrides(); })
        .and_then([&] { return giveBaseItsArguments(); })
        .and_then([&] { return removeNodes(); })
        .map([&] { return std::move(copy_); });
  }

 private:
  DefId twinOf(DefId def) const { return def == root_ ? copy_->root() : copy_->find(prefab_[def].key); }

  FoldingPlace placeOf(PartIndex index) const {
    if (index == kInstanceItself) return {root_, base_};
    const PartInfo& info = source_.info[index];
    return {info.def, source_.entries[info.def].source.get(), info.inner};
  }

  /// What the prefab's own text makes of a parameter is settled here, so nothing may vary it afterwards.
  Result<> checkArgumentsAreKnown() const {
    std::set<std::size_t> settled = parametersUsedIn(prefab_, signature_);
    for (std::size_t index = 0; index < signature_.parameters.size(); ++index) {
      const std::string& name = signature_.parameters[index].field.name;
      if (base_ != nullptr && !base_->arguments->find(name) && isUsedByBases(index)) {
        return refuse(
            fmt::format("a base of {} uses its parameter {}, which only the variant declares; declare "
                        "it in the base first",
                        fileNameOf(prefab_.path()), quote(name)));
      }
      if (!hasChoice(prefab_, signature_, index, changesAnything)) continue;
      settled.insert(index);
      if (const Result<Value> choice = arguments_.written(index); choice && !holdsComputed(*choice)) continue;
      return refuse(
          fmt::format("the choice of {} follows this scene's parameters, but unpacking keeps one "
                      "choice; set args.{} to that one first",
                      quote(name), name));
    }
    for (const OuterRestructuring& outer :
         outerRestructuringsOf(draft_, instance_.scene.file(), instance_.node)) {
      const bool varies = std::ranges::any_of(outer.fields["args"].members(), [&](const Value::Member& arg) {
        const std::optional<std::size_t> index = signature_.indexOf(arg.first);
        return index && (settled.contains(*index) || base_ == nullptr || !base_->arguments->find(arg.first));
      });
      if (!varies && !outer.swaps()) continue;
      return fail(
          "bad-edit",
          fmt::format("this gives {} {}, which it will not take once it is unpacked; unset that first",
                      quote(text_[instance_.node].key), varies ? "arguments" : "another file"),
          outer.where);
    }
    return {};
  }

  Failure refuse(std::string message) const {
    return fail("bad-edit", std::move(message), text_.locate(instance_.node, {"args"}));
  }

  bool isUsedByBases(std::size_t index) const {
    return std::ranges::any_of(scenesIn(base_), [&](const Document* base) {
      return parametersUsedIn(*base, signature_).contains(index);
    });
  }

  /// It has the newer of the two files' versions.
  Result<> makeCopy() {
    copy_ = Document::parse(prefab_.bytes(), prefab_.path()).value();
    if (text_.file().version <= prefab_.file().version) return {};
    return copy_->set(kFileDef, {"diorama"}, text_.file().version)
        .and_then([&] { return Document::parse(copy_->bytes(), prefab_.path()); })
        .map([&](std::unique_ptr<Document> raised) { copy_ = std::move(raised); });
  }

  Result<> keepChosenNodes() {
    if (prefab_.file().version < 2) return {};
    Result<> result =
        copy_->unset(kFileDef, {"variants"}).and_then([&] { return copy_->unset(kFileDef, {"params"}); });
    if (result && source_.root && copy_->root() == kNoDef)
      result = copy_->insert({}, kRootKey, Value::Object{}).map([](DefId /*root*/) {});
    if (result && source_.root) result = copy_->unset(copy_->root(), {"args"});
    for (const DefId def : source_.routes->additions) {
      const PartIndex index = source_.entries[def].index;
      if (!result || index == kNoPart) continue;
      const FoldingPlace parent = placeOf(source_.info[index].home);
      const bool underPart = parent.part != kInstanceItself;
      const Place place{parent.def == root_ && !underPart ? kFileDef : twinOf(parent.def),
                        underPart ? partAddress(*parent.source, parent.part) : ""};
      result =
          copy_->insertText(place, prefab_[def].key, prefab_.remarkedText(def)).map([](DefId /*def*/) {});
    }
    return result;
  }

  /// `fields` are what node `def` of the prefab writes at `holder`.
  Result<> translate(Value& fields, DefId def, const FieldPath& holder = {}) const {
    visitAllMentions(fields, instance_.toScene, prefab_.file().version);
    if (prefab_.file().version < 2) return {};
    return rewriteComputed(fields, [&](const ComputedPlace& place) -> Result<Value> {
      Result<Value> value = arguments_.respelt(place, instance_.toScene);
      const auto where = [&] { return prefab_.locate(def, joined(holder, place.at)); };
      if (value) {
        warnOfReseeding(draft_, Value::Array{place.value, own_["args"]}, *value, where);
        return value;
      }
      const Diagnostic& cause = value.error().first();
      return fail(cause.code,
                  fmt::format("this has no value to unpack: {}; mend it, or give {} plain arguments first",
                              cause.message, quote(text_[instance_.node].key)),
                  where());
    });
  }

  Result<> translateNodes() {
    Result<> result;
    for (const DefId def : copy_->nodesWith(Traits::kAny)) {
      const DefId original = def == copy_->root() ? root_ : prefab_.find((*copy_)[def].key);
      if (result)
        result = rewriteFields(*copy_, def, [&](Value& fields) { return translate(fields, original); });
    }
    return result;
  }

  /// A node of the scene cannot hold `removed` or `parent`, so those are carried out instead.
  Result<> lay(OverrideFolding& folding, PartIndex index, Value fields, int version, const Location& where) {
    const bool isRoot = index == kInstanceItself;
    Fields node = isRoot ? *source_.root : *source_.parts[index].state.fields;
    if (isRoot && base_ != nullptr) node.instance = prefab_.fields(root_)->instance;
    dropFieldsWithoutEffect(fields, node, !isRoot && source_.info[index].modelNode != nullptr, version);
    const FoldingPlace place = placeOf(index);
    for (const char* field : {"removed", "parent"}) {
      if (place.part != kInstanceItself || nodeFieldTable().find(field, version) == nullptr) continue;
      if (!isRoot && !parametersNamedBy(fields[field], ownSignature()).empty()) {
        return fail(
            "bad-edit",
            fmt::format("{} follows this scene's parameters, but a node that the scene defines has no "
                        "such field; give it a plain value first, or use a variant set",
                        quote(field)),
            where);
      }
      fields.erase(field);
    }
    reached_.insert(index);
    return folding.lay(place, fields);
  }

  const Signature& ownSignature() const {
    return *draft_.library().standard(instance_.scene.file()).arguments->signature;
  }

  Result<> layChoice(OverrideFolding& folding, DefId def, const RoutedOverride& over) {
    const Template::Entry& entry = source_.entries[def];
    if (over.layer.file == nullptr || entry.index == kNoPart) return {};
    FieldPath holder;
    Value fields = valueOfLayer(over.layer, &holder);
    fields.erase("overrides");
    if (Result<> translated = translate(fields, kFileDef, holder); !translated) return translated;
    if (over.address.empty())
      return lay(folding, entry.index, std::move(fields), kFormatVersion, prefab_.locate(kFileDef, holder));
    const PartIndex part = entry.source ? resolvePart(*entry.source, over.address) : kNoPart;
    if (part != kNoPart) return lay(folding, entry.indices[part], std::move(fields), kFormatVersion, {});
    // Other arguments or a swap may yet supply the part.
    return prefab_.fields(def)->instance && fields.size() > 0 ? folding.layStray(def, over.address, fields)
                                                              : Result<>{};
  }

  Result<> foldOverrides() {
    OverrideFolding folding(*source_.file, *copy_);
    Result<> result;
    for (const auto& [def, routed] : source_.routes->byNode) {
      for (const RoutedOverride& over : routed) {
        if (result) result = layChoice(folding, def, over);
      }
    }
    const int version = text_.file().version;
    if (result && source_.root) {
      Value fields = own_;
      fields.erase("prefab");
      fields.erase("args");
      fields.erase("stream");
      result = lay(folding, kInstanceItself, std::move(fields), version, {});
    }
    for (const WrittenOverride& over : writtenOverrides(own_)) {
      if (!result) break;
      const bool places = holdsComputed((*over.fields)["removed"]) || holdsComputed((*over.fields)["parent"]);
      result = lay(folding, resolvePart(source_, over.address), *over.fields, version,
                   places ? text_.locate(instance_.node, over.at) : Location{});
    }
    for (const PartIndex index : reached_) {
      if (result) result = keepComponents(folding, index);
    }
    return result.and_then([&] { return folding.finish(); });
  }

  Result<> keepComponents(OverrideFolding& folding, PartIndex index) {
    const Target target{instance_.node, index};
    const std::shared_ptr<const Fields> wanted =
        isPart(target) ? wanted_[index].state.fields : instanceFields();
    if (!wanted->rare) return {};
    return folding.hideLost(placeOf(index), *wanted, game_.components()).map([&] {
      warnOfComponentOrder(draft_, instance_.scene, target, *wanted, folding.componentsAt(placeOf(index)),
                           game_);
    });
  }

  std::shared_ptr<const Fields> instanceFields() const {
    NodeSite site =
        siteOf(draft_.library().standard(instance_.scene.file()), instance_.node, Cells::OnDemand);
    site.routed = {};
    return composeNodeOver(draft_.library(), site, source_.root.get()).fields;
  }

  /// A choice that only the variant has leaves its base with none, as does an empty one of the base's.
  std::optional<Value> idleChoiceOfBase(std::size_t index, const PrefabParameter& inBase) const {
    if (!inBase.isVariantSet || isUsedByBases(index)) return std::nullopt;
    for (const std::string& name : inBase.field.options.choices) {
      const auto acts = [&](const VariantChoice& choice) {
        return choice.name == name && changesAnything(choice);
      };
      if (std::ranges::none_of(scenesIn(base_), [&](const Document* base) {
            return hasChoice(*base, signature_, index, acts);
          }))
        return name;
    }
    return std::nullopt;
  }

  Result<> giveBaseItsArguments() {
    if (base_ == nullptr) return {};
    const Signature& inherited = *base_->arguments->signature;
    const ArgumentText defaults(instance_.scene, inherited, {}, instance_.toScene);
    Value written = prefab_.value(root_)["args"];
    visitDataLinks(written, [&](const Link& link, Value& value) {
      std::string text = value.asString();
      instance_.toScene(link.file ? Mention::OtherFile : Mention::Ref, link.at, text);
      value = std::move(text);
    });
    if (text_.file().version > 1 && own_["args"].size() > 0) mergeValue(written, own_["args"]);

    // A model has no signature to know its arguments by.
    Value args = Value::Object{};
    std::set<std::size_t> given;
    for (const auto& [name, value] : written.members()) {
      if (const auto index = signature_.indexOf(name)) {
        given.insert(*index);
      } else if (base_->model) {
        args.set(name, value);
      }
    }
    for (std::size_t i = 0; i < inherited.parameters.size(); ++i) {
      const std::string& name = inherited.parameters[i].field.name;
      const std::size_t index = *signature_.indexOf(name);
      Result<Value> value = arguments_.written(index);
      if (!value) return refuse(value.error().first().message + "; give that argument first");
      const bool isDefault = *value == defaults.value(i) && !inherited.computedDefaults.contains(i);
      const bool isComputedAlike = inherited.computedDefaults.contains(i) &&
                                   signature_.computedDefaults.contains(index) &&
                                   inherited.computedDefaults.at(i) == signature_.computedDefaults.at(index);
      if (!given.contains(index) && (isDefault || isComputedAlike)) continue;
      if (const Result<Value> accepted = inherited.accept(i, arguments_.value(index)); !accepted) {
        const std::optional<Value> idle = idleChoiceOfBase(index, inherited.parameters[i]);
        if (!idle) {
          return refuse(
              fmt::format("this would be an instance of {}, in which {}; declare the value there first",
                          fileNameOf(base_->file->path), accepted.error().first().message));
        }
        value = *idle;
      }
      args.set(name, std::move(*value));
    }
    warnOfReseeding(draft_, written, args, [&] { return text_.locate(instance_.node); });
    return args.size() > 0 ? copy_->set(copy_->root(), {"args"}, args)
                           : copy_->unset(copy_->root(), {"args"});
  }

  Result<> removeNodes() {
    Result<> result;
    for (const DefId def : instance_.moved) {
      if (result) result = copy_->move(twinOf(def), {});
    }
    for (const PartIndex index : reached_) {
      if (index == kInstanceItself || source_.info[index].inner != kInstanceItself) continue;
      const DefId twin = twinOf(source_.info[index].def);
      if (result && twin != kNoDef && (wanted_[index].state.on & Fields::kRemoved) != 0)
        result = copy_->remove(twin);
    }
    return result;
  }

  ProjectDraft& draft_;
  const UnpackedInstance& instance_;
  const World& game_;
  const Document& text_;
  Value own_;
  const Template& source_;
  const Document& prefab_;
  DefId root_;
  /// The template of the root's prefab or model, or null.
  const Template* base_;
  const Signature& signature_;
  ArgumentText arguments_;
  Instance wanted_;
  std::unique_ptr<Document> copy_;
  /// The parts that a choice or the instance overrides; kInstanceItself for the root.
  std::set<PartIndex> reached_;
};

}  // namespace

Instance partsAsWritten(const FileView& scene, DefId node) {
  NodeSite site = siteOf(scene.library().standard(scene.file()), node, Cells::OnDemand);
  ComposedNode composed = composeNode(scene.library(), site);
  site.routed = {};
  Instance parts(composed.source);
  parts.applyOverrides(scene.library(), site, composed);
  return parts;
}

Result<std::unique_ptr<Document>> unpackedPrefab(ProjectDraft& draft, const UnpackedInstance& instance,
                                                 const World& game) {
  return PrefabUnpacking(draft, instance, game).run();
}

}  // namespace diorama
