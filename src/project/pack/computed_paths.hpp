/// Finds the files that a `$param` or an `$expr` may name, whichever choices an instance makes.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "compose/parameters/expressions.hpp"
#include "document/document.hpp"
#include "document/format/field_table.hpp"

namespace diorama {

/// It composes nothing. The values of a parameter are all those that any of the scenes declares for that name
/// or gives to it, so it may also find a path that no instance computes.
class ComputedPaths {
 public:
  /// Receives a path as the file `holder` would write it, and returns whether there is such a file.
  using Take = std::function<bool(const std::string& holder, const std::string& written, FileRole role)>;

  explicit ComputedPaths(Expressions& expressions) : expressions_(expressions) {}

  /// Notes a scene's parameters, arguments and computed paths. The main scene comes first.
  void read(const Document& document);
  /// Calls `take` for each path that the scenes read since the last call have made possible.
  void find(const Take& take);
  /// A `computed-path` warning for each field whose files are not all known, or are not all there.
  Diagnostics warnings() const;

 private:
  struct Parameter {
    /// By their text, and scoped from the file that gave them.
    std::map<std::string, Value> values;
    /// The texts of the defaults and choices among them.
    std::set<std::string> declared;
    /// Whether `--arg` may give it a value that no scene lists.
    bool open = false;
  };

  /// A computed value: of a field that may name files, or else of an argument or a default.
  struct Formula {
    std::string holder;
    Value value;
    const FieldSpec* field = nullptr;
    /// The parameter that receives the results, if there is no field.
    std::string parameter{};
    Location where{};
    /// How many values its parameters had between them when it was last computed.
    std::optional<std::size_t> computedFrom{};
    std::string problem{};
  };

  void readParameters(const Document& document);
  void readFields(const Document& document, DefId def, const Fields& fields);
  void give(const std::string& name, Value value, const std::string& holder);
  void addFormula(Formula formula, const Document* document = nullptr, DefId def = kFileDef);
  std::vector<std::string> namesIn(const Value& value) const;
  /// The parameters that a value names, and those from which these are computed.
  std::set<std::string> sourcesOf(const Value& value) const;
  /// Returns whether a parameter gained a value.
  bool compute(Formula& formula, const Take& take);
  bool takeResult(Formula& formula, Value result, bool isDeclared, const Take& take);

  Expressions& expressions_;
  std::map<std::string, Parameter, std::less<>> parameters_;
  std::vector<Formula> formulas_;
  /// The indices of the formulas that give each parameter values.
  std::multimap<std::string, std::size_t> feeding_;
  std::set<std::tuple<std::string, std::string, std::string>> known_;
  bool readMain_ = false;
};

}  // namespace diorama
