// Decides what to do with every file of a conversion, and only then writes any.
#include <fmt/core.h>

#include <algorithm>
#include <diorama/files.hpp>
#include <diorama/import.hpp>
#include <diorama/refactor.hpp>
#include <diorama/scene.hpp>
#include <diorama/write_lock.hpp>

#include "import/document_text.hpp"
#include "import/earlier_names.hpp"
#include "import/folder.hpp"
#include "import/merge_document.hpp"
#include "import/record.hpp"

namespace diorama {
namespace importing {
namespace {

namespace fs = std::filesystem;

class ImportWriter {
 public:
  ImportWriter(const Conversion& conversion, const fs::path& folder, Record record,
               std::map<std::string, std::string> notes, const ImportProgress& progress)
      : conversion_(conversion),
        folder_(folder),
        record_(std::move(record)),
        progress_(progress),
        notes_(std::move(notes)) {
    for (const auto& [path, document] : conversion.documents) texts_[path] = documentText(document);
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
      if (file.source == conversion_.source && !makesFile(conversion_, path)) listObsolete(path, file);
    }
    Error refusals;
    for (std::size_t index = 0; index < paths_.size(); ++index) {
      if (progress_) progress_("Comparing", index, paths_.size());
      if (const Result<> planned = plan(paths_[index]); !planned)
        std::ranges::copy(planned.error().diagnostics, std::back_inserter(refusals.diagnostics));
    }
    for (const auto& note : notes_) {
      if (!isInside(folder_, place(note.first))) return leadsOut(place(note.first));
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

  void listObsolete(const std::string& path, const Record::File& file) {
    const Result<std::string> present = disk_->read(place(path));
    if (!present) return;
    report_.obsolete.push_back(place(path));
    if (digestOf(*present) == file.digest) return;
    warn(place(path),
         "you edited this file, but nothing in this import uses it; carry your edits over, or delete it");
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
    if (!isInside(folder_, place(path))) return leadsOut(place(path));
    const Result<std::string> fresh = bytesOf(path);
    if (!fresh) return fail(fresh.error());
    const Record::File last = isKnown ? earlier->second : Record::File{};
    const std::string digest = digestOf(*fresh);
    const bool sourceChanged = digest != last.digest;

    if (target != place(path) && !isInside(folder_, target)) {
      if (sourceChanged)
        warn(target,
             "the source has changed, but you moved this file out of the import's folder, so it stays as it "
             "is");
      return {};
    }
    if (std::error_code ignored; !fs::exists(target, ignored)) {
      (sourceChanged ? writes_ : deleted_).push_back({path, target});
    } else if (sourceChanged) {
      const Result<std::string> present = disk_->read(target);
      if (!present) return fail(present.error());
      if (*present != *fresh) {
        if (last.source != conversion_.source) return inTheWay(target, last.source);
        // The paths in a document that was moved start from its new place, so even an unedited one is merged.
        if (digestOf(*present) == last.digest && (target == place(path) || !texts_.contains(path))) {
          writes_.push_back({path, target});
        } else if (texts_.contains(path)) {
          if (Result<> merged = planMerge(path, target, *present); !merged) return merged;
        } else {
          warn(target,
               "both you and the source changed this file, which cannot be merged, so it stays as it is; for "
               "the source's version, delete it and import again");
          return {};
        }
      }
    }
    if (sourceChanged) record_.files[path] = {conversion_.source, digest};
    if (sourceChanged && texts_.contains(path)) notes_[Record::basePath(path)] = *fresh;
    return {};
  }

  Failure inTheWay(const std::string& target, const std::string& owner) const {
    const std::string cause = owner.empty() ? "is not from an earlier import" : "came from " + owner;
    const std::string hint =
        owner.empty()
            ? ""
            : fmt::format(". If the source was only renamed, rename it in {} too", place(Record::listPath()));
    return fail(
        "file-exists",
        fmt::format(
            "this file {}, and an import overwrites nothing; move it, or import into another folder{}", cause,
            hint),
        {target});
  }

  void warn(const std::string& target, std::string message) {
    report_.warnings.push_back({Severity::Warning, "import-conflict", {target}, std::move(message)});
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
               return entry.second.find(Value(pathFrom(entry.first, write.path)).text()) != std::string::npos;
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
      if (std::error_code ignored; !write.merged && fs::exists(write.target, ignored))
        report_.replaced.push_back(write.target);
      if (Result<> written = writeWithFolders(write.target, *bytes); !written) return written;
      (write.merged ? report_.merged : report_.written).push_back(write.target);
    }
    if (conversion_.isProject && !isInAProject(folder_)) notes_[std::string(kProjectFileName)] = "{}\n";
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
  /// The files that the report does not count, by their paths.
  std::map<std::string, std::string> notes_;
  std::shared_ptr<const FileSource> disk_ = diskFiles();
  std::map<std::string, std::string> texts_;
  std::vector<std::string> paths_;
  std::vector<Write> writes_;
  std::vector<Write> deleted_;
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
    return importing::leadsOut(root / Record::listPath());
  const Result<WriteLock> lock = WriteLock::acquire({root / conversion.mainScene});
  if (!lock) return fail(lock.error());
  return Record::read(root).and_then([&](Record record) {
    std::map<std::string, std::string> notes;
    const std::optional<Conversion> renamed = importing::withEarlierNames(conversion, root, record, notes);
    return importing::ImportWriter(renamed ? *renamed : conversion, root, std::move(record), std::move(notes),
                                   progress)
        .run();
  });
}

}  // namespace diorama
