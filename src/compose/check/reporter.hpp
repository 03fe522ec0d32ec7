/// What the checks of one file share: the place that is being checked, and the list of problems.
#pragma once

#include <fmt/core.h>

#include <string>
#include <utility>

#include "compose/prefab_library.hpp"
#include "core/paths.hpp"
#include "document/format/field_path.hpp"

namespace diorama {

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
    for (const Diagnostic& d : diagnostics) {
      const bool named =
          d.where.file.empty() || d.message.find(fileNameOf(d.where.file)) != std::string::npos;
      if (d.where.line > 0) {
        out_.push_back(d);
      } else {
        report(d.severity, d.code, named ? d.message : d.where.file + ": " + d.message);
      }
    }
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
