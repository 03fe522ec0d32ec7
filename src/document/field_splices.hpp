/// Changes to the fields in one node's own text. Nothing here asks whether the result is a valid node.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "document/document.hpp"
#include "document/entry.hpp"
#include "document/layout.hpp"
#include "document/outline.hpp"

namespace diorama {

/// Fails for what no file can hold: a live node, NaN, infinity, or text that is not UTF-8.
Result<> checkWritable(const Value& value);

/// Where spaces and comments stand round a member: its lead, its tail, and just inside its brackets.
enum class Around : std::uint8_t { Above, After, Opening, Closing };

class FieldSplices {
 public:
  /// `margin` is the indentation of the line on which the draft starts.
  FieldSplices(Draft& draft, const Habits& habits, std::string margin)
      : draft_(draft), habits_(habits), margin_(std::move(margin)) {}

  Result<> set(const FieldPath& path, const Value& value);
  void unset(const FieldPath& path, std::size_t keep);
  Result<> rename(const FieldPath& path, std::string_view name);

  /// Sets a value from valid JSON text that stood on a line indented by `margin`. In this call and those
  /// below, an empty path is the node itself.
  Result<> setText(const FieldPath& path, std::string_view text, std::string_view margin);
  /// `change(trivia, indentation for comments in it)` gives the new trivia. A missing member is skipped.
  void editTrivia(const FieldPath& path, Around where,
                  const std::function<std::string(std::string_view, const std::string&)>& change);
  bool isEmptyObject(const FieldPath& path) const;

  /// Where the value at `path` starts; npos when there is none.
  std::size_t find(const FieldPath& path) const;
  /// The path of the object that opens at `brace`.
  FieldPath pathTo(std::size_t brace) const;

 private:
  /// An object or array on the way, and the index of the next member in it: its size when that is missing.
  struct Step {
    Outline outline;
    std::size_t index = 0;

    bool found() const { return index < outline.members.size(); }
    const MemberSpan& member() const { return outline.members[index]; }
  };
  /// The gap before the member `from` and after `to - 1`, and the range that it covers with them.
  struct Opening {
    Gap gap;
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  std::vector<Step> follow(const FieldPath& path) const;
  Opening opening(const Outline& outline, std::size_t from, std::size_t to) const;
  std::string marginAt(std::size_t offset) const;
  bool isHole(std::size_t offset) const;
  void add(const Outline& outline, std::string_view key, const Value& value);
  void overwrite(std::size_t begin, std::size_t end, const Value& value);
  bool overwriteMembers(std::size_t begin, const Value& value);

  Draft& draft_;
  const Habits& habits_;
  std::string margin_;
};

}  // namespace diorama
