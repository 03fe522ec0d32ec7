/// Interns node fields, so that nodes which write the same fields share one object.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <diorama/value.hpp>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "core/shared_pool.hpp"
#include "document/format/fields.hpp"
#include "document/storage/hash_index.hpp"

namespace diorama {

/// A node's fields other than its key, transform and children. Every definition's Fields object is a Style.
class Style : public Fields {
 public:
  explicit Style(Fields&& fields) : Fields(std::move(fields)) { transform = {}; }
  Style(const Style&) = delete;
  Style& operator=(const Style&) = delete;
  ~Style() { delete written_.load(std::memory_order_relaxed); }

  /// The fields as they are spelt in the text. The first call takes them from `read()`; threads that race to
  /// be first all get the same object.
  template <class Read>
  const Value& written(const Read& read) const {
    const Value* known = written_.load(std::memory_order_acquire);
    if (known != nullptr) return *known;
    auto made = std::make_unique<const Value>(read());
    return written_.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
  }

 private:
  mutable std::atomic<const Value*> written_ = nullptr;
};

/// Interns the styles of one text while it is parsed. Two nodes share a style if their members are spelt
/// identically, which makes both the typed fields and the Value equal, and they write the same transform
/// components.
class StyleTable {
 public:
  /// Identifies the text of a node's members so far, in order, without the transform and `children`. All
  /// those members parsed without a problem.
  using Spelling = std::uint32_t;
  static constexpr Spelling kNoMembers = 0;
  /// The spelling of a node that shares its style with no other.
  static constexpr Spelling kUnshared = ~Spelling{0};
  static constexpr std::uint32_t kNoStyle = ~std::uint32_t{0};

  explicit StyleTable(std::string_view text);
  void reserve(std::size_t count);

  /// The spelling `before` followed by the member at this range of the text.
  Spelling extend(Spelling before, std::size_t begin, std::size_t end);
  /// Skips parsing a member that was seen before: if an earlier node had the same text after `spelling`, it
  /// extends `spelling` and returns the member's end. It may miss a member whose strings hold brackets or
  /// escapes.
  std::optional<std::size_t> recognise(Spelling& spelling, std::size_t keyAt, std::size_t valueAt);
  /// Calls `visit(offset of the key)` for each member, in order, at the place where it was first met.
  template <class Visit>
  void forEachMember(Spelling spelling, const Visit& visit) const {
    if (spelling == kNoMembers) return;
    forEachMember(spellings_[spelling].before, visit);
    visit(spellings_[spelling].begin);
  }

  static std::uint16_t transformSetOf(const Fields& fields) { return fields.set & Fields::kTransform; }
  /// The index of a style, or kNoStyle.
  std::uint32_t find(Spelling spelling, std::uint16_t transformSet) const {
    std::uint32_t style = spelling == kUnshared ? kNoStyle : spellings_[spelling].firstStyle;
    while (style != kNoStyle && notes_[style].transformSet != transformSet) style = notes_[style].nextAlike;
    return style;
  }
  /// Adds a style by moving from `fields`, and returns its index.
  std::uint32_t add(Spelling spelling, Fields& fields);
  /// The style's Traits bits.
  std::uint8_t traits(std::uint32_t style) const { return notes_[style].traits; }
  /// Adds the styles from another range of the text, and returns the new index of each.
  std::vector<std::uint32_t> merge(StyleTable other);
  std::vector<std::shared_ptr<const Fields>> finish() && { return std::move(styles_); }

 private:
  /// The last member of a spelling.
  struct Member {
    Spelling before = kNoMembers;
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    /// The hash of the whole spelling.
    std::uint32_t hash = 0;
    /// The head of the linked list of styles with this spelling.
    std::uint32_t firstStyle = kNoStyle;
    /// What `recognise` found next the last time that it found this, in the same node or a later one.
    Spelling follower = kNoMembers;
  };
  /// What is known of a style without reading its Fields.
  struct Note {
    Spelling spelling = kUnshared;
    std::uint32_t nextAlike = kNoStyle;
    std::uint16_t transformSet = 0;
    std::uint8_t traits = 0;
  };
  struct HashedRange {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::uint32_t hash = 0;
  };

  std::string_view textOf(std::size_t begin, std::size_t end) const {
    return {text_.data() + begin, end - begin};
  }
  std::uint32_t hashOf(Spelling before, std::size_t begin, std::size_t end);
  bool isSpeltSo(Spelling known, Spelling before, std::size_t begin, std::size_t end) const;
  void makeRoom(std::size_t more);
  Spelling findOrAdd(Member last);
  std::uint32_t append(std::shared_ptr<const Fields> style, Note note);

  std::string_view text_;
  /// Indexed by Spelling.
  std::vector<Member> spellings_;
  HashIndex index_;
  /// The range that was hashed last: `extend` is often given one that `recognise` has just missed.
  HashedRange hashed_;
  Spelling lastRecognised_ = kNoMembers;
  /// This and `notes_` are indexed by style.
  std::vector<std::shared_ptr<const Fields>> styles_;
  std::vector<Note> notes_;
  SharedPool<Style> pool_;
};

}  // namespace diorama
