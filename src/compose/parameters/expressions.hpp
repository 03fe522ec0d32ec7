/// Computes `$expr` values with the host's Lua, and remembers the results.
#pragma once

#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <functional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace diorama {

/// Computes the value of a `$expr`, in which each member of `names` is a variable.
using Evaluator = std::function<Result<Value>(const std::string& source, const Value& names)>;

class Expressions {
 public:
  /// Without an evaluator a `$expr` is null. Set it before anything is loaded.
  void setEvaluator(Evaluator evaluator) { evaluator_ = std::move(evaluator); }
  bool hasEvaluator() const { return static_cast<bool>(evaluator_); }
  Result<Value> evaluate(const std::string& source, const Value& names = {});

  /// Composition goes on when a computed value fails or does not fit its field, and says so here.
  void noteFailure(const Diagnostic& failure);
  /// Whether any has failed. Until one has, a check need not compose instances to look for failures.
  bool hasFailed() const { return hasFailed_; }

  /// The images and material files that computed fields have named so far.
  std::set<std::string> computedPaths;

  /// While it lives, failures are appended to a list: each once, and only the first few.
  class Listener {
   public:
    Listener(Expressions& expressions, Diagnostics& failures)
        : expressions_(expressions), outer_(std::exchange(expressions.failures_, &failures)) {}
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    ~Listener() { expressions_.failures_ = outer_; }

   private:
    Expressions& expressions_;
    Diagnostics* outer_;
  };

 private:
  Evaluator evaluator_;
  /// By the source; and for one that names parameters, by the source followed by their values.
  std::unordered_map<std::string, Result<Value>> results_;
  std::unordered_map<std::string, Result<Value>> resultsWithNames_;
  Diagnostics* failures_ = nullptr;
  bool hasFailed_ = false;
};

}  // namespace diorama
