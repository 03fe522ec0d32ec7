// Decides what to do with every file of a conversion, and only then writes any.
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <diorama/import.hpp>
#include <diorama/refactor.hpp>
#include <diorama/scene.hpp>
#include <diorama/write_lock.hpp>
#include <fstream>

#include "import/document_text.hpp"
#include "import/key_history.hpp"
#include "import/merge_document.hpp"
#include "import/record.hpp"

namespace diorama {
namespace importing {
namespace {

namespace fs = std::filesystem;

bool isInside(const fs::path& folder, const fs::path& file) {
  std::error_code error;
  const fs::path root = fs::weakly_canonical(fs::absolute(folder) / ".", error);
  const fs::path relative = fs::weakly_canonical(fs::absolute(file), error).lexically_relative(root);
  // A link that leads nowhere has no canonical form, but a write would follow it.
  const bool dangles = fs::is_symlink(file, error) && !fs::exists(file, error);
  return !dangles && !relative.empty() && *relative.begin() != "..";
}

bool isInAProject(const fs::path& start) {
  std::error_code error;
  for (fs::path folder = fs::weakly_canonical(fs::absolute(start), error);; folder = folder.parent_path()) {
    const auto has = [&](const char* name) { return fs::exists(fs::symlink_status(folder / name, error)); };
    if (has("diorama.project.json") || has(".git")) return true;
    if (!folder.has_relative_path()) return false;
  }
}

Result<> writeWithFolders(const fs::path& file, std::string_view bytes) {
  std::error_code error;
  fs::create_directories(file.parent_path(), error);
  if (error)
    return fail("write-failed", "the folder cannot be made: " + error.message(), {file.parent_path()});
  if (fs::exists(file, error)) return writeFile(file, bytes);

  // Waiting for the disk would take most of a first import's time, and a new file replaces nothing.
  const fs::path unfinished = file.parent_path() / ".diorama-import.part";
  fs::remove(unfinished, error);
  std::ofstream stream(unfinished, std::ios::binary);
  stream << bytes;
  stream.close();
  if (stream) fs::rename(unfinished, file, error);
  if (stream && !error) return {};
  const std::string cause = (stream ? error : std::error_code(errno, std::generic_category())).message();
  fs::remove(unfinished, error);
  return fail("write-failed", "the file cannot be written: " + cause, {file});
}

class ImportWriter {
 public:
  ImportWriter(const Conversion& conversion, const fs::path& folder, Record record,
               const ImportProgress& progress)
      : conversion_(conversion), folder_(folder), record_(std::move(record)), progress_(progress) {
    for (const auto& [path, document] : conversion.documents) texts_[path] = textOf(path, document);
    const auto addPaths = [&](const auto& files) {
      for (const auto& entry : files) paths_.push_back(entry.first);
    };
    // Scenes come last, so that none is ever on disk without what it uses.
    addPaths(conversion.copies);
    addPaths(conversion.files);
    addPaths(texts_);
    report_ = {.mainScene = locateFile(workspace_, place(conversion.mainScene)),
               .brought = conversion.brought,
               .leftOut = conversion.leftOut,
               .warnings = conversion.warnings};
  }

  Result<ImportReport> run() {
    for (const auto& [path, file] : record_.files) {
      const bool isMade =
          texts_.contains(path) || conversion_.files.contains(path) || conversion_.copies.contains(path);
      if (std::error_code ignored;
          file.source == conversion_.source && !isMade && fs::exists(place(path), ignored))
        report_.obsolete.push_back(place(path));
    }
    Error refusals;
    for (std::size_t index = 0; index < paths_.size(); ++index) {
      if (progress_) progress_("Comparing", index, paths_.size());
      if (const Result<> planned = plan(paths_[index]); !planned)
        std::ranges::copy(planned.error().diagnostics, std::back_inserter(refusals.diagnostics));
    }
    if (!refusals.diagnostics.empty()) return fail(std::move(refusals));
    restoreWhatIsUsed();
    return carryOut().map([&] { return std::move(report_); });
  }

 private:
  struct Write {
    std::string path;
    std::string target;
    /// Nothing stands for the conversion's own bytes.
    std::optional<std::string> merged;
  };

  std::string place(const std::string& path) const { return (folder_ / path).lexically_normal(); }

  std::string textOf(const std::string& path, const Value& document) {
    const auto identities = conversion_.identities.find(path);
    if (identities == conversion_.identities.end()) return documentText(document);
    const auto earlier = record_.files.find(path);
    const bool isKnown = earlier != record_.files.end() && earlier->second.source == conversion_.source;
    const KeyHistory history(isKnown ? disk_->read(place(Record::keysPath(path))).value_or("") : "",
                             identities->second);
    notes_[Record::keysPath(path)] = history.text();
    return documentText(history.withFormerKeys(document));
  }

  Result<std::string> bytesOf(const std::string& path) const {
    if (const auto text = texts_.find(path); text != texts_.end()) return text->second;
    if (const auto made = conversion_.files.find(path); made != conversion_.files.end()) return made->second;
    return disk_->read(conversion_.copies.at(path));
  }

  Result<> plan(const std::string& path) {
    const auto earlier = record_.files.find(path);
    const bool isKnown = earlier != record_.files.end();
    std::string target = isKnown ? locateFile(workspace_, place(path)) : place(path);
    for (const std::string& written : {path, Record::basePath(path), Record::keysPath(path)}) {
      if (!isInside(folder_, place(written)))
        return fail("write-failed", "this path leads out of the import's folder", {place(written)});
    }
    const Result<std::string> fresh = bytesOf(path);
    if (!fresh) return fail(fresh.error());
    const Record::File last = isKnown ? earlier->second : Record::File{};
    const std::string digest = digestOf(*fresh);
    const bool sourceChanged = digest != last.digest;

    if (!isInside(folder_, target)) {
      if (sourceChanged) keepEdit(target, "you moved this file out of the import's folder");
      return {};
    }
    if (std::error_code ignored; !fs::exists(target, ignored)) {
      (sourceChanged ? writes_ : deleted_).push_back({path, target});
    } else if (sourceChanged) {
      const Result<std::string> present = disk_->read(target);
      if (!present) return fail(present.error());
      if (*present != *fresh) {
        if (last.source != conversion_.source) return inTheWay(target, last.source);
        if (digestOf(*present) == last.digest && target == place(path)) {
          writes_.push_back({path, target});
        } else if (texts_.contains(path)) {
          if (Result<> merged = planMerge(path, target, *present); !merged) return merged;
        } else if (digestOf(*present) == last.digest) {
          writes_.push_back({path, target});
        } else {
          keepEdit(target, "you changed this file, which cannot be merged");
          return {};
        }
      }
    }
    if (sourceChanged) record_.files[path] = {conversion_.source, digest};
    if (sourceChanged && texts_.contains(path)) notes_[Record::basePath(path)] = *fresh;
    return {};
  }

  static Failure inTheWay(const std::string& target, const std::string& owner) {
    return fail(
        "file-exists",
        fmt::format("this file {}, and an import overwrites nothing; move it, or import into another folder",
                    owner.empty() ? "is not from an earlier import" : "came from " + owner),
        {target});
  }

  void keepEdit(const std::string& target, std::string_view cause) {
    report_.warnings.push_back(
        {Severity::Warning,
         "import-conflict",
         {target},
         fmt::format(
             "the source has changed, but {}; it stays as it is. For the source's version, delete it and "
             "import again",
             cause)});
  }

  Result<> planMerge(const std::string& path, const std::string& target, const std::string& present) {
    Result<std::string> base = disk_->read(place(Record::basePath(path)));
    if (!base)
      return fail(base.error().first().code,
                  base.error().first().message + "; without it, the edits to this file cannot be merged",
                  {target});
    Result<std::string> merged =
        mergeDocument({place(path), *std::move(base), {present, target}, texts_.at(path)},
                      ImportedFolders(folder_, conversion_, texts_), report_.warnings);
    if (!merged) return fail(merged.error());
    if (*merged != present) writes_.push_back({path, target, *std::move(merged)});
    return {};
  }

  /// A file that was deleted since the last import stays away, unless one of the import's documents names it.
  void restoreWhatIsUsed() {
    if (deleted_.empty()) return;
    std::map<std::string, std::string> outcome;
    for (const auto& entry : texts_)
      outcome[entry.first] = disk_->read(locateFile(workspace_, place(entry.first))).value_or("");
    const auto noteText = [&](const Write& write) {
      if (texts_.contains(write.path)) outcome[write.path] = write.merged.value_or(texts_.at(write.path));
    };
    std::ranges::for_each(writes_, noteText);
    const auto isUsed = [&](const Write& write) {
      return write.path == conversion_.mainScene || std::ranges::any_of(outcome, [&](const auto& entry) {
               const fs::path from = fs::path("/" + entry.first).parent_path();
               const std::string written =
                   fs::path("/" + write.path).lexically_relative(from).generic_string();
               return entry.second.find(Value(written).text()) != std::string::npos;
             });
    };
    for (auto used = std::ranges::find_if(deleted_, isUsed); used != deleted_.end();
         used = std::ranges::find_if(deleted_, isUsed)) {
      noteText(*used);
      writes_.push_back(*used);
      deleted_.erase(used);
    }
  }

  /// The record is written last. After a crash the next import finds each file either as it was or as it
  /// would make it, and finishes the job.
  Result<> carryOut() {
    for (std::size_t index = 0; index < writes_.size(); ++index) {
      if (progress_) progress_("Writing", index, writes_.size());
      const Write& write = writes_[index];
      const Result<std::string> bytes = write.merged ? *write.merged : bytesOf(write.path);
      if (!bytes) return fail(bytes.error());
      if (Result<> written = writeWithFolders(write.target, *bytes); !written) return written;
      (write.merged ? report_.merged : report_.written).push_back(write.target);
    }
    if (conversion_.isProject && !isInAProject(folder_)) notes_["diorama.project.json"] = "{}\n";
    for (const auto& [path, text] : notes_) {
      if (Result<> written = update(path, text); !written) return written;
    }
    return update(Record::listPath(), record_.text());
  }

  Result<> update(const std::string& path, const std::string& text) const {
    return disk_->read(place(path)).value_or("") == text ? Result<>() : writeWithFolders(place(path), text);
  }

  /// They open nothing, and are only asked where files have moved.
  World world_;
  Workspace workspace_{world_};
  const Conversion& conversion_;
  fs::path folder_;
  Record record_;
  const ImportProgress& progress_;
  std::shared_ptr<const FileSource> disk_ = diskFiles();
  std::map<std::string, std::string> texts_;
  std::vector<std::string> paths_;
  std::vector<Write> writes_;
  std::vector<Write> deleted_;
  /// The files that the report does not count, by their paths.
  std::map<std::string, std::string> notes_;
  ImportReport report_;
};

}  // namespace
}  // namespace importing

Result<ImportReport> writeImport(const Conversion& conversion, const std::string& folder,
                                 const ImportProgress& progress) {
  using importing::Record;
  const std::filesystem::path root = folder.empty() ? "." : folder;
  if (std::error_code ignored;
      std::filesystem::exists(root, ignored) && !std::filesystem::is_directory(root, ignored))
    return fail("file-exists", "this is a file, and an import needs a folder", {folder});
  if (!importing::isInside(root, root / Record::listPath()))
    return fail("write-failed", "this path leads out of the import's folder", {root / Record::listPath()});
  const Result<WriteLock> lock = WriteLock::acquire({root / conversion.mainScene});
  if (!lock) return fail(lock.error());
  return Record::read(root).and_then([&](Record record) {
    return importing::ImportWriter(conversion, root, std::move(record), progress).run();
  });
}

}  // namespace diorama
