#include "project/refactor/extract_root.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/splice/field_splices.hpp"
#include "document/storage/document_text.hpp"
#include "edit/edits/clipboard.hpp"
#include "edit/edits/computed_text.hpp"
#include "project/refactor/computed_warnings.hpp"
#include "project/refactor/relocation.hpp"

namespace diorama {
namespace {

/// Whether a parameter takes every value that another does.
bool admitsAll(const FieldInfo& wide, const FieldInfo& narrow) {
  const auto fits = [](const auto& limit, const auto& other) {
    return limit == decltype(other){} || limit == other;
  };
  return wide.type == narrow.type && wide.array == narrow.array &&
         fits(wide.options.min, narrow.options.min) && fits(wide.options.max, narrow.options.max) &&
         fits(wide.options.choices, narrow.options.choices);
}

class ParameterPassing {
 public:
  ParameterPassing(ProjectDraft& draft, const FileView& scene, DefId node, Document& prefab)
      : draft_(draft),
        scene_(scene),
        node_(node),
        prefab_(prefab),
        arguments_(scene),
        own_(arguments_.signature()) {
    const Template* source = scene.templateOf(node);
    base_ = (source != nullptr ? source->arguments : noArguments())->signature;
    for (const OuterRestructuring& outer : outerRestructuringsOf(draft, scene.file(), node)) {
      for (const auto& given : outer.fields["args"].members()) givenFromOutside_.insert(given.first);
    }
  }

  Result<Value> run() {
    if (Result<> settled = settleRootArguments(); !settled) return fail(settled.error());
    std::vector<Value> names(own_.parameters.size());
    Value params;
    for (const std::size_t index : parametersUsedIn(prefab_, own_)) {
      PrefabParameter parameter = own_.parameters[index];
      const std::string name = parameter.field.name;
      names[index] = paramForm(name);
      if (basePassesOn(parameter.field)) continue;
      parameter.field.name = freeKey(name, [&](const std::string& wanted) {
        return base_->indexOf(wanted) || givenFromOutside_.contains(wanted) || params.find(wanted) ||
               args_.find(wanted) || (wanted != name && own_.indexOf(wanted));
      });
      parameter.field.options.was.clear();
      names[index] = paramForm(parameter.field.name);
      const Value present = replaceForms(arguments_.value(index), [](const Value& form) {
        return form.find("$ref") != nullptr ? Value() : form;
      });
      params.set(parameter.field.name, declarationWithDefault(parameter, present));
      args_.set(parameter.field.name, paramForm(name));
    }
    Result<> result;
    for (const DefId def : prefab_.nodesWith(Traits::kRare)) {
      const ComputedRewrite rename = [&](const ComputedPlace& place) {
        return checkMeaningStays(def, place)
            .and_then([&] { return withParametersAs(place.value, own_, names); })
            .map([&](Value&& renamed) {
              warnOfReseeding(draft_, place.value, renamed, [&] { return locateInScene(def, place); });
              return std::move(renamed);
            });
      };
      if (result)
        result = rewriteFields(prefab_, def, [&](Value& fields) { return rewriteComputed(fields, rename); });
    }
    if (result && !params.isNull()) result = prefab_.set(kFileDef, {"params"}, params);
    return result.map([&] { return std::move(args_); });
  }

 private:
  /// An argument that follows the scene's parameters stays on the instance. The root takes its present value.
  Result<> settleRootArguments() {
    if (prefab_.root() == kNoDef) return {};
    return rewriteFields(prefab_, prefab_.root(), [&](Value& root) {
      const Value written = root["args"];
      for (const auto& [name, value] : written.members()) {
        if (parametersNamedBy(value, own_).empty()) continue;
        args_.set(name, value);
        const Result<Value> present = arguments_.valueOf({{}, nullptr, value}, {});
        const std::optional<std::size_t> index = base_->indexOf(name);
        if (present && index && base_->accept(*index, *present)) {
          root.find("args")->set(name, *present);
        } else {
          root.find("args")->erase(name);
        }
      }
      if (root["args"].size() == 0) root.erase("args");
      return Result<>{};
    });
  }

  /// A variant shares the names of its base, which may be given this very parameter.
  bool basePassesOn(const FieldInfo& parameter) const {
    const std::optional<std::size_t> index = base_->indexOf(parameter.name);
    return index && args_[parameter.name] == paramForm(parameter.name) &&
           !givenFromOutside_.contains(parameter.name) &&
           admitsAll(base_->parameters[*index].field, parameter);
  }

  Location locateInScene(DefId def, const ComputedPlace& place) const {
    const Document& text = scene_.document();
    return text.locate(def == prefab_.root() ? node_ : text.find(prefab_[def].key), place.at);
  }

  Result<> checkMeaningStays(DefId def, const ComputedPlace& place) const {
    const Document& text = scene_.document();
    bool changes = false;
    (void)arguments_.valueOf(place, [&](Mention kind, const FieldPath& /*at*/, const std::string& written) {
      changes = changes || kind == Mention::Ref || rebased(written, text.path(), prefab_.path()) != written;
    });
    if (!changes) return {};
    return fail("bad-edit",
                fmt::format("{} gives a string that would name something else from {}; {}",
                            place.value.text(), fileNameOf(prefab_.path()),
                            place.at.back() == "parent"
                                ? "write the address out"
                                : R"(extract to this scene's folder, or use a parameter of type "asset")"),
                locateInScene(def, place));
  }

  ProjectDraft& draft_;
  const FileView& scene_;
  DefId node_;
  Document& prefab_;
  ArgumentText arguments_;
  const Signature& own_;
  /// That of the node's prefab; it has no parameters if the node is no instance.
  std::shared_ptr<const Signature> base_;
  /// The names that choices and outer files give the node as arguments.
  std::set<std::string> givenFromOutside_;
  Value args_ = Value::Object{};
};

}  // namespace

Result<> checkRootExtractable(ProjectDraft& draft, const FileView& scene, DefId node) {
  const Document& text = scene.document();
  if (node == text.root()) {
    return fail(
        "bad-edit",
        "this file is the prefab of its root already; extract a node below the root, or make a variant "
        "with `diorama variant`",
        text.locate(node));
  }
  for (const OuterRestructuring& outer : outerRestructuringsOf(draft, scene.file(), node)) {
    if (!outer.swaps()) continue;
    return fail("bad-edit",
                fmt::format("this swaps the file of {}, and would swap out all that is extracted; unset it "
                            "first, or extract a node above or below that one",
                            quote(text[node].key)),
                outer.where);
  }
  const Template* base = scene.templateOf(node);
  if (base == nullptr) return {};
  for (const std::string& key : keysReferredToIn(*base)) {
    const DefId def = nodeTakingKey(text, *base, key);
    if (def == kNoDef || !text.isBelow(def, node)) continue;
    return fail("shadowed-key",
                fmt::format("{} refers to {}, which in a variant would mean this node; {} first",
                            fileNameOf(base->file->path), quote(key),
                            text[def].key == key ? "rename this node" : "correct that reference"),
                text.locate(def));
  }
  return {};
}

Result<> copyAsRoot(const Document& scene, DefId node, Document& prefab) {
  // The node's own text, in which each map of nodes is empty.
  FieldSplices root(scene.entry(node), scene.state().textStyle, "");
  root.unset({"children"}, 0);
  const Value own = scene.value(node);
  for (const auto& field : own.members()) {
    if (!goesToRoot(field.first)) root.unset({field.first}, 0);
  }
  Result<DefId> last = kNoDef;
  if (std::ranges::any_of(own.members(), goesToRoot, &Value::Member::first))
    last = prefab.insertText({}, kRootKey, root.text({}));
  for (DefId child = scene[node].firstChild; last && child != kNoDef; child = scene[child].next)
    last = copyNode(scene, child, prefab,
                    scene[child].holder < 0 ? Place{} : Place{prefab.root(), holderOf(scene, child)});
  return last.map([](DefId /*def*/) {});
}

Result<Value> passParameters(ProjectDraft& draft, const FileView& scene, DefId node, Document& prefab) {
  return ParameterPassing(draft, scene, node, prefab).run();
}

}  // namespace diorama
