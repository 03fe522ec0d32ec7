#include "prefabs/written_nodes.hpp"

#include <algorithm>

namespace diorama::editor {
namespace {

/// The length of the string or the comment that the text starts with, or else 1.
std::size_t leadingTokenSize(std::string_view text) {
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  if (!text.starts_with('"')) return 1;
  std::size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

}  // namespace

WrittenNodes::WrittenNodes(const Stage& stage)
    : world_(stage.world()), path_(stage.scene().path()), text_(stage.scene().text()) {
  lineStarts_.push_back(text_.starts_with("\xEF\xBB\xBF") ? 3 : 0);
  for (std::size_t end = text_.find('\n'); end != std::string::npos; end = text_.find('\n', end + 1))
    lineStarts_.push_back(end + 1);
}

std::string_view WrittenNodes::from(const Location& where) const {
  if (where.file != path_ || where.line < 1 || where.line > static_cast<int>(lineStarts_.size())) return {};
  std::size_t at = lineStarts_[static_cast<std::size_t>(where.line) - 1];
  for (int column = 1; column < where.column && at < text_.size(); ++column) {
    ++at;
    while (at < text_.size() && (static_cast<unsigned char>(text_[at]) & 0xC0U) == 0x80U) ++at;
  }
  return std::string_view(text_).substr(at);
}

std::string_view WrittenNodes::textOf(NodeId node) const {
  std::string_view text = from(world_.location(node));
  while (!text.empty() && text[0] != '{') text.remove_prefix(leadingTokenSize(text));
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); at += leadingTokenSize(text.substr(at))) {
    if (text[at] == '{') ++depth;
    if (text[at] == '}' && --depth == 0) return text.substr(0, at + 1);
  }
  return {};
}

Value WrittenNodes::of(NodeId node) const { return Value::parse(textOf(node)).value_or(Value()); }

std::string WrittenNodes::keyAt(NodeId node, const Location& where) const {
  const std::string_view rest = from(where);
  const std::string_view own = rest.empty() ? rest : textOf(node);
  if (own.empty() || rest.data() < own.data() || rest.data() >= own.data() + own.size()) return "";
  return Value::parse(rest.substr(0, leadingTokenSize(rest))).value_or(Value()).asString();
}

}  // namespace diorama::editor
