/// Declarations of a script's fields and of a file's parameters, which are written alike.
#pragma once

#include <diorama/components.hpp>
#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <string>
#include <string_view>

namespace diorama {

/// Whether it is an object with `type` or `default`. Any other value is a plain default.
bool isDeclaration(const Value& written);

/// The field that a default or a declaration describes. `alsoAllowed` is one more key that a declaration may
/// have, which the caller reads itself. Fails with `bad-value`.
Result<FieldInfo> declaredField(const std::string& name, const Value& written, std::string_view alsoAllowed);

/// The name by which a declaration gives this type.
std::string_view declaredTypeName(FieldType type);

}  // namespace diorama
