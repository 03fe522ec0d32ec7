/// A member of a node's own text, as one side wrote it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "document/splice/field_splices.hpp"
#include "document/splice/member_spans.hpp"
#include "document/storage/entry.hpp"

namespace diorama::merging {

/// A default-constructed one stands for an absent member, and all its texts are empty.
class WrittenMember {
 public:
  WrittenMember() = default;
  /// The member that is the node itself. The entry must outlive it.
  explicit WrittenMember(const Entry& entry);
  explicit WrittenMember(Entry&&) = delete;

  bool present() const { return entry_ != nullptr; }
  const std::string& key() const { return span_.key; }
  /// The text from the start of the key up to the value.
  std::string_view keyText() const { return slice(span_.keyAt, span_.valueAt); }
  /// The text of the value.
  std::string_view text() const { return slice(span_.valueAt, span_.valueEnd); }
  std::optional<Value> value() const;
  std::string_view trivia(TriviaPlace where) const;
  /// The indentation of the line on which the value starts.
  std::string_view margin() const;

  /// Whether it is an object whose members merge one by one: not a `$ref` or the like.
  bool hasFields() const;
  std::vector<WrittenMember> members() const;
  /// Whether it is a map of nodes such as `children`; `holdsMap` also accepts a member that contains one.
  bool isMap() const;
  bool holdsMap() const;

 private:
  WrittenMember(const Entry* entry, MemberSpan span) : entry_(entry), span_(std::move(span)) {}
  std::string_view slice(std::size_t begin, std::size_t end) const {
    return present() ? entry_->text.substr(begin, end - begin) : "";
  }

  const Entry* entry_ = nullptr;
  MemberSpan span_;
};

}  // namespace diorama::merging
