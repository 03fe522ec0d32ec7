/// The scene and model files in use: each read once, composed once, and known to its users.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "assets/assets.hpp"
#include "compose/template.hpp"

namespace diorama {

inline constexpr std::size_t kMaxNodes = 50'000'000;
inline constexpr int kMaxPrefabDepth = 64;

/// A scene file, used as a scene, a prefab or both; or a model.
struct SourceFile {
  /// What one `prefab` or `model` path of this file leads to.
  struct Use {
    SourceFile* file = nullptr;
    /// The whole chain, when this use would close a cycle.
    std::string cycle;
    /// Whether the file was missing, and the records of moves have been asked about it.
    bool sought = false;
  };
  /// Gives each part the same id in every template of this file.
  struct PartIds {
    struct OfNode {
      PartId own = 0;
      const SourceFile* source = nullptr;
      std::vector<PartId> inner;
    };
    std::vector<OfNode> nodes;
    std::unordered_map<std::string, PartId> modelParts;
    PartId next = 1;
  };

  /// As it was first named. The document's own path differs inside a pack.
  std::string path;
  bool isModel = false;
  bool isScratch = false;
  SceneForm form = SceneForm::Text;
  /// One of these three is set. A model that nothing uses is let go, and read again at need.
  std::unique_ptr<Document> document;
  std::shared_ptr<const Model> model;
  std::optional<Error> failure;
  /// Of the scene text that was last read from the file or written to it; nothing for one never on disk.
  std::optional<ContentHash> digest;
  /// What a Workspace knows of its edits.
  std::shared_ptr<struct FileRecord> record;
  /// The cache of compose/overrides/override_index.hpp.
  mutable std::shared_ptr<struct OverrideIndex> overrideIndex;

  // The rest is the Library's own.
  std::shared_ptr<const Template> composed;
  PartIds ids;
  /// By the path as written; models first, then prefabs.
  std::array<std::map<std::string, Use, std::less<>>, 2> uses;
  std::unordered_set<SourceFile*> users;
  /// One node for each different path among its prefab and model nodes, as of this Document::version.
  std::vector<DefId> distinctUses;
  std::optional<std::uint64_t> distinctUsesAt;
  bool measured = false;
  std::size_t nodeCount = 0;
  int depth = 0;
  /// Set when it is past a limit.
  std::optional<Error> excess;
};

/// Computes the value of a `$expr`.
using Evaluator = std::function<Result<Value>(const std::string& source)>;

class Library {
 public:
  Library(std::shared_ptr<const FileSource> files, std::string project, std::size_t memoryBudget);

  Assets& assets() { return assets_; }
  /// Reads a scene, unless it is open already, and all that it uses, and checks the limits.
  Result<SourceFile*> open(const std::string& path);
  Result<SourceFile*> openText(std::string text, const std::string& path);
  /// The scene file or model that is open under this path, or null.
  SourceFile* find(const std::string& path, bool model = false) const;
  /// Decides which of a scene file's names its paths start from, unless it is known by one already.
  void reserve(const std::string& path) { file(path, false); }
  /// Gives a scene that no file uses another name in its folder, one that `find` does not know.
  void rename(SourceFile& file, const std::string& path);
  /// A document that no other file can name, such as a spawned definition.
  Result<std::shared_ptr<SourceFile>> scratch(std::unique_ptr<Document> document);
  /// `roots` and all that they use now, each once, users first.
  std::vector<SourceFile*> reachable(std::span<SourceFile* const> roots);

  /// `node` is a prefab or model node of `user`.
  const SourceFile::Use& use(SourceFile& user, const Fields& node);
  /// Null when the node's file did not load, closes a cycle or is past a limit.
  std::shared_ptr<const Template> templateOf(SourceFile& user, const Fields& node);
  /// Why `user` may not gain a use of this path, as written: `prefab-cycle`, `limit`, or whatever
  /// keeps that file from loading.
  Result<> admit(SourceFile& user, Source source, const std::string& written);

  /// Reads a model, or a scene file that did not load, again. A failure leaves a good one standing.
  Result<> reread(SourceFile& file);
  /// For a prefab or model that has gone from `path` while in use: if it was moved, its users take the file
  /// at the new path. Returns the files to show again.
  std::vector<SourceFile*> followMove(const std::string& path);
  /// Drops what was composed from these files, and lists them with all their users, each once.
  std::vector<SourceFile*> invalidate(std::span<SourceFile* const> changed,
                                      std::span<SourceFile* const> scenes);
  bool hasCycles() const { return hasCycles_; }
  /// Lets go of the template and the assets of a file, if nothing holds them.
  void release(SourceFile& file);
  /// Forgets every file, edits included, that `roots` do not use.
  void keepOnly(std::span<SourceFile* const> roots);

  /// Without an evaluator a `$expr` is null. Set it before anything is loaded.
  void setEvaluator(Evaluator evaluator) { evaluator_ = std::move(evaluator); }
  const Result<Value>& evaluate(const std::string& source);
  /// The keys of a `material.base` file, with those of its own base laid under them.
  const Result<Fields>& materialFile(const FileField& base);
  /// Every material file read so far.
  const std::set<std::string>& materialPaths() const { return materialPaths_; }
  bool hasEvaluator() const { return static_cast<bool>(evaluator_); }
  /// The next use reads this image, buffer or material file again.
  void forgetAsset(const std::string& path);

 private:
  SourceFile& file(const std::string& path, bool model);
  Result<> read(SourceFile& file);
  void measure(SourceFile& file);
  SourceFile::Use& link(SourceFile& user, Source source, const std::string& written);
  void measureUse(SourceFile& user, SourceFile::Use& use);
  SourceFile& movedFile(SourceFile& missing);
  void preloadModels(SourceFile& file, std::span<const DefId> nodes);
  std::string chainTo(SourceFile& from, const SourceFile& to, std::unordered_set<const SourceFile*>& seen);
  Result<Fields> readMaterial(const std::string& path, int version);

  Assets assets_;
  std::array<std::unordered_map<std::string, std::unique_ptr<SourceFile>>, 2> files_;
  /// The files being measured, outermost first.
  std::vector<SourceFile*> stack_;
  bool hasCycles_ = false;
  Evaluator evaluator_;
  std::unordered_map<std::string, Result<Value>> expressions_;
  /// By path, and by the version of the format that it was read in.
  std::map<std::pair<std::string, int>, Result<Fields>> materials_;
  std::set<std::string> materialPaths_;
};

}  // namespace diorama
