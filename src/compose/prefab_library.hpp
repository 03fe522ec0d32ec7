/// Loads the scene and model files in use, composes each once, and tracks which files use it.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "assets/assets.hpp"
#include "compose/clip_lenders.hpp"
#include "compose/configuration.hpp"
#include "compose/file_reading.hpp"
#include "compose/template.hpp"

namespace diorama {

inline constexpr std::size_t kMaxNodes = 50'000'000;
inline constexpr int kMaxPrefabDepth = 64;
/// Of all files together, apart from their standard ones.
inline constexpr std::size_t kMaxConfigurations = 20'000;

/// A scene file, used as a scene, a prefab or both; or a model.
struct SourceFile {
  /// What one `prefab` or `model` path of this file leads to.
  struct Use {
    SourceFile* file = nullptr;

    /// Whether the file was missing and has already been looked up in the records of moves.
    bool sought = false;
    /// Whether a cell has loaded the file by this path.
    bool streamed = false;
    /// The file among whose `plainUsers` this one has been noted.
    const SourceFile* notedIn = nullptr;
  };
  /// Gives each part the same id in every template of this file.
  struct PartIds {
    struct OfNode {
      PartId own = 0;
      /// For each file that the node has been an instance of: the ids here, by the ids there.
      std::map<const SourceFile*, SparseTable<PartId, 0>> inner;
    };
    std::vector<OfNode> nodes;
    std::unordered_map<std::string, PartId> modelParts;
    PartId next = 1;
  };

  /// The path by which the file was first named. Inside a pack, the document's own path differs.
  std::string path;
  bool isModel = false;
  bool isScratch = false;
  SceneForm form = SceneForm::Text;
  /// One of these three is set once it has been read. A model that nothing uses is released, as is all that
  /// only unloaded cells use, and read again when needed.
  std::unique_ptr<Document> document{};
  std::shared_ptr<const Model> model{};
  std::optional<Error> failure{};
  /// The hash of the scene text last read from or written to the file; nothing if it was never on disk.
  std::optional<ContentHash> digest{};
  /// The file's edit state, which a Workspace maintains.
  std::shared_ptr<struct FileRecord> record{};
  /// The cache of compose/overrides/override_index.hpp.
  mutable std::shared_ptr<struct OverrideIndex> overrideIndex{};
  /// The cache of `addressUsesNaming` in the edit layer.
  mutable std::shared_ptr<struct AddressUseIndex> addressUseIndex{};

  // The members from here on are private to composition.
  /// Null until it is asked for, and again once the file or one that it uses has changed.
  std::shared_ptr<Configuration> standard{};
  /// The other configurations, by their keys.
  std::unordered_map<std::string, std::shared_ptr<Configuration>> configurations{};
  /// The parameters that are known to decide the file's structure.
  std::set<std::string> structural{};
  /// Whether those that its own text shows are among them yet.
  bool knowsOwnStructure = false;
  PartIds ids;
  /// The files that this one uses, by the path as written: models in the first map, prefabs in the second.
  std::array<std::map<std::string, Use, std::less<>>, 2> uses{};
  std::unordered_set<SourceFile*> users{};
  /// Each distinct `prefab` or `model` that the text spells out, valid while Document::version equals
  /// `distinctUsesAt`.
  std::vector<std::shared_ptr<const InstanceFields>> distinctUses{};
  std::optional<std::uint64_t> distinctUsesAt{};
  /// That of the standard configuration when it was last measured.
  std::size_t nodeCount = 0;
  /// Where the file is open as a scene or a base: for each node, the addresses in it of the cells that the
  /// world has loaded, with "" for the node itself.
  std::unordered_map<DefId, std::vector<std::string>> loadedCells{};
  /// These four keep the file from being shed: the templates that its configurations have let go of while an
  /// instance still has them, the users that name it otherwise than in a cell, its having been opened or
  /// spawned, and the loads that are under way.
  std::set<std::weak_ptr<const Template>, std::owner_less<>> formerTemplates{};
  std::unordered_set<const SourceFile*> plainUsers{};
  bool isNamedByCode = false;
  int holds = 0;

  bool isRead() const { return document || model || failure; }
  std::span<const std::string> loadedCellsOf(DefId def) const {
    const auto found = loadedCells.empty() ? loadedCells.end() : loadedCells.find(def);
    return found != loadedCells.end() ? std::span(found->second) : std::span<const std::string>();
  }
  /// Calls `visit` for the standard configuration, if there is one, and for the others.
  template <class Visit>
  void forEachConfiguration(const Visit& visit) const {
    if (standard) visit(*standard);
    for (const auto& entry : configurations) visit(*entry.second);
  }
};

class Library {
 public:
  /// Without `streams`, a cell is an instance like any other.
  Library(std::shared_ptr<const FileSource> files, std::string project, std::size_t memoryBudget,
          bool streams = true);

  Assets& assets() { return assets_; }
  Expressions& expressions() { return expressions_; }
  ClipLenders& lenders() { return lenders_; }
  /// The files that have a document, whether or not a scene still uses them, in no set order.
  std::vector<SourceFile*> documents() const;
  /// Reads a scene, unless it is open already, and all that it uses, and checks the limits.
  Result<SourceFile*> open(const std::string& path, const Value& args = {});
  Result<SourceFile*> openText(std::string text, const std::string& path, const Value& args = {});
  /// Whether any of the file's configurations has a template.
  static bool isComposed(const SourceFile& file);
  /// The scene file or model that is open under this path, or null.
  SourceFile* find(const std::string& path, bool model = false) const;
  /// Makes `path` the name that the scene file's relative paths start from, unless it already has a name.
  void reserve(const std::string& path) { file(path, false); }
  /// Renames a scene that no file uses, within its folder. The new path must be unknown to `find`.
  void rename(SourceFile& file, const std::string& path);
  /// A document that no other file can name, such as a spawned definition.
  Result<std::shared_ptr<SourceFile>> scratch(std::unique_ptr<Document> document);
  /// `roots` and every file that they currently use, each once, with users before the files that they use.
  /// The file of a cell counts only while it is in memory.
  std::vector<SourceFile*> reachable(std::span<SourceFile* const> roots);

  /// The file that a `prefab` or `model` path of `user` leads to. It has been read, or has a failure.
  SourceFile& used(SourceFile& user, const InstanceFields& instance);
  /// The file as an instance has it that gives no arguments. The reference lasts until `invalidate`.
  Configuration& standard(SourceFile& file);
  /// The configuration with these structural arguments, which have been checked, and restructurings.
  std::shared_ptr<Configuration> configuration(SourceFile& file, const Value& given,
                                               std::span<const Restructuring> restructurings);
  /// Counts the nodes of `used` and of all below it, and cuts the cycles. `user` may be null.
  void measure(Configuration* user, Configuration& used);
  /// Fails with `limit` if a measured configuration has too many nodes, or needs too much memory. With
  /// `composed` it will have a template itself, as an opened scene does not.
  Result<> checkLimits(const Configuration& configuration, bool composed);
  /// Checks that `user` may gain an instance of this measured configuration.
  Result<> checkRoomIn(const SourceFile& user, const Configuration& used);
  /// The template for a node of `user`. Null if its file did not load, closes a cycle or exceeds a limit.
  std::shared_ptr<const Template> templateOf(const Configuration& user, const Instancing& instancing);
  /// The same for a node as the standard configuration of its file has it. If the node is a cell, its file is
  /// read for this, and stays until `shedUnused`.
  std::shared_ptr<const Template> templateOf(SourceFile& user, DefId def);
  /// Checks that `user` may start to use the file at this written path. Fails with `prefab-cycle`, `limit`,
  /// or the error that keeps the file from loading.
  Result<> admit(SourceFile& user, Source source, const std::string& written);

  /// Rereads a model, or a scene file that did not load. On failure, a version that loaded earlier stays in
  /// use.
  Result<> reread(SourceFile& file);
  /// Handles a prefab or model that vanished from `path` while in use: if it was moved, its users switch to
  /// the new path. Returns the files that the world must update.
  std::vector<SourceFile*> followMove(const std::string& path);
  /// Drops the templates composed from the changed files, and returns those files and all their users, each
  /// once.
  std::vector<SourceFile*> invalidate(std::span<SourceFile* const> changed,
                                      std::span<SourceFile* const> scenes);
  bool hasCycles() const { return hasCycles_; }
  /// Frees a file's templates and assets, if nothing else holds them. Returns whether it freed any.
  bool release(SourceFile& file);
  /// Forgets every file, edits included, that `roots` do not use.
  void keepOnly(std::span<SourceFile* const> roots);

  /// The keys of a `material.base` file, merged over those of its own base.
  const Result<Fields>& materialFile(const FileField& base) { return baseMaterial(base).fields; }
  /// A key there that is ignored, because it is newer than the scene that names the file; else null.
  const FieldSpec* newerMaterialKey(const FileField& base) { return baseMaterial(base).newerKey; }
  /// Every material file read so far.
  auto materialPaths() const { return std::views::keys(materialVersions_); }
  /// The newest version of the format that a material file was read in; nothing for any other file.
  std::optional<int> materialVersion(const std::string& path) const;

  /// Drops the cached image, buffer or material file, so that its next use reads it again.
  void forgetAsset(const std::string& path);

  /// Rises with each `forgetAsset`.
  std::uint64_t assetVersion() const { return assetVersion_; }

  // Streaming

  bool streams() const { return streams_; }
  /// Whether a node with these fields has no parts until the world loads it.
  bool isCell(const Fields& fields) const { return streams_ && givesStream(fields); }
  /// Sets one entry of SourceFile::loadedCells.
  static void noteLoadedCells(SourceFile& file, DefId def, std::vector<std::string> addresses);
  /// What `shedUnused` has taken out. Any thread may free it.
  using Leavings = std::vector<std::shared_ptr<const void>>;
  /// Empties the files that only cells use, and of which no template is in use. What they used in turn may
  /// go in a later call, once these leavings are freed. No pointer into a template or a document may be held.
  Leavings shedUnused();

 private:
  friend class BackgroundLoad;

  struct BaseMaterial {
    Result<Fields> fields;
    const FieldSpec* newerKey = nullptr;
  };

  SourceFile& file(const std::string& path, bool model);
  static void install(SourceFile& file, Result<FileContent> content);
  /// The list is kept, so that asking does not cost the size of the file.
  const std::vector<std::shared_ptr<const InstanceFields>>& distinctUsesOf(SourceFile& file) const;
  void hold(SourceFile& file);
  void letGo(SourceFile& file);
  /// Returns whether there is no need to try it again.
  bool shed(SourceFile& file, Leavings& leavings);
  /// Reads the file, unless that has been tried.
  void load(SourceFile& file);
  void count(Configuration& configuration);
  void forgetConfigurations(SourceFile& file);
  /// Drops those that are not standard and for which `goes` holds.
  void dropConfigurations(const std::function<bool(const std::shared_ptr<Configuration>&)>& goes);
  SourceFile::Use& link(SourceFile& user, Source source, const std::string& written);

  SourceFile& movedFile(SourceFile& missing);
  void preloadModels(SourceFile& file, std::span<const DefId> nodes);
  std::string chainTo(SourceFile& from, const SourceFile& to, std::unordered_set<const SourceFile*>& seen);
  const BaseMaterial& baseMaterial(const FileField& base);
  BaseMaterial readMaterial(const std::string& path, int version);

  /// The file that `user` names. If it failed to load and no file uses it, no refresh has tried it again, so
  /// this does.
  SourceFile& retried(const SourceFile& user, Source source, const std::string& written);

  Assets assets_;
  ClipLenders lenders_{assets_};
  std::array<std::unordered_map<std::string, std::unique_ptr<SourceFile>>, 2> files_;
  /// The configurations being measured, outermost first.
  std::vector<Configuration*> stack_;
  /// How many there are that are not standard, and the count at which the unused ones are next dropped.
  std::size_t configurationCount_ = 0;
  std::size_t configurationsToPrune_ = 0;
  bool hasCycles_ = false;
  bool streams_;
  /// The files that `shedUnused` looks at.
  std::unordered_set<SourceFile*> sheddable_;
  /// The configurations that load a cell.
  std::vector<std::weak_ptr<Configuration>> withLoadedCells_;
  std::uint64_t assetVersion_ = 0;
  Expressions expressions_;
  /// The parsed material files, by path and by the format version that they were read with.
  std::map<std::pair<std::string, int>, BaseMaterial> materials_;
  /// For each material file, the newest version of the format that it was read in.
  std::map<std::string, int> materialVersions_;
};

}  // namespace diorama
