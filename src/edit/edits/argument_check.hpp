/// Refuses an edit whose arguments or parameters `diorama check` would report.
#pragma once

#include "edit/file_view.hpp"

namespace diorama {

/// Fails with `unknown-param` for a `$param` that the file does not declare, anywhere in the value.
Result<> checkParamsDeclared(const FileView& view, const Value& value);
/// Checks `args` as the file writes them against the parameters of the instance that takes them. With a null
/// template there is nothing to check against.
Result<> checkArguments(const FileView& view, const Template* instanceOf, const Value& args);
/// The same for a node's definition that names its prefab.
Result<> checkArgumentsOf(const FileView& view, const Value& node);
/// Checks one of the file's `params`, as the text has it now.
Result<> checkDeclaration(const FileView& view, std::string_view name);
/// Fails with `unknown-param` where the text, as it is now, names one of the parameters `before` that it has
/// ceased to declare.
Result<> checkStillDeclared(const FileView& view, const Signature& before);

}  // namespace diorama
