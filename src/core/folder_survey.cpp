#include "core/folder_survey.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <sstream>

#include "core/paths.hpp"
#include "core/platform/disk.hpp"

namespace diorama {
namespace {

class FolderSearch {
 public:
  FolderSurvey run(const std::string& folder) {
    std::error_code ignored;
    top_ = std::filesystem::canonical(folder, ignored).string();
    search(folder);
    // Links come last, so that a folder is known by its own name wherever it has one.
    for (std::size_t i = 0; i < linkedFolders_.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
      search(std::string(linkedFolders_[i]));
    }
    return std::move(survey_);
  }

 private:
  void note(Severity severity, const std::string& path, std::string message) {
    survey_.problems.push_back({severity,
                                severity == Severity::Error ? "missing-file" : "not-searched",
                                {path},
                                std::move(message)});
  }

  void search(const std::string& folder) {
    namespace fs = std::filesystem;
    std::error_code error;
    const std::string real = fs::canonical(folder, error).string();
    if (!error && !searched_.insert(real).second) return;
    if (!error && real != top_ && top_.starts_with(real == "/" ? real : real + "/")) {
      return note(Severity::Warning, folder,
                  "this link leads to a folder above the search, so it is not followed; link to a folder "
                  "further down");
    }
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
      entries.push_back(*entry);
    if (error)
      note(Severity::Error, folder, "cannot list this folder: " + error.message() + "; make it readable");
    std::sort(entries.begin(), entries.end());
    for (const fs::directory_entry& entry : entries) {
      const std::string name = entry.path().filename();
      if (name == ".gitmodules") noteEmptySubmodules(folder);
      if (!isUnlisted(name)) take(entry);
    }
  }

  void take(const std::filesystem::directory_entry& entry) {
    const std::string path = entry.path().lexically_normal();
    std::error_code error;
    const bool isLink = entry.is_symlink(error);
    if (isLink) survey_.links.push_back(path);
    const bool isFolder = entry.is_directory(error);
    if (error == std::errc::permission_denied) {
      note(Severity::Error, path, "cannot look at this: " + error.message() + "; make its folder readable");
    } else if (error) {
      survey_.others.push_back(path);
      // With another extension it stood for one file that holds no scene.
      if (isLink && (!entry.path().has_extension() || hasExtension(path, ".json")))
        note(Severity::Warning, path, "this link leads nowhere; restore what it names, or delete it");
    } else if (isFolder && isLink) {
      linkedFolders_.push_back(path);
    } else if (isFolder) {
      search(path);
    } else {
      (entry.is_regular_file(error) ? survey_.files : survey_.others).push_back(path);
    }
  }

  void noteEmptySubmodules(const std::string& folder) {
    for (const std::string& submodule : submodulesOf(folder)) {
      if (std::error_code error; !std::filesystem::is_empty(submodule, error) || error) continue;
      note(Severity::Warning, submodule,
           "this submodule is not checked out, so its files are not seen; run `git submodule update --init`");
    }
  }

  FolderSurvey survey_;
  std::string top_;
  std::set<std::string> searched_;
  std::vector<std::string> linkedFolders_;
};

}  // namespace

FolderSurvey surveyFolder(const std::string& folder) {
  return FolderSearch().run(folder.empty() ? "." : folder);
}

bool isUnlisted(std::string_view name) { return name.starts_with('.') || name == "node_modules"; }

bool isDiskBacked(const FileSource& files) { return files.identity(".").starts_with('/'); }

std::vector<std::string> submodulesOf(const std::string& folder) {
  const auto trimmed = [](const std::string& text) {
    constexpr const char* kAround = " \t\r\"";
    const std::size_t first = text.find_first_not_of(kAround);
    return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(kAround) + 1 - first);
  };
  std::vector<std::string> folders;
  std::istringstream lines(readFile(pathIn(folder, ".gitmodules")).value_or(""));
  for (std::string line; std::getline(lines, line);) {
    const std::size_t equals = line.find('=');
    if (equals != std::string::npos && trimmed(line.substr(0, equals)) == "path")
      folders.push_back(pathIn(folder, trimmed(line.substr(equals + 1))));
  }
  return folders;
}

}  // namespace diorama
