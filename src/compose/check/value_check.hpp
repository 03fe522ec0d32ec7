/// Checks the values that one file writes: files, references, expressions, components and arguments.
#pragma once

#include <diorama/components.hpp>
#include <optional>
#include <set>
#include <string>

#include "compose/address/ambiguity.hpp"
#include "compose/check/part_finder.hpp"
#include "compose/check/reporter.hpp"

namespace diorama {

class ValueCheck {
 public:
  /// A type in `scripted` is never reported as unknown.
  ValueCheck(Library& library, PartFinder& finder, Reporter& reporter, const ComponentRegistry& registry,
             const std::set<std::string>& scripted);

  /// The values of a node or an override, at the reporter's place. `instance` has the signature that its
  /// `args` must fit, and may be null.
  void checkFields(const Fields& fields, const Arguments* instance, std::string_view prefabName = {});
  /// The forms in free-form data.
  void checkData(const Value& data);
  void checkNamedFile(const FileField& file);
  /// Reports a computed value that failed, unless the same was reported before.
  void reportFailure(const Diagnostic& failure, std::string_view prefix = {});

  /// Each search for a similar name goes through the file's keys, so only the first mistakes get one.
  bool maySuggest();
  /// For an address that was traced. Of one that names nothing, only a former address says more than that.
  static std::optional<Ambiguity> doubtAbout(std::string_view address, const AddressTrace& trace, bool found);

 private:
  void checkForm(const Value& form);
  /// Lua reads a misspelt name as nil, and may well compute a result from that.
  void checkNames(const Value& computed);
  void checkAddress(const std::string& address, std::string_view code, std::string_view advice);
  void checkComputedSize(const Fields& fields);
  void checkBinding(const Binding& binding, std::string_view material);
  void checkArguments(const Value& args, const Signature& signature, std::string_view prefabName);
  void checkComponent(const std::string& name, const Value& values);
  /// The value with each `$param` and `$expr` that can be computed replaced by its result.
  Value computed(Value value);

  Library& library_;
  PartFinder& finder_;
  Reporter& reporter_;
  const ComponentRegistry& registry_;
  const std::set<std::string>& scripted_;
  const Document& document_;
  const Arguments& arguments_;
  AddressTrace trace_;
  std::size_t suggestions_ = 0;
  std::set<std::string> failures_;
};

}  // namespace diorama
