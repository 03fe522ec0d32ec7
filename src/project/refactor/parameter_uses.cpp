#include "project/refactor/parameter_uses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <ranges>
#include <set>
#include <tuple>

#include "compose/parameters/binding.hpp"
#include "compose/parameters/expression_names.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/format/declarations.hpp"
#include "project/refactor/computed_warnings.hpp"

namespace diorama {
namespace {

std::vector<SourceFile*> scenesSharingNames(const Configuration& configuration) {
  std::vector<SourceFile*> files{configuration.file};
  std::ranges::copy_if(configuration.bases, std::back_inserter(files),
                       [](const SourceFile* base) { return base->document != nullptr; });
  return files;
}

std::vector<SourceFile*> scenesSharingNames(const Template& source) {
  std::vector<SourceFile*> files;
  for (const Template* at = &source; at != nullptr && !at->model;) {
    files.push_back(at->file);
    const Document& document = *at->file->document;
    at = document.hasBase() ? at->entries[document.root()].source.get() : nullptr;
  }
  return files;
}

bool isSpeltAsKey(const ParameterUse& use) {
  return use.kind == ParameterUse::Kind::Declaration || use.kind == ParameterUse::Kind::Argument;
}

}  // namespace

ParameterScope::ParameterScope(std::vector<SourceFile*> files, std::shared_ptr<const Signature> signature)
    : files_(std::move(files)), signature_(std::move(signature)) {
  for (SourceFile* file : files_ | std::views::reverse) {
    const FileFields& declared = file->document->file();
    for (const Value::Member& member : declared.params.members()) {
      if (const auto index = signature_->indexOf(member.first)) origins_.try_emplace(*index, file);
    }
    for (const VariantSet& set : declared.variants) {
      const std::optional<std::size_t> index = signature_->indexOf(set.name);
      if (!index) continue;
      origins_.try_emplace(*index, file);
      for (const VariantChoice& choice : set.choices) choiceOrigins_.try_emplace({*index, choice.name}, file);
    }
  }
}

bool ParameterScope::includes(const SourceFile* file) const { return std::ranges::count(files_, file) > 0; }

const PrefabParameter* ParameterScope::parameter(const std::string& name) const {
  const std::optional<std::size_t> index = signature_->indexOf(name);
  return index ? &signature_->parameters[*index] : nullptr;
}

std::optional<ParameterId> ParameterScope::find(const std::string& name,
                                                const std::optional<std::string>& choice) const {
  const std::optional<std::size_t> index = signature_->indexOf(name);
  if (!index || !origins_.contains(*index)) return std::nullopt;
  const std::string& present = signature_->parameters[*index].field.name;
  if (!choice) return ParameterId{origins_.at(*index), present, {}};
  const auto chosen =
      choiceOrigins_.find({*index, signature_->accept(*index, *choice).value_or("").asString()});
  if (chosen == choiceOrigins_.end()) return std::nullopt;
  return ParameterId{chosen->second, present, chosen->first.second};
}

std::vector<std::string> ParameterScope::formerChoicesOf(const std::string& name) const {
  std::vector<std::string> names;
  const std::optional<std::size_t> index = signature_->indexOf(name);
  for (const auto& entry : signature_->formerChoices) {
    if (entry.first.first == index) names.push_back(entry.first.second);
  }
  return names;
}

bool ParameterScope::hasDeclaration(const SourceFile& file, const std::string& name) const {
  const Value& written = file.document->file().params[name];
  if (isDeclaration(written)) return true;
  const std::optional<ParameterId> id = find(name);
  if (!id || !isMergeable(written)) return false;
  const PrefabParameter& declared = *parameter(name);
  return declared.field.type != FieldType::Any && (declared.isVariantSet || id->origin != &file);
}

ParameterScope standardScopeOf(Library& library, SourceFile& file) {
  const Configuration& standard = library.standard(file);
  return {scenesSharingNames(standard), standard.arguments->signature};
}

/// Lists the uses in one file.
class ParameterSearch {
 public:
  ParameterSearch(ParameterUses& found, FileReadings& readings, SourceFile& file)
      : found_(found), readings_(readings), file_(file), document_(*file.document) {}

  void run() {
    const Value& settings = found_.texts_.emplace_back(document_.value(kFileDef));
    inDeclarations(settings);
    for (const WrittenOverride& over : writtenChoiceOverrides(settings))
      inFields(*over.fields, {kFileDef, over.at, over.address, true});
    for (const DefId def : document_.nodesWith(Traits::kRare)) {
      const Value& node = found_.texts_.emplace_back(document_.value(def));
      const std::string key(document_[def].key);
      inFields(node, {def, {}, key, false});
      for (const WrittenOverride& over : writtenOverrides(node))
        inFields(*over.fields, {def, over.at, key + "/" + over.address, true});
    }
  }

 private:
  using Kind = ParameterUse::Kind;
  using Scopes = std::vector<const ParameterScope*>;

  const ParameterScope* scopeFor(const std::vector<SourceFile*>& files, const Arguments& arguments) {
    return &found_.scopes_.try_emplace(files, files, arguments.signature).first->second;
  }
  const ParameterScope* ownScope(const FileReading& reading) {
    return scopeFor(scenesSharingNames(*reading.configuration), *reading.configuration->arguments);
  }

  /// That of the instance at the holder's address; null if there is none.
  const ParameterScope* instanceScope(const FileReading& reading, const AddressUse& holder) {
    if (holder.address == kRootKey) return ownScope(reading);
    const FileView view = viewFor(reading.view, holder);
    AddressTrace trace;
    const Target target = traceThroughChoices(view, holder.address, trace);
    const Template* source = target ? view.templateOf(target.def) : nullptr;
    if (source != nullptr) source = templateOfPart(*source, target.part);
    if (!target && !trace.steps.empty() &&
        trace.steps.back().segment.end() == std::string_view(holder.address).end())
      source = templateAt(view.library(), trace.steps.back());
    return source != nullptr ? scopeFor(scenesSharingNames(*source), *source->arguments) : nullptr;
  }

  Scopes scopesAt(const AddressUse& holder, bool ofInstance) {
    Scopes scopes;
    for (const FileReading* reading :
         readings_.at(file_, holder.def, holder.at, ofInstance ? holder.address : "")) {
      const ParameterScope* scope = ofInstance ? instanceScope(*reading, holder) : ownScope(*reading);
      if (scope != nullptr && std::ranges::count(scopes, scope) == 0) scopes.push_back(scope);
    }
    return scopes;
  }

  ParameterUse& add(Kind kind, DefId def, FieldPath at, const Scopes& scopes, const std::string& name) {
    return found_.uses_.emplace_back(ParameterUse{kind, &file_, def, std::move(at), scopes, name});
  }

  void inDeclarations(const Value& settings) {
    const AddressUse top{kFileDef, {}, {}, false};
    const Scopes scopes = scopesAt(top, false);
    for (const auto& [name, written] : document_.file().params.members()) {
      FieldPath at{"params", name};
      add(Kind::Declaration, kFileDef, at, scopes, name).object = &settings["params"];
      const bool declares = scopes[0]->hasDeclaration(file_, name);
      if (declares) at.emplace_back("default");
      inGivenValue(declares ? written["default"] : written, top, std::move(at));
    }
    for (const VariantSet& set : document_.file().variants) {
      add(Kind::Declaration, kFileDef, {"variants", set.name}, scopes, set.name).object =
          &settings["variants"];
      for (const VariantChoice& choice : set.choices) {
        ParameterUse& use =
            add(Kind::Declaration, kFileDef, {"variants", set.name, choice.name}, scopes, set.name);
        use.choice = choice.name;
        use.object = &settings["variants"][set.name];
      }
    }
  }

  /// For the value of the argument or the declaration that was added last.
  void inGivenValue(const Value& value, const AddressUse& holder, FieldPath at) {
    const std::size_t receiver = found_.uses_.size() - 1;
    found_.uses_.back().isComputed = holdsComputed(value);
    if (value.isString()) {
      const ParameterUse given = found_.uses_.back();
      add(Kind::String, holder.def, at, given.scopes, given.name).choice = value.asString();
    }
    inForms(value, holder, std::move(at), false);
    if (isParamForm(value)) found_.uses_.back().receiver = receiver;
  }

  void inFields(const Value& fields, const AddressUse& holder) {
    for (const auto& [key, value] : fields.members()) {
      if (key == "overrides" || nodeFieldTable().find(key) == nullptr) continue;
      const FieldPath at = joined(holder.at, {&key, 1});
      if (key != "args") {
        inForms(value, holder, at, key == "components" || key == "make");
        continue;
      }
      const Scopes scopes = scopesAt(holder, true);
      for (const auto& [name, given] : value.members()) {
        add(Kind::Argument, holder.def, joined(at, {&name, 1}), scopes, name).object = &value;
        inGivenValue(given, holder, joined(at, {&name, 1}));
      }
    }
  }

  void inForms(const Value& value, const AddressUse& holder, FieldPath at, bool inData) {
    walkForms(value, &at, [&](const Value& form) {
      if (!holdsComputed(form)) return;
      const Scopes scopes = scopesAt(holder, false);
      const FieldPath text = joined(at, {&form.members().front().first, 1});
      const auto addRead = [&](Kind kind, const std::string& name, bool takesValue) -> ParameterUse& {
        ParameterUse& use = add(kind, holder.def, text, scopes, name);
        use.takesValue = takesValue;
        use.inData = inData && !(at.size() == holder.at.size() + 2 && at.back() == "fn");
        return use;
      };
      if (isParamForm(form)) addRead(Kind::String, form["$param"].asString(), true);
      for (const auto& [variable, literal] : variablesIn(form["$expr"].asString())) {
        addRead(Kind::Expression, variable.text, !literal).offset = variable.offset;
        if (!literal) continue;
        ParameterUse& compared = addRead(Kind::Expression, variable.text, false);
        compared.choice = literal->text;
        compared.offset = literal->offset;
      }
    });
  }

  ParameterUses& found_;
  FileReadings& readings_;
  SourceFile& file_;
  const Document& document_;
};

ParameterUses::ParameterUses(ProjectDraft& draft, std::span<SourceFile* const> files) {
  FileReadings readings(draft.library(), files);
  for (SourceFile* file : files) {
    if (file->document->file().version > 1) ParameterSearch(*this, readings, *file).run();
  }
}

Result<> ParameterUses::checkFree(const ParameterId& wanted,
                                  const std::optional<ParameterId>& renamed) const {
  for (const auto& entry : scopes_) {
    const ParameterScope& scope = entry.second;
    const std::optional<ParameterId> rival = scope.find(wanted.name, wanted.choice);
    if (!scope.includes(wanted.origin) || !rival || rival == renamed) continue;
    const Document& document = *rival->origin->document;
    FieldPath at{
        !rival->choice && document.file().params.find(rival->name) != nullptr ? "params" : "variants",
        rival->name};
    if (rival->choice) at.push_back(*rival->choice);
    return fail("duplicate-key",
                rival->text() == wanted.text()
                    ? fmt::format("the name {} is taken here; choose another", quote(wanted.text()))
                    : fmt::format("{} is a former name of {}; choose another, or free it with `diorama check "
                                  "--fix --prune`",
                                  quote(wanted.text()), quote(rival->text())),
                document.locate(kFileDef, at));
  }
  for (const ParameterUse& use : uses_) {
    if (use.choice.has_value() != wanted.choice.has_value() || use.text() != wanted.text()) continue;
    const auto captures = [&](const ParameterScope* scope) {
      const PrefabParameter* const set = scope->parameter(use.name);
      return scope->includes(wanted.origin) && !use.meaning(*scope, use.text()) &&
             (!use.choice || (set != nullptr && set->field.name == wanted.name));
    };
    if (std::ranges::none_of(use.scopes, captures)) continue;
    return fail(
        "duplicate-key",
        fmt::format("{} here names nothing of {} now, and would from then on; choose another name, or "
                    "change this first",
                    quote(use.text()), fileNameOf(wanted.origin->path)),
        use.where());
  }
  return {};
}

Result<> checkParameterName(const std::string& name) {
  if (!name.empty() && !name.starts_with("__") && !name.starts_with('$') &&
      name.find_first_of("./=") == std::string::npos)
    return {};
  return fail("bad-value", quote(name) +
                               R"( cannot be a name here; give one that has no ".", "/" or "=", and )"
                               R"(does not start with "__" or "$")");
}

bool canRespell(const ParameterUse& use, const std::string& text) {
  if (use.kind == ParameterUse::Kind::Expression)
    return use.choice ? text.find_first_of("\"'\\\n") == std::string::npos : isExpressionName(text);
  return !isSpeltAsKey(use) || use.object->find(text) == nullptr;
}

Result<> applyParameterChanges(ProjectDraft& draft, std::vector<ParameterChange> changes) {
  // What lies deeper goes first, while the way to it stands, and so does what comes later in an `$expr`.
  std::ranges::stable_sort(changes, std::greater{}, [](const ParameterChange& change) {
    return std::tuple(change.use->at.size(), !isSpeltAsKey(*change.use), change.use->offset);
  });
  std::map<SourceFile*, FieldBatch> batches;
  std::set<std::tuple<const SourceFile*, DefId, FieldPath>> expressions;
  for (const ParameterChange& change : changes) {
    const ParameterUse* const use = change.use;
    const std::string& text = change.text;
    FieldSplices& fields =
        batches.try_emplace(use->file, draft.changes().change(*use->file)).first->second.of(use->def);
    Result<> result;
    if (isSpeltAsKey(*use)) {
      // Two former names of one parameter may stand side by side.
      FieldPath destination = use->at;
      destination.back() = text;
      if (!fields.has(destination)) result = fields.rename(use->at, text);
    } else {
      std::string written = fields.value(use->at).value_or("").asString();
      const Value before = Value::Object{{"$expr", written}};
      result = fields.set(use->at, written.replace(use->offset, use->text().size(), text));
      if (use->kind == ParameterUse::Kind::Expression &&
          expressions.emplace(use->file, use->def, use->at).second)
        warnOfReseeding(draft, before, Value::Object{{"$expr", written}}, [&] { return use->where(); });
    }
    if (!result) return result;
  }
  for (auto& entry : batches) {
    if (Result<> finished = entry.second.finish(); !finished) return finished;
  }
  return {};
}

std::vector<std::string> formerNamesIn(const Value& declaration) {
  const Value& was = declaration["was"];
  std::vector<std::string> names;
  if (was.isString()) names.push_back(was.asString());
  for (const Value& name : was.items()) names.push_back(name.asString());
  return names;
}

}  // namespace diorama
