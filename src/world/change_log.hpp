/// The list of what changed in a world, which every reader follows with a cursor of its own.
#pragma once

#include <cstdint>
#include <diorama/world.hpp>
#include <span>
#include <vector>

namespace diorama {

/// The same change to `count` nodes whose slots and generations follow one another, from `node` on. The
/// nodes of a file are made in that order, so moving a whole subtree of them is one run.
struct ChangeRun : Change {
  std::uint32_t count = 1;
  /// How many changes the log holds before this run.
  std::uint32_t offset = 0;

  Change operator[](std::uint32_t index) const {
    return {{node.slot + index, node.generation + index, node.part}, kinds, component};
  }
};

/// `Changes`, as runs.
struct ChangeRuns {
  bool everything = false;
  std::span<const ChangeRun> list;

  /// Calls `visit(Change)` for each change that has any of these kinds.
  template <class Visit>
  void forEach(std::uint16_t kinds, Visit visit) const {
    for (const ChangeRun& run : list) {
      if ((run.kinds & kinds) == 0) continue;
      for (std::uint32_t i = 0; i < run.count; ++i) visit(run[i]);
    }
  }
};

/// The lists that it gives out stay valid until `endFrame` or `restart`, whatever is added meanwhile.
class ChangeLog {
 public:
  [[gnu::always_inline]] void add(const Change& change, std::uint32_t count = 1) {
    if (muted_) return;
    if (runs_.size() > sealed_ && continues(runs_.back(), change)) {
      runs_.back().count += count;
    } else {
      startRun(change, count);
    }
    size_ += count;
  }
  /// The position after the newest change. It rises with every change.
  std::uint64_t end() const { return start_ + size_; }
  /// How many changes it holds.
  std::size_t size() const { return size_; }

  /// A cursor that has seen all changes so far.
  ChangeCursor cursorAtEnd();
  /// What changed since the cursor, which moves to the end.
  ChangeRuns read(ChangeCursor& cursor);
  /// The same with one entry for each node.
  Changes readEach(ChangeCursor& cursor);

  /// Drops all changes until `restart`.
  void mute() { muted_ = true; }
  /// Empties the log, and tells every reader to look at the whole world.
  void restart();
  /// Call it after listing a scene that came or went; see ChangeCursor::listScenes.
  void noteSceneChange() { sceneChangedAt_ = end(); }
  /// Drops old changes. It keeps the last frame's, and as many as reading `slots` slots would cost.
  void endFrame(std::size_t slots);

 private:
  static bool continues(const ChangeRun& run, const Change& change) {
    return change.node.slot == run.node.slot + run.count && run.node &&
           change.node.generation == run.node.generation + run.count && change.node.part == run.node.part &&
           change.kinds == run.kinds && change.component == run.component;
  }
  void startRun(Change change, std::uint32_t count);

  std::vector<ChangeRun> runs_;
  /// How many runs a reader may have seen. Those never grow.
  std::size_t sealed_ = 0;
  /// The position of the first run.
  std::uint64_t start_ = 1;
  std::uint32_t size_ = 0;
  std::uint64_t frameStart_ = 0;
  std::uint64_t sceneChangedAt_ = 0;
  bool muted_ = false;
  /// Buffers that a reader may still hold a span of.
  std::vector<std::vector<ChangeRun>> outgrown_;
  std::vector<std::vector<Change>> lent_;
};

}  // namespace diorama
