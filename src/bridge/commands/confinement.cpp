#include "bridge/commands/confinement.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/format/field_path.hpp"
#include "document/format/links.hpp"

namespace diorama::bridge {
namespace {

Failure refuseExpression(std::string_view place) {
  return fail("outside-project",
              fmt::format("an `$expr` in {} could name a file outside the project; give a value or a "
                          "`$param`, or write the expression in the file itself",
                          place));
}

bool climbsOut(std::string text) {
  std::ranges::replace(text, '\\', '/');
  return isAbsolute(text) || fmt::format("/{}/", text).find("/../") != std::string::npos;
}

bool isExpressionForPath(const FieldSpec& field, const Value& value) {
  if (field.syntax == Syntax::Materials) {
    return std::ranges::any_of(value.members(), [](const Value::Member& named) {
      return isExpressionForPath(*findField("material"), named.second);
    });
  }
  const bool holdsPath = field.file || std::ranges::any_of(field.members, [](const FieldSpec& each) {
                           return each.file.has_value();
                         });
  if (holdsPath && value.find("$expr") != nullptr) return true;
  return std::ranges::any_of(field.members, [&](const FieldSpec& member) {
    return isExpressionForPath(member, value[member.name.key]);
  });
}

/// `value` is a file, a node or an override, or holds such things `depth` objects down.
Result<> checkComputedPathsIn(const Value& value, int depth = 0) {
  for (const auto& [key, inner] : value.members()) {
    Result<> checked;
    if (depth > 0 || key == "root") {
      checked = checkComputedPathsIn(inner, std::max(depth - 1, 0));
    } else if (key == "nodes" || key == "children" || key == "overrides" || key == "variants") {
      checked = checkComputedPathsIn(inner, key == "variants" ? 3 : 1);
    } else if (key == "args" || key == "params") {
      checked = checkArgumentText(inner);
    } else if (const FieldSpec* field = nodeFieldTable().find(key);
               field != nullptr && isExpressionForPath(*field, inner)) {
      checked = refuseExpression(quote(key));
    }
    if (!checked) return checked;
  }
  return {};
}

}  // namespace

Result<> checkArgumentText(const Value& args) {
  if (args.find("$expr") != nullptr) return refuseExpression("an argument");
  if (isDollarForm(args)) return {};
  if (climbsOut(args.asString())) {
    return fail(
        "outside-project",
        fmt::format(
            R"(the argument {} could name a file outside the project; give a file as {{"$asset": PATH}})",
            quote(args.asString())));
  }
  for (std::size_t i = 0; (args.isArray() || args.isObject()) && i < args.size(); ++i) {
    if (Result<> checked = checkArgumentText(args.isArray() ? args[i] : args.members()[i].second); !checked)
      return checked;
  }
  return {};
}

Result<> checkComputedPaths(const Edit& edit) {
  if (edit.op != Edit::Op::Set)
    return checkComputedPathsIn(edit.text.empty() ? edit.value : Value::parse(edit.text).value_or(Value()));
  const FieldPath path = splitField(edit.field);
  // An address in the field may hold dots, so the override's own field may start at any key.
  const bool holdsAddress = path[0] == "overrides" || path[0] == "variants" || path[0] == "root";
  for (std::size_t start = 0; start < (holdsAddress ? std::min<std::size_t>(path.size(), 64) : 1); ++start) {
    if (Result<> checked = checkComputedPathsIn(nestedIn(std::span(path).subspan(start), edit.value));
        !checked)
      return checked;
  }
  return {};
}

}  // namespace diorama::bridge
