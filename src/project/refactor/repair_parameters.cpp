#include "project/refactor/repair_parameters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "core/text.hpp"
#include "project/refactor/file_mentions.hpp"
#include "project/refactor/parameter_uses.hpp"

namespace diorama {
namespace {

/// Without any, there is no need to look at the uses.
bool anyHasFormerNames(std::span<SourceFile* const> files) {
  const auto listsNames = [](const Value::Member& member) { return member.second.find("was") != nullptr; };
  const auto listsChoices = [](const VariantSet& set) {
    return std::ranges::any_of(set.choices, [](const VariantChoice& choice) { return !choice.was.empty(); });
  };
  return std::ranges::any_of(files, [&](const SourceFile* file) {
    return file->document && (std::ranges::any_of(file->document->file().params.members(), listsNames) ||
                              std::ranges::any_of(file->document->file().variants, listsChoices));
  });
}

/// A present name that means the same as the use does in each of its scopes.
std::optional<std::string> presentSpelling(const ParameterUse& use) {
  for (const ParameterScope* scope : use.scopes) {
    const std::optional<ParameterId> meant = use.meaning(*scope, use.text());
    if (!meant || meant->text() == use.text()) continue;
    const auto agrees = [&](const ParameterScope* other) {
      return use.meaning(*other, use.text()) == use.meaning(*other, meant->text());
    };
    if (std::ranges::all_of(use.scopes, agrees) && canRespell(use, meant->text())) return meant->text();
  }
  return std::nullopt;
}

/// The former names that the project relies on.
class NeededNames {
 public:
  explicit NeededNames(ProjectDraft& draft) {
    const ParameterUses uses(draft, draft.scenes());
    const std::vector<ParameterUse>& list = uses.list();
    for (std::size_t i = 0; i < list.size(); ++i) {
      const ParameterUse& use = list[i];
      const ParameterUse* const passed =
          i + 1 < list.size() && list[i + 1].receiver == i ? &list[i + 1] : nullptr;
      for (const ParameterScope* scope : use.scopes) {
        note(*scope, use.name, use.choice);
        if (!use.isComputed) continue;
        for (const std::string& former : scope->formerChoicesOf(use.name)) {
          if (passed == nullptr || mayGive(*passed, former)) note(*scope, use.name, former);
        }
      }
    }
    for (ScriptString& name : scriptFieldNames(draft)) wordsInScripts_.insert(std::move(name.text));
    for (const ScriptString& literal : scriptStrings(draft)) {
      for (std::string& segment : splitField(literal.text)) stringsInScripts_.insert(std::move(segment));
    }
  }

  /// `set` is the present name of the variant set for a choice, and "" for a parameter.
  Value keptOf(const std::vector<std::string>& names, const SourceFile& file, const std::string& set) const {
    Value kept = Value::Array{};
    for (const std::string& name : names) {
      if (needed_.contains({&file, set, name}) || stringsInScripts_.contains(name) ||
          (set.empty() && wordsInScripts_.contains(name)))
        kept.push(name);
    }
    return kept;
  }

 private:
  /// Whether a `$param` may have this value.
  static bool mayGive(const ParameterUse& passed, const std::string& value) {
    return std::ranges::any_of(passed.scopes, [&](const ParameterScope* scope) {
      const PrefabParameter* const parameter = scope->parameter(passed.name);
      if (parameter == nullptr) return false;
      const std::vector<std::string>& choices = parameter->field.options.choices;
      return choices.empty() || std::ranges::count(choices, value) > 0;
    });
  }

  void note(const ParameterScope& scope, const std::string& name, const std::optional<std::string>& choice) {
    const std::optional<ParameterId> meant = scope.find(name, choice);
    if (!meant || meant->text() == choice.value_or(name)) return;
    for (const SourceFile* file : scope.files())
      needed_.emplace(file, choice ? meant->name : "", choice.value_or(name));
  }

  std::set<std::tuple<const SourceFile*, std::string, std::string>> needed_;
  std::set<std::string> wordsInScripts_;
  std::set<std::string> stringsInScripts_;
};

Result<> pruneDeclaration(FieldSplices& fields, const std::string& name, const Value& written,
                          const Value& kept) {
  if (kept.size() > 0) return fields.set({"params", name, "was"}, kept);
  // A rename made a declaration of this plain default.
  const Value* const plain = written.size() == 2 ? written.find("default") : nullptr;
  if (plain != nullptr && !isMergeable(*plain)) return fields.set({"params", name}, *plain);
  fields.unset({"params", name, "was"}, 0);
  return {};
}

Result<> pruneNamesIn(FieldSplices& fields, SourceFile& file, const ParameterScope& scope,
                      const NeededNames& needed) {
  const FileFields& declared = file.document->file();
  Result<> result;
  for (const auto& [name, written] : declared.params.members()) {
    const std::vector<std::string> was = formerNamesIn(written);
    const Value kept = needed.keptOf(was, file, "");
    if (result && kept.size() < was.size() && scope.hasDeclaration(file, name))
      result = pruneDeclaration(fields, name, written, kept);
  }
  for (const VariantSet& set : declared.variants) {
    const PrefabParameter* const parameter = scope.parameter(set.name);
    for (const VariantChoice& choice : set.choices) {
      const Value kept =
          needed.keptOf(choice.was, file, parameter != nullptr ? parameter->field.name : set.name);
      if (!result || kept.size() == choice.was.size()) continue;
      const FieldPath at{"variants", set.name, choice.name, std::string(kFormerChoicesKey)};
      // A choice means something even when it is empty.
      if (kept.size() == 0) fields.unset(at, 3);
      if (kept.size() > 0) result = fields.set(at, kept);
    }
  }
  return result;
}

}  // namespace

Result<> repairParameterNames(ProjectDraft& draft, std::span<SourceFile* const> files) {
  if (!anyHasFormerNames(draft.library().documents())) return {};
  draft.commitSplices();
  const ParameterUses uses(draft, draft.scenes());
  const std::set<const SourceFile*> wanted(files.begin(), files.end());
  std::vector<ParameterChange> changes;
  for (const ParameterUse& use : uses.list()) {
    std::optional<std::string> text = wanted.contains(use.file) ? presentSpelling(use) : std::nullopt;
    if (!text) continue;
    draft.warn("repaired", fmt::format("{} is now {}", quote(use.text()), quote(*text)), use.where());
    changes.push_back({&use, std::move(*text)});
  }
  return applyParameterChanges(draft, std::move(changes));
}

Result<> pruneParameterNames(ProjectDraft& draft, std::span<SourceFile* const> files) {
  if (!anyHasFormerNames(files)) return {};
  draft.commitSplices();
  const NeededNames needed(draft);
  std::vector<ParameterScope> scopes;
  scopes.reserve(files.size());
  for (SourceFile* file : files) scopes.push_back(standardScopeOf(draft.library(), *file));
  for (const ParameterScope& scope : scopes) {
    SourceFile& file = *scope.files()[0];
    Result<> pruned = draft.changes().change(file).editFields(
        kFileDef, [&](FieldSplices& fields) { return pruneNamesIn(fields, file, scope, needed); });
    if (!pruned) return pruned;
  }
  return {};
}

}  // namespace diorama
