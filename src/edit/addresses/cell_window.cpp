#include "edit/addresses/cell_window.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "document/storage/former_keys.hpp"

namespace diorama {
namespace {

constexpr std::size_t kMostCellsInWindow = 8;

}  // namespace

void CellWindow::show(std::span<const FileView> views, std::string_view address) {
  if (!library_.streams() || address.empty()) return;
  if (visited_.size() >= kMostCellsInWindow) freeVisited();
  const auto lacksCell = [&](const FileView& view) {
    return static_cast<bool>(firstEmptyCell(view, address));
  };
  if (std::ranges::none_of(views, lacksCell)) return;
  // Each cell that comes has the instance around it composed again, with all the others that are loaded.
  close();
  for (const FileView& view : views) fill(view, std::array{std::string(address)});
}

void CellWindow::showForGood(const FileView& view, std::span<const std::string> addresses) {
  fill(view, addresses);
  before_.clear();
}

void CellWindow::add(SourceFile& file, DefId def, std::string cell) {
  const std::span<const std::string> loaded = file.loadedCellsOf(def);
  if (std::ranges::count(loaded, cell) > 0) return;
  std::vector<std::string> cells(loaded.begin(), loaded.end());
  before_.try_emplace({&file, def}, cells);
  cells.push_back(std::move(cell));
  setLoaded(file, def, std::move(cells));
}

Target CellWindow::firstEmptyCell(const FileView& view, std::string_view address) {
  const Document& document = view.document();
  const std::vector<std::string> segments = split(address, '/');
  bool mayNest = false;
  for (const std::string& segment : segments) {
    DefId def = findKeyOrFormer(document, segment);
    if (def == kNoDef && &segment == segments.data()) def = document.root();
    if (def == kNoDef || (&segment == &segments.back() && def != document.root())) continue;
    const bool isCell = library_.isCell(*document.fields(def));
    if (isCell) holdWhatIsComposed();
    const Template* source = view.templateOf(def);
    if (isCell && source != nullptr) visited_.insert(source->file);
    mayNest = mayNest || (source != nullptr && !source->cells.empty());
  }
  if (!mayNest) return {};

  std::string start;
  for (const std::string& segment : segments) {
    const Target target = view.resolve(start += segment);
    start += '/';
    if (!target || !isPart(target)) continue;
    const Template& source = *view.templateOf(target.def);
    if (!std::ranges::binary_search(source.cells, target.part)) continue;
    if (const Template* cell = templateOfPart(source, target.part)) {
      if (holds_) visited_.insert(cell->file);
    } else if (std::ranges::count(view.file().loadedCellsOf(target.def), partAddress(source, target.part)) ==
               0) {
      return target;
    }
  }
  return {};
}

void CellWindow::fill(const FileView& view, std::span<const std::string> addresses) {
  // One level of nesting at a time, so that an instance is not composed again for each address.
  for (bool grew = true; grew;) {
    std::set<std::pair<DefId, std::string>> cells;
    for (const std::string& address : addresses) {
      if (const Target cell = firstEmptyCell(view, address))
        cells.emplace(cell.def, partAddress(*view.templateOf(cell.def), cell.part));
    }
    for (const auto& [def, cell] : cells) add(view.file(), def, cell);
    grew = !cells.empty();
  }
}

void CellWindow::setLoaded(SourceFile& file, DefId def, std::vector<std::string> cells) {
  holdWhatIsComposed();
  Library::noteLoadedCells(file, def, std::move(cells));
  // The library tells by these which files a world is using.
  for (const auto& [weak, composed] : held_) {
    const std::shared_ptr<Configuration> configuration = weak.lock();
    if (configuration && configuration->measured) configuration->composed = composed;
  }
}

void CellWindow::holdWhatIsComposed() {
  if (std::exchange(holds_, true)) return;
  for (const SourceFile* file : library_.documents()) {
    file->forEachConfiguration([&](Configuration& each) {
      if (each.composed) held_.emplace_back(each.weak_from_this(), each.composed);
    });
  }
}

void CellWindow::close() {
  for (auto& [node, cells] : std::exchange(before_, {}))
    setLoaded(*node.first, node.second, std::move(cells));
}

void CellWindow::freeVisited() {
  close();
  // The templates around nested cells go first, since they hold those of the cells.
  for (bool freed = true; freed;) {
    freed = !library_.shedUnused().empty();
    for (const SourceFile* file : visited_) {
      file->forEachConfiguration([&](Configuration& each) {
        if (each.composed.use_count() != 1) return;
        each.composed.reset();
        freed = true;
      });
    }
  }
  visited_.clear();
  library_.assets().collect();
}

}  // namespace diorama
