#include "edit/edits/parameter_defaults.hpp"

#include "document/format/declarations.hpp"
#include "edit/edits/computed_text.hpp"

namespace diorama {
namespace {

/// The keys of an object that are names of the parameter, present or former.
std::vector<std::string> namesIn(const Value& object, const Signature& signature, std::size_t index) {
  std::vector<std::string> names;
  for (const auto& member : object.members()) {
    if (signature.indexOf(member.first) == index) names.push_back(member.first);
  }
  return names;
}

/// Whether an entry of `params` has the keys of a declaration, and is not just a default.
bool hasDeclarationKeys(const Value& written, const PrefabParameter& parameter) {
  return isDeclaration(written) || (isMergeable(written) && parameter.field.type != FieldType::Any);
}

}  // namespace

Result<> writeDefault(const Editing& file, const Signature& signature, std::size_t index,
                      const Value& value) {
  Document& document = file.document();
  const PrefabParameter& parameter = signature.parameters[index];
  const std::vector<std::string> declared = namesIn(document.file().params, signature, index);
  if (document.hasBase()) {
    const std::vector<std::string> preset =
        namesIn(document.value(document.root())["args"], signature, index);
    const Template* base = file.view.templateOf(document.root());
    const bool isInherited = base != nullptr && base->arguments->find(parameter.field.name) != nullptr;
    if (!preset.empty() || (declared.empty() && isInherited))
      return document.set(document.root(), {"args", preset.empty() ? parameter.field.name : preset.back()},
                          value);
  }
  const std::string& name = declared.empty() ? parameter.field.name : declared.back();
  const Value written = document.file().params[name];
  if (!hasDeclarationKeys(written, parameter)) {
    const PrefabParameter plain{{.name = name, .type = parameter.field.type, .array = parameter.field.array}};
    return document.set(kFileDef, {"params", name}, declarationWithDefault(plain, value));
  }
  // Without a type, the new default would decide it.
  const Result<FieldInfo> inferred = declaredField(name, Value::Object{{"default", value}}, "doc");
  const bool keepsType =
      written.find("type") != nullptr || (inferred && inferred->type == parameter.field.type);
  return document.set(kFileDef, {"params", name, "default"}, value).and_then([&] {
    return keepsType
               ? Result<>{}
               : document.set(kFileDef, {"params", name, "type"}, declaredTypeName(parameter.field.type));
  });
}

Result<> eraseDefault(const Editing& variant, const Signature& signature, std::size_t index) {
  Document& document = variant.document();
  Result<> result;
  for (const std::string& name : namesIn(document.value(document.root())["args"], signature, index)) {
    if (result) result = document.unset(document.root(), {"args", name});
  }
  for (const std::string& name : namesIn(document.file().params, signature, index)) {
    FieldPath path{"params", name};
    if (hasDeclarationKeys(document.file().params[name], signature.parameters[index]))
      path.emplace_back("default");
    if (result) result = document.unset(kFileDef, path);
  }
  return result;
}

}  // namespace diorama
