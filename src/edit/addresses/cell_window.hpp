/// Lets a tool follow addresses into any number of cells, with only a few of them in memory.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "edit/file_view.hpp"

namespace diorama {

/// A FileView reads the cells of its own file on demand, and never frees them. A cell further down, as those
/// of a layer's base are, has no parts in it. A window mends both, and leaves the library as it found it.
class CellWindow {
 public:
  explicit CellWindow(Library& library) : library_(library) {}
  CellWindow(const CellWindow&) = delete;
  CellWindow& operator=(const CellWindow&) = delete;
  ~CellWindow() { close(); }

  /// Gives parts to the cells along an address, in these views of one file. Parts and templates that an
  /// earlier address led to are stale afterwards; what was composed before the first call is not.
  void show(std::span<const FileView> views, std::string_view address);
  void show(const FileView& view, std::string_view address) { show({&view, 1}, address); }
  /// Gives parts to the cell that has this address in a node, or with "" to the node itself.
  void add(SourceFile& file, DefId def, std::string cell);
  /// As `show`, for all these addresses at once, and for as long as the library lives.
  void showForGood(const FileView& view, std::span<const std::string> addresses);

 private:
  /// The first nested cell that the address leads into and that is not loaded in the view; else null.
  Target firstEmptyCell(const FileView& view, std::string_view address);
  void fill(const FileView& view, std::span<const std::string> addresses);
  void setLoaded(SourceFile& file, DefId def, std::vector<std::string> cells);
  void holdWhatIsComposed();
  void close();
  void freeVisited();

  Library& library_;
  /// The entries of SourceFile::loadedCells that were changed, as they were.
  std::map<std::pair<SourceFile*, DefId>, std::vector<std::string>> before_;
  /// The files of the cells that addresses have entered.
  std::set<SourceFile*> visited_;
  /// The templates that others may be using.
  std::vector<std::pair<std::weak_ptr<Configuration>, std::shared_ptr<const Template>>> held_;
  bool holds_ = false;
};

}  // namespace diorama
