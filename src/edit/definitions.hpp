/// Node definitions as plain values: visiting their references and paths, merging them, and splitting off
/// their children.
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
#include "document/format/field_table.hpp"
#include "world/describe.hpp"

namespace diorama {

/// The table for the fields of a node, or of kFileDef.
inline FieldList fieldTableOf(DefId def) { return def == kFileDef ? fileFieldTable() : nodeFieldTable(); }

inline std::string emptyScene(int version) {
  return "{\n  \"diorama\": " + std::to_string(version) + ",\n  \"nodes\": {}\n}\n";
}

/// The key of the node to which `extract` moves the extracted node's source, inside the new prefab.
inline constexpr std::string_view kSourceKey = "source";

/// Whether the field says what a node is, so that `extract` moves it to the new prefab's root. The others
/// place the node in its scene.
bool goesToRoot(std::string_view field);

/// The kinds of string that name something outside their node.
enum class Mention : std::uint8_t { Ref, Prefab, Model, OtherFile };

/// Receives a reference or a path, and may change `text`. `at` leads to the string, with indices for arrays.
using MentionVisitor = std::function<void(Mention kind, const FieldPath& at, std::string& text)>;

/// Visits the references and paths in a node or an override, including its overrides and children. `version`
/// is the format version of the file that wrote it; fields from later versions are skipped.
/// For a file's top level, pass fileFieldTable() as `rows`.
void visitMentions(Value& object, const MentionVisitor& visit, int version = kFormatVersion,
                   FieldList rows = nodeFieldTable());
/// The same for a node or an override that leaves its file, so also for each `parent` that is `__root`.
void visitAllMentions(Value& object, const MentionVisitor& visit, int version = kFormatVersion);
/// Calls `change` with a node's own fields, and splices in what it changes.
Result<> rewriteFields(Document& document, DefId id, const std::function<Result<>(Value& fields)>& change);
/// Visits the references and paths in one node's own text, or in the top-level fields for kFileDef, and
/// splices in each one that the visitor changes.
Result<> rewriteMentions(Document& document, DefId id, const MentionVisitor& visit);
/// Rewrites the references and paths of every node in the file, and of its top-level fields.
Result<> rewriteMentions(Document& document, const MentionVisitor& visit);
/// False when the node's own text surely holds no `$ref`. It is much quicker than a visit.
bool mayHoldRefs(const Fields& fields);

/// Converts a path written in the file `from` to how the file `to` would write it. An absolute path is
/// unchanged.
std::string rebased(const std::string& written, const std::string& from, const std::string& to);
/// A visitor that applies `rebased` to every path.
MentionVisitor rebasing(std::string from, std::string to);

/// Merges `over` into the node's own fields, or into its override at `holder`, by the rule of
/// `mergeOverride`. Only the values that `over` gives are spliced.
Result<> mergeInto(Document& document, DefId id, const FieldPath& holder, const Value& over);
Result<> mergeInto(FieldSplices& splices, const FieldPath& holder, const Value& over, int version);

struct ChildDefinition {
  /// The address of the override that adds the child; "" for one of the node's own `children`.
  std::string holder;
  std::string key;
  Value node;
};

/// Takes the node's `children`, and those of its overrides, out of it.
std::vector<ChildDefinition> takeChildren(Value& node);

/// Returns `wanted` if it is not taken, or else the same stem with a higher number.
std::string freeKey(std::string_view wanted, const std::function<bool(const std::string&)>& taken);

}  // namespace diorama
