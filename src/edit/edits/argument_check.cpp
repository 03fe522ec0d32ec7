#include "edit/edits/argument_check.hpp"

#include <fmt/core.h>

#include "compose/parameters/binding.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/format/links.hpp"

namespace diorama {
namespace {

const Arguments& ownArguments(const FileView& view) {
  return *view.library().standard(view.file()).arguments;
}

std::vector<const Document*> declaringFiles(const FileView& view) {
  std::vector<const Document*> files{&view.document()};
  for (const SourceFile* base : view.library().standard(view.file()).bases) {
    if (base->document) files.push_back(base->document.get());
  }
  return files;
}

Result<> checkAgainst(const FileView& view, const Signature& signature, const SourceFile& prefab,
                      const Value& args) {
  for (const auto& [name, written] : args.members()) {
    const std::optional<std::size_t> index = signature.indexOf(name);
    if (!index) {
      return fail("unknown-field", fmt::format("{} has no parameter {}{}", fileNameOf(prefab.path),
                                               quote(name), signature.adviceFor(name)));
    }
    const Result<Value> value = computedValue(view.library().expressions(), written, ownArguments(view));
    if (!value && value.error().first().code != "unsupported") return fail(value.error());
    if (const Result<Value> accepted = value ? signature.accept(*index, *value) : Value(); !accepted)
      return fail("bad-value", "the argument " + accepted.error().first().message);
  }
  return {};
}

}  // namespace

Result<> checkParamsDeclared(const FileView& view, const Value& value) {
  Result<> result;
  if (view.document().file().version < 2) return result;
  walkForms(value, nullptr, [&](const Value& form) {
    if (result && isParamForm(form))
      result = computedValue(view.library().expressions(), form, ownArguments(view))
                   .map([](const Value& /*value*/) {});
  });
  return result;
}

Result<> checkArguments(const FileView& view, const Template* instanceOf, const Value& args) {
  return instanceOf != nullptr
             ? checkAgainst(view, *instanceOf->arguments->signature, *instanceOf->file, args)
             : Result<>{};
}

Result<> checkArgumentsOf(const FileView& view, const Value& node) {
  if (node["args"].size() == 0 || node["prefab"].asString().empty()) return {};
  Library& library = view.library();
  SourceFile& prefab = library.used(view.file(), {.kind = Source::Prefab, .path = node["prefab"].asString()});
  const Value given =
      computedValue(library.expressions(), node["args"], ownArguments(view)).value_or(Value());
  const std::shared_ptr<Configuration> configuration = configurationWith(library, prefab, given);
  return checkAgainst(view, *configuration->arguments->signature, prefab, node["args"]).and_then([&] {
    return library.checkRoomIn(view.file(), *configuration);
  });
}

Result<> checkDeclaration(const FileView& view, std::string_view name) {
  std::vector<DeclarationProblem> problems;
  signatureOf(declaringFiles(view), &problems);
  for (const DeclarationProblem& problem : problems) {
    if (name.empty() || problem.name == name)
      return fail("bad-value", fmt::format("the parameter {}: {}", quote(problem.name), problem.message),
                  {view.file().path});
  }
  return {};
}

Result<> checkStillDeclared(const FileView& view, const Signature& before) {
  const Document& document = view.document();
  const std::shared_ptr<const Signature> now = signatureOf(declaringFiles(view));
  if (now->parameters.size() >= before.parameters.size()) return {};
  std::vector<DefId> nodes = document.nodesWith(Traits::kRare);
  nodes.push_back(kFileDef);
  for (const DefId def : nodes) {
    for (const std::size_t index : parametersNamedBy(document.value(def), before)) {
      const std::string& name = before.parameters[index].field.name;
      if (now->indexOf(name)) continue;
      return fail(
          "unknown-param",
          fmt::format("{} still uses the parameter {}; give that a value of its own first",
                      def == kFileDef ? "a default or a choice" : quote(document[def].key), quote(name)),
          {view.file().path});
    }
  }
  return {};
}

}  // namespace diorama
