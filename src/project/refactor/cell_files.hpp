/// The files of a project's cells, which may be too many to hold.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "compose/prefab_library.hpp"

namespace diorama {

/// Whether a refactoring needs the file of a cell. It must not change the document.
using CellFilter = std::function<bool(Document&)>;

inline bool noCell(Document& /*cell*/) { return false; }
inline bool everyCell(Document& /*cell*/) { return true; }
/// False for a file that only places prefabs and shapes, and so holds no address and no name.
bool saysMoreThanPlaces(Document& cell);
/// The nodes of a file that have `stream`.
std::vector<DefId> cellsIn(const Document& document);

/// Those that are set aside: each was read once, and all that is kept of it is which files it uses.
class CellFiles {
 public:
  explicit CellFiles(Library& library) : library_(library) {}

  /// Sets aside those of the scenes that one of them streams, unless `wanted` accepts them or they do not
  /// parse. Returns the others.
  std::vector<std::string> setAside(std::span<const std::string> scenes, const CellFilter& wanted);
  /// The paths of those that `wanted` accepts. Each is read again for it.
  std::vector<std::string> matching(const CellFilter& wanted) const;
  std::vector<std::string> paths() const;
  bool empty() const { return aside_.empty(); }
  /// Call it when a file has been opened after all.
  void forget(const std::string& path);

  /// Makes `scene` a user of the files of its cells, which reads those that are not set aside, and of the
  /// files in memory that the others use.
  void link(SourceFile& scene);

 private:
  struct Aside {
    std::string path;
    /// By their identities, and whether each is a model.
    std::vector<const std::pair<std::string, bool>*> uses;
  };

  std::string identityOf(const std::string& holder, const std::string& written) const;
  /// Null if it does not parse, or is a keyed asset.
  std::unique_ptr<Document> read(const std::string& path) const;

  Library& library_;
  /// By their identities.
  std::map<std::string, Aside> aside_;
  std::set<std::pair<std::string, bool>> used_;
};

}  // namespace diorama
