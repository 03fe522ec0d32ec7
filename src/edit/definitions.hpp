/// Node definitions as plain values: what they mention, and how they merge and come apart.
#pragma once

#include <cstdint>
#include <diorama/value.hpp>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "compose/overrides/composed_values.hpp"
#include "compose/overrides/override_rule.hpp"
#include "document/format/field_path.hpp"
#include "world/describe.hpp"

namespace diorama {

inline std::string emptyScene(int version) {
  return "{\n  \"diorama\": " + std::to_string(version) + ",\n  \"nodes\": {}\n}\n";
}

/// The key that `extract` gives the prefab's node for the source.
inline constexpr std::string_view kSourceKey = "source";

/// A string that names something outside its node.
enum class Mention : std::uint8_t { Ref, Prefab, Model, OtherFile };

/// May change `text`. `at` leads to the string, through arrays by their indices.
using MentionVisitor = std::function<void(Mention kind, const FieldPath& at, std::string& text)>;

/// Those of a node or an override, with its overrides and children. `version` is that of the format in the
/// file that wrote it: a field that came later names nothing.
void visitMentions(Value& node, const MentionVisitor& visit, int version = kFormatVersion);
/// Those of a file's top level, without its nodes.
void visitFileMentions(Value& settings, const MentionVisitor& visit, int version = kFormatVersion);
/// Those in the own text of one node, or of kFileDef. Each that the visitor changes is spliced in.
Result<> rewriteMentions(Document& document, DefId id, const MentionVisitor& visit);
/// The same for the whole file.
Result<> rewriteMentions(Document& document, const MentionVisitor& visit);
/// False when the node's own text surely holds no `$ref`. It is much quicker than a visit.
bool mayHoldRefs(const Fields& fields);

/// How the file at `to` writes a path that the file at `from` wrote. An absolute one stays.
std::string rebased(const std::string& written, const std::string& from, const std::string& to);
/// A visitor that does so to every path.
MentionVisitor rebasing(std::string from, std::string to);

/// `mergeOverride` by splices, for the node's own fields or for the override at `holder`. Only the values
/// that `over` gives are touched.
Result<> mergeInto(Document& document, DefId id, const FieldPath& holder, const Value& over);
Result<> mergeInto(FieldSplices& splices, const FieldPath& holder, const Value& over);

struct ChildDefinition {
  /// As Place::holder.
  std::string holder;
  std::string key;
  Value node;
};

/// Takes the node's `children`, and those of its overrides, out of it.
std::vector<ChildDefinition> takeChildren(Value& node);

/// `wanted` if it is not taken, else the same stem with a higher number.
std::string freeKey(std::string_view wanted, const std::function<bool(const std::string&)>& taken);

}  // namespace diorama
