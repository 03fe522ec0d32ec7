/// Rewrites the `$param`s and `$expr`s of text that leaves the file whose parameters they name.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "compose/parameters/binding.hpp"
#include "edit/definitions.hpp"
#include "edit/file_view.hpp"

namespace diorama {

/// A built-in field whose value is or holds a `$param` or an `$expr`, or one such form in data.
struct ComputedPlace {
  FieldPath at;
  /// Null in a component, `args` or `make.args`.
  const FieldSpec* field = nullptr;
  Value value;
};

/// Those in a node or an override and in its overrides, but not in its children.
std::vector<ComputedPlace> computedPlacesIn(const Value& node);

/// Gives what takes the place of a computed value. Null leaves a built-in field out.
using ComputedRewrite = std::function<Result<Value>(const ComputedPlace& place)>;
/// Rewrites each of `computedPlacesIn(node)`, and stops at the first failure.
Result<> rewriteComputed(Value& node, const ComputedRewrite& rewrite);

/// The indices of the parameters that any text of a file names.
std::set<std::size_t> parametersUsedIn(const Document& document, const Signature& signature);

/// The value with `written[i]`, which may itself be computed, in place of each use of parameter `i`. Fails if
/// an `$expr` would have to spell a reference or an asset.
Result<Value> withParametersAs(Value value, const Signature& signature, std::span<const Value> written);

inline Value paramForm(const std::string& name) { return Value::Object{{"$param", name}}; }
/// An entry of `params` that declares the parameter with this default. A variant set becomes a string.
Value declarationWithDefault(const PrefabParameter& parameter, Value value);

/// The arguments of one instance, as the file around it would write them.
class ArgumentText {
 public:
  /// `args` are written in the file of `outer`. `fromPrefab` respells the references among the defaults.
  ArgumentText(const FileView& outer, const Signature& signature, const Value& args,
               const MentionVisitor& fromPrefab);
  /// The file's own parameters, each of which stands for itself.
  explicit ArgumentText(const FileView& view);

  const Signature& signature() const { return *values_.signature; }
  /// The parameter's value by the outer file's defaults.
  const Value& value(std::size_t index) const { return values_.values[index]; }
  /// That value, or what computes it from the outer file's parameters. Fails if no text can.
  Result<Value> written(std::size_t index) const;

  /// The result of a computed value. `fromWriter` respells a path or an address that a string gives it.
  Result<Value> valueOf(const ComputedPlace& place, const MentionVisitor& fromWriter) const;
  /// The same, unless it depends on the outer file's parameters: then it stays computed, from those.
  Result<Value> respelt(const ComputedPlace& place, const MentionVisitor& fromWriter) const;

 private:
  void carryDefault(std::size_t index, std::vector<bool>& settled);
  Result<Value> carried(const Value& computed) const;

  Expressions* expressions_;
  int outerVersion_;
  Arguments values_;
  std::vector<Value> written_;
  /// The parameters whose computed defaults no text of the outer file can give.
  std::set<std::size_t> unwritable_;
};

}  // namespace diorama
