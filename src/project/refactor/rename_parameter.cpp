/// Renames a parameter, a variant set or a choice.
#include <fmt/core.h>

#include <algorithm>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/format/declarations.hpp"
#include "project/refactor/file_mentions.hpp"
#include "project/refactor/parameter_uses.hpp"

namespace diorama {
namespace {

Value namesAfterRename(std::vector<std::string> was, const std::string& from, const std::string& to) {
  std::erase(was, to);
  if (std::ranges::count(was, from) == 0) was.push_back(from);
  return Value::Array(was.begin(), was.end());
}

class ParameterRenaming {
 public:
  ParameterRenaming(ProjectDraft& draft, ParameterId subject, std::string to)
      : draft_(draft),
        subject_(std::move(subject)),
        to_(std::move(to)),
        uses_(draft, draft.usersOf(*subject_.origin)) {}

  Result<> run() {
    ParameterId wanted = subject_;
    (wanted.choice ? *wanted.choice : wanted.name) = to_;
    Result<> result = uses_.checkFree(wanted, subject_);
    for (const ParameterUse& use : uses_.list()) {
      if (result) result = follow(use);
      if (result && subject_.choice && use.takesValue) result = checkValueTaken(use);
    }
    warnOfScriptNames();
    const std::vector<const ParameterUse*> lists = ownListsOfVariants();
    return result.and_then([&] { return applyParameterChanges(draft_, changes_); }).and_then([&] {
      return subject_.choice ? recordFormerChoice() : recordFormerName(lists);
    });
  }

 private:
  Result<> follow(const ParameterUse& use) {
    if (use.choice.has_value() != subject_.choice.has_value() || use.text() != subject_.text()) return {};
    const auto meansIt = [&](const ParameterScope* scope) {
      return use.meaning(*scope, use.text()) == subject_;
    };
    const auto agrees = [&](const ParameterScope* scope) {
      return meansIt(scope) || use.meaning(*scope, use.text()) == use.meaning(*scope, to_);
    };
    if (std::ranges::none_of(use.scopes, meansIt)) return {};
    const bool canFollow = canRespell(use, to_);
    if (canFollow && std::ranges::all_of(use.scopes, agrees)) {
      changes_.push_back({&use, to_});
      return {};
    }
    if (!canFollow && use.kind == ParameterUse::Kind::Expression) {
      return fail(
          "bad-value",
          fmt::format("this `$expr` could not spell {}; choose a name of letters, digits and \"_\" that "
                      "means nothing to Lua",
                      quote(to_)),
          use.where());
    }
    const std::string cause =
        canFollow ? fmt::format("{} here also names that of another file, under other choices or swaps",
                                quote(use.text()))
                  : fmt::format("{} stands beside {} here", quote(use.text()), quote(to_));
    // A comparison sees only the present name, and the first declaration is what holds the former one.
    const bool declares = use.kind == ParameterUse::Kind::Declaration && use.file == subject_.origin;
    if (declares || (use.kind == ParameterUse::Kind::Expression && use.choice))
      return fail("bad-edit", cause + "; change it by hand", use.where());
    draft_.warn("not-rewritten", cause + ", so it stays, and holds by the former name", use.where());
    return {};
  }

  /// A choice's name is also the value of its set, which changes for all that reads it.
  Result<> checkValueTaken(const ParameterUse& use) {
    const auto readsIt = [&](const ParameterScope* scope) {
      return scope->find(use.name, subject_.choice) == subject_;
    };
    if (std::ranges::none_of(use.scopes, readsIt)) return {};
    const std::string cause =
        fmt::format("this takes the name of the choice in force, and would get {} for {}", quote(to_),
                    quote(subject_.text()));
    if (use.inData) {
      draft_.warn("play-changed", cause + "; see that the code which reads it knows the new name",
                  use.where());
      return {};
    }
    const ParameterUse* const receiver = use.receiver ? &uses_.list()[*use.receiver] : nullptr;
    const auto takesBoth = [&](const ParameterScope* scope) {
      const std::optional<ParameterId> before = scope->find(receiver->name, subject_.choice);
      const PrefabParameter* const parameter = scope->parameter(receiver->name);
      return parameter == nullptr ||
             (parameter->isVariantSet && (before == subject_ || before == scope->find(receiver->name, to_)));
    };
    if (receiver != nullptr && std::ranges::all_of(receiver->scopes, takesBoth)) return {};
    return fail(
        "bad-edit",
        cause + (receiver != nullptr
                     ? fmt::format("; if {} is a variant set, rename its choice first, or else give the "
                                   "value in each choice",
                                   quote(receiver->name))
                     : fmt::format("; give the value in each choice, or compare, as in {} == '{}'", use.name,
                                   subject_.text())),
        use.where());
  }

  void warnOfScriptNames() const {
    std::vector<ScriptString> names = scriptStrings(draft_);
    if (!subject_.choice) std::ranges::move(scriptFieldNames(draft_), std::back_inserter(names));
    for (const ScriptString& name : names) {
      if (name.text != subject_.text() && name.text != "args." + subject_.text()) continue;
      draft_.warn("not-rewritten",
                  fmt::format("this script holds {}; an argument that it gives by that name still works, but "
                              "if it reads one, write {}",
                              quote(name.text), quote(to_)),
                  name.where);
    }
  }

  Result<> recordFormerChoice() {
    const auto isDeclared = [&](const ParameterChange& change) {
      return change.use->kind == ParameterUse::Kind::Declaration && change.use->file == subject_.origin;
    };
    const std::string& set = std::ranges::find_if(changes_, isDeclared)->use->name;
    Document& document = draft_.changes().change(*subject_.origin);
    const std::vector<VariantChoice>& choices =
        std::ranges::find(document.file().variants, set, &VariantSet::name)->choices;
    return document.set(
        kFileDef, {"variants", set, to_, std::string(kFormerChoicesKey)},
        namesAfterRename(std::ranges::find(choices, to_, &VariantChoice::name)->was, subject_.text(), to_));
  }

  /// The later declarations that have a `was`, which takes the place of the one that they inherit.
  std::vector<const ParameterUse*> ownListsOfVariants() const {
    std::vector<const ParameterUse*> declarations;
    for (const ParameterUse& use : uses_.list()) {
      if (use.file != subject_.origin && use.kind == ParameterUse::Kind::Declaration &&
          use.at[0] == "params" && use.scopes[0]->find(use.name) == subject_ &&
          use.scopes[0]->hasDeclaration(*use.file, use.name) &&
          use.file->document->file().params[use.name].find("was") != nullptr)
        declarations.push_back(&use);
    }
    return declarations;
  }

  Result<> recordFormerName(std::span<const ParameterUse* const> inVariants) {
    Document& origin = draft_.changes().change(*subject_.origin);
    const Value written = origin.file().params[to_];
    const bool isSet = std::ranges::count(origin.file().variants, to_, &VariantSet::name) > 0;
    const bool isPlain = origin.file().params.find(to_) != nullptr && !isDeclaration(written) &&
                         !(isSet && isMergeable(written));
    Result<> result = origin.editFields(kFileDef, [&](FieldSplices& fields) {
      if (!isPlain)
        return fields.set({"params", to_, "was"},
                          namesAfterRename(formerNamesIn(written), subject_.name, to_));
      return fields.set({"params", to_},
                        Value::Object{{"default", written}, {"was", Value::Array{subject_.name}}});
    });
    for (const ParameterUse* use : inVariants) {
      if (!result) break;
      Document& variant = draft_.changes().change(*use->file);
      const Value params = variant.file().params;
      const std::string& key = params.find(use->name) != nullptr ? use->name : to_;
      result = variant.set(kFileDef, {"params", key, "was"},
                           namesAfterRename(formerNamesIn(params[key]), subject_.name, to_));
    }
    return result;
  }

  ProjectDraft& draft_;
  ParameterId subject_;
  std::string to_;
  ParameterUses uses_;
  std::vector<ParameterChange> changes_;
};

Result<ParameterId> parameterToRename(const Editing& editing, const std::string& name,
                                      const std::optional<std::string>& choice) {
  Library& library = editing.view.library();
  SourceFile& file = editing.view.file();
  const ParameterScope scope = standardScopeOf(library, file);
  if (std::optional<ParameterId> found = scope.find(name, choice)) return std::move(*found);
  const PrefabParameter* const set = scope.parameter(name);
  if (set == nullptr || !choice) {
    return fail("unknown-param",
                fmt::format("{} has no parameter {}{}", fileNameOf(file.path), quote(name),
                            library.standard(file).arguments->signature->adviceFor(name)),
                {file.path});
  }
  const std::vector<std::string>& choices = set->field.options.choices;
  return fail("bad-value",
              set->isVariantSet
                  ? fmt::format("the variant set {} has no choice {}; it has {}", quote(name), quote(*choice),
                                Value(Value::Array(choices.begin(), choices.end())).text())
                  : quote(name) + " is no variant set, so it has no choices to rename",
              {file.path});
}

Result<Refactored> renameInProject(Scene scene, const std::string& name,
                                   const std::optional<std::string>& choice, const std::string& to,
                                   const RefactorOptions& options) {
  const auto opened = ProjectDraft::open(scene);
  if (!opened) return fail(opened.error());
  ProjectDraft& draft = **opened;
  const Result<ParameterId> subject = draft.editing(scene.path()).and_then([&](const Editing& editing) {
    return parameterToRename(editing, name, choice);
  });
  if (!subject) return fail(subject.error());
  if (const Result<Editing> origin = draft.editing(subject->origin->path); !origin)
    return fail(origin.error());
  const Result<> renamed = subject->text() == to ? Result<>{} : checkParameterName(to).and_then([&] {
    return ParameterRenaming(draft, *subject, to).run();
  });
  return renamed.and_then([&] { return draft.finish(Edit::rename(subject->text(), to).label(), options); });
}

}  // namespace

Result<Refactored> renameParameter(Scene scene, const std::string& name, const std::string& to,
                                   const RefactorOptions& options) {
  return renameInProject(scene, name, std::nullopt, to, options);
}

Result<Refactored> renameChoice(Scene scene, const std::string& set, const std::string& choice,
                                const std::string& to, const RefactorOptions& options) {
  return renameInProject(scene, set, choice, to, options);
}

}  // namespace diorama
