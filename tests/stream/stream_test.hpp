/// A fixture with a row of three cells, 100 m apart, whose files count how often they are read.
#pragma once

#include <fmt/core.h>

#include <chrono>
#include <condition_variable>
#include <diorama/game.hpp>
#include <diorama/stream.hpp>
#include <filesystem>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "support/support.hpp"

namespace diorama::test {

/// The disk, with a count of the reads of each file, and a way to hold up those of other threads.
class WatchedFiles final : public FileSource {
 public:
  Result<std::string> read(const std::string& path) const override {
    std::unique_lock lock(mutex_);
    const std::string name = std::filesystem::path(path).filename();
    ++reads_[name];
    if (std::this_thread::get_id() == owner_) {
      ++ownReads_[name];
    } else {
      opened_.wait(lock, [&] { return isOpen_; });
    }
    lock.unlock();
    return diskFiles()->read(path);
  }
  std::string identity(const std::string& path) const override { return diskFiles()->identity(path); }
  std::vector<std::string> list(const std::string& folder) const override {
    return diskFiles()->list(folder);
  }

  int reads(const std::string& name) const {
    const std::lock_guard lock(mutex_);
    return reads_[name];
  }
  int readsOnThisThread(const std::string& name) const {
    const std::lock_guard lock(mutex_);
    return ownReads_[name];
  }
  void setOpen(bool open) {
    const std::lock_guard lock(mutex_);
    isOpen_ = open;
    opened_.notify_all();
  }

 private:
  std::thread::id owner_ = std::this_thread::get_id();
  mutable std::mutex mutex_;
  mutable std::condition_variable opened_;
  mutable std::map<std::string, int> reads_;
  mutable std::map<std::string, int> ownReads_;
  bool isOpen_ = true;
};

struct Chest {
  inline static std::vector<std::string> log;

  int gold = 0;
  NodeId owner;
  int mood = 0;
  Value items;

  void attach(const Context& at) const {
    log.push_back(fmt::format("attach {} {}", at.world.address(at.node), gold));
  }
  void detach(const Context& at) const {
    log.push_back(fmt::format("detach {} {}", at.world.address(at.node), gold));
  }
};

inline void addChest(Game& game) {
  game.addAspect<Chest>("Chest")
      .field("gold", &Chest::gold)
      .field("owner", &Chest::owner)
      .field("mood", &Chest::mood, {.transient = true})
      .field("items", &Chest::items);
}

class StreamTest : public testing::Test {
 protected:
  StreamTest() {
    Chest::log.clear();
    addChest(game);
    write("lamp", "'pole': {'mesh': {'kind': 'box'}, 'children': {'bulb': {'position': [0, 2, 0]}}}");
    for (const char* name : {"a", "b", "c"}) {
      write(name,
            "'ground': {'mesh': {'kind': 'box', 'size': [20, 1, 20]}}, 'lamp': {'prefab': 'lamp.scene.json'},"
            "'chest': {'position': [1, 0, 0], 'components': {'Chest': {'gold': 5}}}");
    }
  }
  ~StreamTest() override { files->setOpen(true); }

  std::string write(const std::string& name, const std::string& nodes,
                    const std::string& members = "") const {
    return folder.write(name + ".scene.json", withDoubleQuotes(fmt::format(
                                                  "{{'diorama': 2, {}'nodes': {{{}}}}}\n", members, nodes)));
  }
  /// A cell at `x`, with bounds that reach 10 m to each side and a distance of 30 m.
  static std::string cell(const std::string& name, double x, const std::string& more = "") {
    return fmt::format(
        "'{0}': {{'prefab': '{0}.scene.json', 'position': [{1}, 0, 0], {2}"
        "'stream': {{'distance': 30, 'bounds': {{'min': [-10, -1, -10], 'max': [10, 3, 10]}}}}}}",
        name, x, more);
  }
  static std::string row(const std::string& inA = "") {
    return cell("a", 0, inA) + "," + cell("b", 100) + "," + cell("c", 200);
  }
  /// With the view far from all cells.
  void open(const std::string& nodes) {
    streaming.setViewer("view", DVec3(-1000, 0, 0));
    scene = must(game.open(write("main", nodes)));
  }
  void goTo(double x) {
    streaming.setViewer("view", DVec3(x, 0, 0));
    game.settle();
  }
  void leave() { goTo(-1000); }
  /// Runs frames, which wait for no load, until there is nothing left to do.
  void stepUntilIdle() {
    for (game.step(); game.busy(); game.step()) std::this_thread::sleep_for(std::chrono::microseconds(100));
  }

  NodeId at(std::string_view address) const { return must(world.require(address)); }
  /// The addresses of the cells in this state, sorted, with a space after each.
  std::string cellsThatAre(CellState state = CellState::Loaded) const {
    std::map<std::string, CellState> states;
    for (const Cell& each : streaming.cells()) states[world.address(each.node)] = each.state;
    std::string list;
    for (const auto& [address, its] : states) list += its == state ? address + " " : "";
    return list;
  }
  std::vector<std::string> problems() const {
    std::vector<std::string> lines;
    for (const Diagnostic& diagnostic : game.diagnostics()) lines.push_back(diagnostic.text());
    return lines;
  }
  static Value json(const std::string& text) { return must(Value::parse(withDoubleQuotes(text))); }

  TempFolder folder;
  std::shared_ptr<WatchedFiles> files = std::make_shared<WatchedFiles>();
  Game game{{.world = {.files = files}}};
  World& world = game.world();
  Streaming streaming = world.streaming();
  Scene scene;
};

}  // namespace diorama::test
