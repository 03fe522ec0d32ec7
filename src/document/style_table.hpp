/// Gives the nodes that write their fields alike one object to share.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <diorama/value.hpp>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/shared_pool.hpp"
#include "document/fields.hpp"
#include "document/hash_index.hpp"

namespace diorama {

/// What a node says apart from its key, its transform and its children. The Fields of every definition are
/// one of these.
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

/// The styles of one text while it is being read. They are told apart by their spelling, which decides both
/// the typed fields and the Value.
class StyleTable {
 public:
  /// A range of the text with consecutive members of a node that are neither transform nor `children`.
  struct Run {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };
  using Spelling = std::span<const Run>;

  explicit StyleTable(std::string_view text) : text_(text) {}

  void reserve(std::size_t count);
  /// The index of the style that is spelt so and has the same Fields::set. If it is new, it takes `fields`.
  std::uint32_t intern(Spelling spelling, Fields& fields);
  /// The index of a new style that takes `fields`, and that no other node will share.
  std::uint32_t addUnique(Fields& fields);
  /// Takes in the styles of another part of the text, and gives the index here of each.
  std::vector<std::uint32_t> merge(StyleTable other);

  std::vector<std::shared_ptr<const Fields>> finish() && { return std::move(styles_); }

 private:
  struct Key {
    std::uint32_t hash = 0;
    /// Its spelling is the part of `runs_` from the end of the style before it to here.
    std::uint32_t runsEnd = 0;
    decltype(Fields::set) set = 0;
    bool shared = false;
  };

  std::string_view textOf(Run run) const { return {text_.data() + run.begin, run.end - run.begin}; }
  Spelling spellingOf(std::uint32_t style) const;
  void makeRoom(std::size_t more);
  /// `make()` gives the style if it is new.
  template <class Make>
  std::uint32_t findOrAdd(Key key, Spelling spelling, const Make& make);

  std::string_view text_;
  std::vector<std::shared_ptr<const Fields>> styles_;
  std::vector<Key> keys_;
  std::vector<Run> runs_;
  /// Holds one more than the index of each shared style.
  HashIndex index_;
  SharedPool<Style> pool_;
};

}  // namespace diorama
