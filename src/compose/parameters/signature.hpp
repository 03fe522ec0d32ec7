/// The parameters that a file declares or inherits, and the values that one instance gives them.
#pragma once

#include <cstddef>
#include <diorama/parameter.hpp>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compose/parameters/expressions.hpp"
#include "document/document.hpp"

namespace diorama {

struct Model;

inline constexpr std::size_t kMaxParameters = 1000;

/// A variant and all its bases have one set of names between them. Defaults are scoped as
/// overrides/composed_values.hpp describes, from the instance.
struct Signature {
  std::vector<PrefabParameter> parameters;
  /// By a parameter's index: a default that holds a `$param` or an `$expr`, as it is written.
  std::map<std::size_t, Value> computedDefaults;
  /// By a variant set's index and the former name of a choice: its present name.
  std::map<std::pair<std::size_t, std::string>, std::string> formerChoices;

  /// By a present name, or else a former one.
  std::optional<std::size_t> indexOf(std::string_view name) const;
  /// The value as the parameter takes it, with a choice under its present name. Fails with `bad-value`.
  Result<Value> accept(std::size_t index, Value value) const;
  /// Completes "… has no parameter NAME" with a suggestion, or with the names that there are.
  std::string adviceFor(std::string_view unknown) const;
};

/// A declaration that was ignored, or taken as a plain default.
struct DeclarationProblem {
  /// In the first file's `params`.
  std::string name;
  std::string message;
};

/// `files` are a file and then its bases, nearest first. `problems`, unless null, receives those of the
/// first. `model` is the base of the last, if that is a model.
std::shared_ptr<const Signature> signatureOf(std::span<const Document* const> files,
                                             std::vector<DeclarationProblem>* problems = nullptr,
                                             const Model* model = nullptr);

/// The value in force of each parameter, scoped from the instance. It is never changed once it is shared.
struct Arguments {
  std::shared_ptr<const Signature> signature;
  std::vector<Value> values;

  /// By a present or a former name; null when there is no such parameter.
  const Value* find(std::string_view name) const;
};
using SharedArguments = std::shared_ptr<const Arguments>;

/// Those of a file that has no parameters.
const SharedArguments& noArguments();

/// Whether given values are checked against their declarations. A variant has checked those that it passes to
/// its base, against declarations that may allow more.
enum class Checked : bool { No, Yes };

/// `given` holds computed values by name. One that is unknown or wrong is ignored, so the default stands.
SharedArguments resolveArguments(Expressions& expressions, const std::shared_ptr<const Signature>& signature,
                                 const Value& given, Checked checked = Checked::No);

}  // namespace diorama
