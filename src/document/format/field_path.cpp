#include "document/format/field_path.hpp"

#include <algorithm>
#include <charconv>

namespace diorama {
namespace {

void listOverrides(const Value& holder, const WrittenOverride& outer, std::vector<WrittenOverride>& into) {
  for (const auto& [address, fields] : holder["overrides"].members()) {
    WrittenOverride written{outer.at.empty() ? address : outer.address + "/" + address, outer.at, &fields};
    written.at.insert(written.at.end(), {"overrides", address});
    into.push_back(written);
    listOverrides(fields, written, into);
  }
}

}  // namespace

FieldPath splitField(std::string_view field) {
  FieldPath path = split(field, '.');
  if (path.size() < 3 || path[0] != "materials") return path;
  const auto isKey = [](const std::string& segment) {
    return !segment.empty() && materialFieldTable().find(segment);
  };
  const auto key = std::find_if(path.rbegin(), path.rend() - 2, isKey);
  const auto end = key == path.rend() - 2 ? path.end() : key.base() - 1;
  path[1] = dotted({path.begin() + 1, end});
  path.erase(path.begin() + 2, end);
  return path;
}

FieldPath pathOfField(const FieldSpec& field, std::string_view material) {
  const FieldPath path = split(field.name.whole, '.');
  return material.empty() ? path : joined({"materials", std::string(material)}, std::span(path).subspan(1));
}

Value nestedIn(std::span<const std::string> path, Value value) {
  for (std::size_t i = path.size(); i > 0; --i) {
    Value outer = Value::Object{};
    outer.set(path[i - 1], std::move(value));
    value = std::move(outer);
  }
  return value;
}

FieldPath joined(FieldPath start, std::span<const std::string> rest) {
  start.insert(start.end(), rest.begin(), rest.end());
  return start;
}

std::string dotted(std::span<const std::string> path) {
  std::string text;
  for (const std::string& segment : path) text += (text.empty() ? "" : ".") + segment;
  return text;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> segments;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    segments.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return segments;
}

std::optional<std::size_t> parseIndex(std::string_view segment) {
  std::size_t index = 0;
  const char* end = segment.data() + segment.size();
  const auto [stop, error] = std::from_chars(segment.data(), end, index);
  return error == std::errc{} && stop == end ? std::optional(index) : std::nullopt;
}

const Value* valueAt(const Value& root, std::span<const std::string> path) {
  const Value* value = &root;
  for (const std::string& key : path) {
    if (const std::optional<std::size_t> index = value->isArray() ? parseIndex(key) : std::nullopt) {
      value = *index < value->size() ? &(*value)[*index] : nullptr;
    } else {
      value = value->find(key);
    }
    if (value == nullptr) break;
  }
  return value;
}

std::vector<WrittenOverride> writtenOverrides(const Value& node) {
  std::vector<WrittenOverride> overrides;
  listOverrides(node, {}, overrides);
  return overrides;
}

std::vector<WrittenOverride> writtenChoiceOverrides(const Value& settings) {
  std::vector<WrittenOverride> overrides;
  for (const auto& [set, choices] : settings["variants"].members()) {
    for (const auto& [choice, block] : choices.members()) {
      for (const auto& [address, fields] : block.members()) {
        if (address == kFormerChoicesKey) continue;
        const WrittenOverride written{address, {"variants", set, choice, address}, &fields};
        overrides.push_back(written);
        listOverrides(fields, written, overrides);
      }
    }
  }
  return overrides;
}

std::string addressOfOverride(const FieldPath& at) {
  std::string address = at[1];
  for (std::size_t i = 3; i < at.size(); i += 2) address += "/" + at[i];
  return address;
}

std::string holderOf(const Document& document, DefId def) {
  const Definition& node = document[def];
  return node.holder < 0 ? std::string() : document.overrideAddress(node.parent, node.holder);
}

}  // namespace diorama
