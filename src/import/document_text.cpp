#include "import/document_text.hpp"

#include <algorithm>

namespace diorama::importing {
namespace {

constexpr std::size_t kLineWidth = 160;

/// Whether each member of an object with this key gets a line.
bool listsByLine(std::string_view key) {
  return key == "nodes" || key == "children" || key == "overrides" || key == "variants" || key == "scripts";
}

/// Appends the value on one line. It gives up, and returns false, at a list of nodes or past `end`.
bool appendLine(std::string& out, const Value& value, std::size_t end) {
  if (!value.isObject() && !value.isArray()) {
    out += value.text();
  } else if (value.size() == 0) {
    out += value.isObject() ? "{}" : "[]";
  } else if (value.isArray()) {
    const char* separator = "[";
    for (const Value& item : value.items()) {
      out += std::exchange(separator, ", ");
      if (!appendLine(out, item, end)) return false;
    }
    out += ']';
  } else {
    const char* separator = "{ ";
    for (const auto& [key, member] : value.members()) {
      out += std::exchange(separator, ", ") + Value(key).text() + ": ";
      if ((listsByLine(key) && member.size() > 1) || !appendLine(out, member, end)) return false;
    }
    out += " }";
  }
  return out.size() <= end;
}

void append(std::string& out, const Value& value, const std::string& indent, bool byLine) {
  const std::size_t start = out.size();
  const bool isPlain = !value.isObject() && std::ranges::none_of(value.items(), [](const Value& item) {
    return item.isObject() || item.isArray();
  });
  if (isPlain || value.size() == 0 || !byLine) {
    const std::size_t lineStart = out.rfind('\n') + 1;
    if (appendLine(out, value, isPlain || value.size() == 0 ? std::string::npos : lineStart + kLineWidth))
      return;
    out.resize(start);
  }

  const std::string inner = indent + "  ";
  const char* separator = value.isObject() ? "{\n" : "[\n";
  for (const auto& [key, member] : value.members()) {
    out += std::exchange(separator, ",\n") + inner + Value(key).text() + ": ";
    append(out, member, inner, listsByLine(key));
  }
  for (const Value& item : value.items()) {
    out += std::exchange(separator, ",\n") + inner;
    append(out, item, inner, false);
  }
  out += '\n' + indent + (value.isObject() ? '}' : ']');
}

}  // namespace

std::string documentText(const Value& document) {
  std::string text;
  append(text, document, "", true);
  return text + '\n';
}

}  // namespace diorama::importing
