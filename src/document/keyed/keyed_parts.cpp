#include "document/keyed/keyed_parts.hpp"

#include "core/scanner.hpp"
#include "core/utf8.hpp"
#include "document/encoding.hpp"
#include "document/format/fields.hpp"

namespace diorama {

const FieldSpec* fieldOfKeyedComponent(std::string_view type) {
  for (const FieldSpec& field : nodeFieldTable()) {
    if (field.syntax == Syntax::Object && field.keyed == type) return &field;
  }
  return nullptr;
}

void visitKeyedLinks(Value& components, int version, const LinkVisitor& visit) {
  if (!components.isObject()) return;
  for (auto& [type, fields] : components.editMembers()) {
    if (const FieldSpec* const field = fieldOfKeyedComponent(type)) {
      visitLinks(fields, *field, version, visit);
    } else if (type == kKeyedNode) {
      visitLinks(fields, nodeFieldTable(), version, visit);
    } else if (!isBuiltInComponent(type)) {
      visitDataLinks(fields, visit);
    }
  }
}

void visitKeyedLinks(std::string_view key, Value& value, int version, const LinkVisitor& visit) {
  const FieldSpec* const field = fileFieldTable().find(key);
  if (field != nullptr && field->file != FileRole::Schema && !field->isStructure())
    visitLinks(value, *field, version, visit);
}

bool isKeyedText(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    const Result<DecodedText> decoded = decodeText(std::string(bytes), "");
    return decoded && isKeyedText(decoded->text);
  }
  Scanner scanner(bytes, bytes.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0);
  bool keyed = false;
  scanner.attempt([&] {
    if (!scanner.take('{')) return;
    for (std::string scratch; !scanner.take('}'); scanner.separator('}')) {
      const std::string_view key = scanner.key(scratch);
      keyed = key == "entities";
      if (keyed || key == "nodes") return;
      scanner.skip();
    }
  });
  return keyed;
}

}  // namespace diorama
