/// What the checks of one file share: the place that is being checked, and the list of problems.
#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>

#include "compose/prefab_library.hpp"
#include "core/paths.hpp"
#include "document/format/field_path.hpp"

namespace diorama {

/// Gives a problem with a file the place where that file is used, unless it has a line of its own.
template <class Locate>
void placeAtUse(Diagnostic& problem, const Locate& locate) {
  if (problem.where.line > 0) return;
  const std::string& file = problem.where.file;
  if (!file.empty() && problem.message.find(fileNameOf(file)) == std::string::npos)
    problem.message.insert(0, file + ": ");
  problem.where = locate();
}

class Reporter {
 public:
  Reporter(const Document& document, Diagnostics& out) : document_(document), out_(out) {}

  /// Extends the path of the field being checked, while it lives.
  class Step {
   public:
    Step(Reporter& reporter, const FieldPath& keys) : path_(reporter.path), size_(path_.size()) {
      path_.insert(path_.end(), keys.begin(), keys.end());
    }
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;
    ~Step() { path_.resize(size_); }

   private:
    FieldPath& path_;
    std::size_t size_;
  };

  void report(Severity severity, std::string code, std::string message) {
    out_.push_back({severity, std::move(code), document_.locate(def, path), std::move(message)});
  }
  void warn(std::string code, std::string message) {
    report(Severity::Warning, std::move(code), std::move(message));
  }

  /// Passes on problems with a file that this field names. Those with no line of their own get this one.
  void relay(const Diagnostics& diagnostics) {
    for (const Diagnostic& d : diagnostics)
      placeAtUse(out_.emplace_back(d), [&] { return document_.locate(def, path); });
  }
  template <class T>
  void relay(const Result<T>& result) {
    if (!result) relay(result.error().diagnostics);
  }

  DefId def = kFileDef;
  FieldPath path;

 private:
  const Document& document_;
  Diagnostics& out_;
};

/// Adds the way out to a cause that suggests none.
inline std::string advised(const std::string& cause, std::string_view advice) {
  return cause.ends_with('?') ? cause : fmt::format("{}; {}", cause, advice);
}

}  // namespace diorama
