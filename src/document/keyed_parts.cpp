#include "document/keyed_parts.hpp"

#include "core/scanner.hpp"
#include "core/utf8.hpp"
#include "document/encoding.hpp"
#include "document/fields.hpp"

namespace diorama {

void LinkVisitor::components(Value& components) const {
  if (!components.isObject()) return;
  for (auto& [type, fields] : components.editMembers()) {
    if (!fields.isObject()) continue;
    for (auto& [name, value] : fields.editMembers()) {
      if (type == "Material" && name == "map") field(value, FileRole::Image, false);
      if (type == "Material" && name == "base") field(value, FileRole::Material, false);
      if (type == "Make" && name == "fn") field(value, FileRole::Script, true);
      if ((type == "Make" && name == "args") || !isBuiltInComponent(type)) data(value);
    }
  }
}

void LinkVisitor::topLevel(std::string_view key, Value& value) const {
  if (Value* const image = value.find("environment"); key == "env" && image != nullptr)
    field(*image, FileRole::Image, false);
  if (key != "scripts" || !value.isObject()) return;
  for (Value::Member& script : value.editMembers()) field(script.second, FileRole::Script, false);
}

void LinkVisitor::data(Value& value) const {
  if (value.isArray()) {
    for (Value& item : value.editItems()) data(item);
  } else if (Value* const address = value.find("$ref")) {
    reference(*address);
  } else if (Value* const file = value.find("$asset")) {
    asset(*file);
  } else if (value.isObject()) {
    for (Value::Member& member : value.editMembers()) data(member.second);
  }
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
