/// Gives `$param` and `$expr` their values: in built-in fields, which hold them as Bindings, and in data.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "compose/parameters/signature.hpp"

namespace diorama {

/// Whether a value that a file of version 2 wrote holds a `$param` or an `$expr`, at any depth.
bool holdsComputed(const Value& value);
/// The indices of the parameters that such a value names. An `$expr` names those whose names are words of its
/// source, and sees no others.
std::vector<std::size_t> parametersNamedBy(const Value& value, const Signature& signature);
/// The value with each `$param` and `$expr` replaced. Its references are scoped from the instance that has
/// these arguments. Fails with `unknown-param`, `script`, or `unsupported` in a program that runs no Lua.
Result<Value> computedValue(Expressions& expressions, const Value& value, const Arguments& arguments);

/// Whether the field decides what a template is made of, as a path does. Such a field is computed when its
/// file is composed. Any other may be computed again for each instance, at the cost of an override.
bool shapesTemplate(const FieldSpec& field);
/// The value of a Binding as the file `writer` would spell it. Null leaves a path out.
Result<Value> boundValue(Expressions& expressions, const Binding& binding, const Arguments& arguments,
                         std::string_view writer);
/// The same as an override that gives that one field. Also fails with `bad-value`.
Result<Fields> boundField(Expressions& expressions, const Binding& binding, const Arguments& arguments,
                          std::string_view writer);

/// The fields of a node or an override that `writer` holds, scoped and computed. `arguments` are those of the
/// instance that lies `up` owners above the node. Returns the same object if nothing depends on either.
std::shared_ptr<const Fields> boundFields(Expressions& expressions,
                                          const std::shared_ptr<const Fields>& fields, const Document& writer,
                                          int up, const Arguments& arguments);
/// Whether other arguments could give composed fields other values.
bool dependsOnArguments(const Fields& fields);

/// The arguments of one instance, and those with which its template was composed.
struct ArgumentChange {
  const Arguments* now = nullptr;
  const Arguments* before = nullptr;

  /// Whether a value names a parameter that differs.
  bool reaches(const Value& value) const;
};
/// Gives the change for the instance that lies this many owners above a node.
using ChangeAbove = std::function<ArgumentChange(int up)>;

struct Rebound {
  Fields fields;
  /// The bits of Fields::set, among the transform and the switches, whose values in `fields` are new.
  std::uint16_t bits = 0;
  bool changesLook = false;
};
/// Computes again what depends on an argument that differs; nothing if none does.
std::optional<Rebound> rebind(Expressions& expressions, const Fields& fields, const ChangeAbove& changeAbove);

/// Whether a nested instance's composed `args` depend on an argument that differs.
bool argumentsChange(const Value& args, const ChangeAbove& changeAbove);
/// Those `args` by the arguments in force, as resolveArguments takes them.
Value argumentsNow(Expressions& expressions, const Value& args, const ChangeAbove& changeAbove);

}  // namespace diorama
