#include "project/refactor/project_search.hpp"

#include <algorithm>
#include <diorama/refactor.hpp>
#include <set>

#include "assets/project/guids.hpp"
#include "assets/project/written_paths.hpp"
#include "core/folder_survey.hpp"
#include "core/paths.hpp"
#include "core/scanner.hpp"
#include "core/text.hpp"
#include "document/encoding.hpp"
#include "document/keyed/keyed.hpp"
#include "edit/save/file_transaction.hpp"
#include "project/refactor/project_draft.hpp"

namespace diorama {
namespace {

bool looksLikeNodes(const Value& nodes) {
  return std::ranges::any_of(nodes.members(), [](const Value::Member& node) {
    return std::ranges::any_of(node.second.members(), isSourceField, &Value::Member::first) ||
           node.second["components"].isObject() || looksLikeNodes(node.second["children"]);
  });
}

/// Under another name than the usual one, a scene shows itself by its version or by its map of nodes.
bool looksLikeSceneText(std::string bytes) {
  if (isKeyedText(bytes)) return true;
  const std::string text = decodeText(std::move(bytes), {}).value_or(DecodedText{}).text;
  bool scene = false;
  Scanner scanner(text);
  const bool parses = scanner.attempt([&] {
    if (scanner.peek() != '{') return scanner.skip();
    scanner.members([&](std::string_view key, std::size_t /*at*/) {
      scene = scene || (key == "diorama" && Scanner::startsNumber(scanner.peek()));
      if (scene || key != "nodes" || scanner.peek() != '{') return scanner.skip();
      scene = looksLikeNodes(scanner.value());
    });
  });
  // Conflict markers, say, may stand before all that would tell.
  const auto has = [&](std::string_view key) { return text.find(key) != std::string::npos; };
  return scene || (!parses && ((has(R"("nodes")") && (has(R"("prefab")") || has(R"("model")"))) ||
                               (has(R"("entities")") && has(R"("instance")"))));
}

Result<bool> isSceneFile(const FileSource& files, const std::string& path) {
  if (hasExtension(path, ".scene.json")) return true;
  if (!hasExtension(path, ".json") || fileNameOf(path) == kProjectFileName) return false;
  return files.read(path).map(looksLikeSceneText);
}

}  // namespace

std::string enclosingProject(const FileSource& files, const std::string& root) {
  if (!isDiskBacked(files) || !marksProjectRoot(files, root)) return root;
  const auto holdsRoot = [&](const std::string& folder) {
    return pathAfterMove(root, folder, "").has_value();
  };
  std::string outermost = root;
  for (std::string folder = root; absolutePath(folder) != "/";) {
    folder = pathIn(folder, "..");
    if (hasProjectFile(files, folder) || std::ranges::any_of(submodulesOf(folder), holdsRoot))
      outermost = folder;
  }
  return outermost;
}

ProjectSearch::ProjectSearch(const FileSource& files, const std::string& folder) : files_(files) {
  if (isDiskBacked(files)) {
    FolderSurvey survey = surveyFolder(folder);
    listing_ = std::move(survey.files);
    links_ = std::move(survey.links);
    problems_ = std::move(survey.problems);
  } else {
    listing_ = files.list(folder);
  }
  if (folder.starts_with("..")) {
    for (std::string& path : listing_) path = pathFromFolder(".", path);
  }
  std::ranges::sort(listing_);
  for (const std::string& link : links_) linksTo_.emplace(files.identity(link), link);
  if (!links_.empty()) keepOneNameEach();
  for (const std::string& path : listing_) {
    const auto noScene = [](const std::string& /*source*/) { return false; };
    const Result<bool> scene =
        hasExtension(path, ".lua") ? files.read(path).map(noScene) : isSceneFile(files, path);
    if (!scene) std::ranges::move(placedIn(path, scene.error()), std::back_inserter(problems_));
    if (scene.value_or(false)) scenes_.push_back(path);
  }
}

void ProjectSearch::keepOneNameEach() {
  const std::set<std::string> links(links_.begin(), links_.end());
  std::vector<std::string> ownNamesFirst = std::exchange(listing_, {});
  std::ranges::stable_partition(ownNamesFirst,
                                [&](const std::string& path) { return !links.contains(path); });
  std::set<std::string> seen;
  for (const std::string& path : ownNamesFirst) {
    // A link with another ending, such as level.scene.json for level.txt, is read as another kind of file.
    const std::string kind = path.substr(std::min(path.rfind('.'), path.size()));
    if (!seen.insert(files_.identity(path) + kind).second) continue;
    const std::vector<std::string> names = mayHoldPaths(path) ? namesOf(path) : std::vector{path};
    listing_.push_back(names.size() == 1 ? path : std::ranges::max(names, {}, [&](const std::string& name) {
      return name.ends_with(kind) ? pathsThatWork(name) : 0;
    }));
  }
  std::ranges::sort(listing_);
}

std::size_t ProjectSearch::pathsThatWork(const std::string& name) const {
  return std::ranges::count_if(
      pathsWrittenIn(name, files_.read(name).value_or("")),
      [&](const std::string& written) { return isOnDisk(pathBeside(name, written)); });
}

std::vector<std::string> ProjectSearch::namesOf(const std::string& path) const {
  std::vector<std::string> names{path};
  if (links_.empty()) return names;
  const std::string identity = files_.identity(path);
  std::set<std::string> folders{std::string(folderOf(absolutePath(path)))};
  const auto add = [&](const std::string& name) {
    if (folders.emplace(folderOf(absolutePath(name))).second) names.push_back(name);
  };
  add(path.starts_with('/') ? identity : pathFromFolder(".", identity));
  for (std::string_view start = identity; start.size() > 1; start = folderOf(start)) {
    for (auto [link, end] = linksTo_.equal_range(std::string(start)); link != end; ++link)
      add(link->second + identity.substr(start.size()));
  }
  return names;
}

FoundScenes findScenes(const std::string& folder) {
  FolderSurvey survey = surveyFolder(folder);
  FoundScenes found{{}, std::move(survey.problems)};
  for (std::string& path : survey.files) {
    const Result<bool> scene = isSceneFile(*diskFiles(), path);
    if (!scene) {
      found.unread.push_back({Severity::Warning,
                              "not-searched",
                              {path},
                              "this may be a scene, but " + scene.error().first().message});
    }
    if (scene.value_or(false)) found.paths.push_back(std::move(path));
  }
  std::ranges::copy_if(survey.others, std::back_inserter(found.paths),
                       [](const std::string& path) { return hasExtension(path, ".scene.json"); });
  return found;
}

}  // namespace diorama
