#include "import/merge_document.hpp"

#include <fmt/core.h>

#include <diorama/files.hpp>
#include <set>

#include "import/record.hpp"

namespace diorama::importing {
namespace {

namespace fs = std::filesystem;

/// The disk as it would be if nobody had touched the import's files.
class UntouchedFiles final : public FileSource {
 public:
  /// With `texts` null, the documents are those of the last import.
  UntouchedFiles(const fs::path& folder, const Conversion& conversion,
                 const std::map<std::string, std::string>* texts)
      : folder_(fs::absolute(folder).lexically_normal()), conversion_(conversion), texts_(texts) {}

  Result<std::string> read(const std::string& path) const override {
    const fs::path whole = fs::absolute(path).lexically_normal();
    const std::string inside = whole.lexically_relative(folder_).generic_string();
    // Without the project's record of moves, a merge takes each of them for an edit of ours.
    if (whole.filename() == kProjectFileName)
      return disk_->read(path).map([](const std::string&) { return std::string("{}"); });
    if (texts_ == nullptr) {
      if (Result<std::string> base = disk_->read(folder_ / Record::basePath(inside))) return base;
    } else if (const auto text = texts_->find(inside); text != texts_->end()) {
      return text->second;
    }
    if (const auto made = conversion_.files.find(inside); made != conversion_.files.end())
      return made->second;
    const auto copy = conversion_.copies.find(inside);
    return disk_->read(copy == conversion_.copies.end() ? path : copy->second);
  }
  std::string identity(const std::string& path) const override { return disk_->identity(path); }

 private:
  fs::path folder_;
  const Conversion& conversion_;
  const std::map<std::string, std::string>* texts_;
  std::shared_ptr<const FileSource> disk_ = diskFiles();
};

Diagnostic keptEdit(const std::string& file, const std::string& what, const std::string& theirs) {
  return {Severity::Warning,
          "import-conflict",
          {file},
          fmt::format("{}; your edit stays, and the source now has {}", what, theirs)};
}

/// A material file is one object, whose keys merge like a node's `material`.
Result<std::string> mergeMaterial(const DocumentVersions& versions, Diagnostics& warnings) {
  constexpr std::string_view kBefore = R"({"diorama": 2, "nodes": {"material": {"material":)";
  constexpr std::string_view kAfter = "\n}}}";
  const std::string& file = versions.ours.name;
  const Result<Value> ours = Value::parse(versions.ours.bytes, file);
  if (!ours) return fail(ours.error());
  const std::size_t mark = versions.ours.bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  const auto inScene = [&](std::string_view text) {
    return SceneVersion{fmt::format("{}{}{}", kBefore, text, kAfter), file};
  };
  const Result<MergedScene> merged =
      mergeScenes(inScene(versions.base), inScene(versions.ours.bytes.substr(mark)), inScene(versions.theirs),
                  OnConflict::TakeOurs);
  if (!merged) return fail(merged.error());
  for (const Conflict& conflict : merged->conflicts) {
    warnings.push_back(keptEdit(file, "both you and the source changed " + conflict.field,
                                conflict.theirs ? conflict.theirs->text() : "none"));
  }
  return versions.ours.bytes.substr(0, mark) +
         merged->bytes.substr(kBefore.size(), merged->bytes.size() - kBefore.size() - kAfter.size());
}

}  // namespace

ImportedFolders::ImportedFolders(const fs::path& folder, const Conversion& conversion,
                                 const std::map<std::string, std::string>& texts)
    : before(std::make_shared<UntouchedFiles>(folder, conversion, nullptr)),
      now(std::make_shared<UntouchedFiles>(folder, conversion, &texts)) {}

Result<std::string> mergeDocument(DocumentVersions versions, const ImportedFolders& folders,
                                  Diagnostics& warnings) {
  if (!versions.path.ends_with(".scene.json")) return mergeMaterial(versions, warnings);

  const std::string file = versions.ours.name;
  versions.ours.files = diskFiles();
  // With keepBoth, a node that the source adds cannot take the key of one that was added here.
  Result<MergedScene> merged =
      mergeScenes({std::move(versions.base), "the last import of " + file, versions.path, folders.before},
                  std::move(versions.ours),
                  {std::move(versions.theirs), "this import of " + file, versions.path, folders.now},
                  OnConflict::TakeOurs, {.path = file, .keepBoth = true});
  if (!merged) return fail(merged.error());
  for (const Conflict& conflict : merged->conflicts) {
    const std::string what =
        conflict.kind == Conflict::Kind::Field
            ? fmt::format("both you and the source changed {} of {}", conflict.field,
                          Value(conflict.address).text())
            : fmt::format("{}: {} (theirs is the source)", Value(conflict.address).text(), conflict.cause);
    warnings.push_back(keptEdit(file, what, conflict.theirs ? conflict.theirs->text() : "none"));
  }
  warnings.insert(warnings.end(), merged->warnings.begin(), merged->warnings.end());
  return std::move(merged->bytes);
}

}  // namespace diorama::importing
