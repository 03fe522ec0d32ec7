// Raising the version of scene files.
#include <fmt/core.h>

#include <algorithm>
#include <diorama/format.hpp>
#include <diorama/refactor.hpp>
#include <diorama/starter.hpp>
#include <diorama/write_lock.hpp>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "assets/assets.hpp"
#include "core/paths.hpp"
#include "core/platform/disk.hpp"
#include "core/scanner.hpp"
#include "document/encoding.hpp"
#include "edit/edits/format_versions.hpp"
#include "edit/save/file_transaction.hpp"
#include "project/refactor/new_hooks.hpp"
#include "project/refactor/project_search.hpp"

namespace diorama {
namespace {

/// The text of a scene or a keyed asset, with the number after "diorama" replaced, or with that field put
/// first.
std::string withNewestVersion(std::string text) {
  Scanner scanner(text);
  const std::size_t brace = scanner.tokenOffset();
  std::optional<std::pair<std::size_t, std::size_t>> number;
  std::optional<std::size_t> firstKey;
  scanner.members([&](std::string_view key, std::size_t at) {
    if (!firstKey) firstKey = at;
    const std::size_t start = scanner.tokenOffset();
    scanner.skip();
    if (key == "diorama") number = {start, scanner.offset() - start};
  });
  if (number) return text.replace(number->first, number->second, std::to_string(kFormatVersion));

  const std::string field = fmt::format(R"("diorama": {})", kFormatVersion);
  if (!firstKey) return text.insert(brace + 1, field);
  const std::size_t margin = text.find_last_not_of(" \t", *firstKey - 1) + 1;
  if (text[margin - 1] != '\n') return text.insert(*firstKey, field + ", ");
  // On a line of its own, above any comment that belongs to the first key.
  scanner.seek(brace + 1);
  scanner.passRemark();
  const char* const lineEnd = text[margin - 2] == '\r' ? "\r\n" : "\n";
  return text.insert(scanner.offset(), lineEnd + text.substr(margin, *firstKey - margin) + field + ",");
}

/// Finds the data that has the key "$param" but is no such form. It would not parse in a newer version.
void findMalformedParams(const Document& document, DefId def, const Value& data, FieldPath& at,
                         Error& error) {
  if (data.find("$param") != nullptr && !isParamForm(data)) {
    error.diagnostics.push_back(
        {Severity::Error, "changes-meaning", document.locate(def, at),
         R"(the key "$param" is plain data in version 1 of the format, and would be an )"
         "error here in version 2; rename it"});
  }
  for (std::size_t i = 0; i < data.size(); ++i) {
    at.push_back(data.isArray() ? std::to_string(i) : data.members()[i].first);
    findMalformedParams(document, def, data.isArray() ? data[i] : data.members()[i].second, at, error);
    at.pop_back();
  }
}

Result<> checkDataStillParses(const Document& document) {
  Error error;
  for (const DefId def : document.nodesWith(Traits::kRare)) {
    const Value node = document.value(def);
    std::vector<WrittenOverride> holders = writtenOverrides(node);
    holders.insert(holders.begin(), {"", {}, &node});
    for (const WrittenOverride& holder : holders) {
      for (const FieldPath& field : {FieldPath{"components"}, FieldPath{"make", "args"}}) {
        FieldPath at = joined(holder.at, field);
        if (const Value* data = valueAt(*holder.fields, field))
          findMalformedParams(document, def, *data, at, error);
      }
    }
  }
  return error.diagnostics.empty() ? Result<>{} : fail(std::move(error));
}

/// Nothing for a file that has the newest version already.
Result<std::optional<FileChange>> planUpgrade(Assets& assets, const std::string& path, const Value& scripts) {
  Result<SceneFile> file = assets.scene(path);
  if (!file) return fail(Error{placedIn(path, file.error())});
  if (file->form != SceneForm::Text && file->form != SceneForm::Keyed)
    return fail("read-only", "only a scene or a keyed asset has a version to raise; name one of those",
                {path});
  const auto parsed = Document::parse(std::move(file->bytes), path);
  if (!parsed) return fail(parsed.error());
  const Document& document = **parsed;
  if (document.file().version == kFormatVersion) return std::nullopt;
  if (!hasExtension(path, ".scene.json") && document.entry(kFileDef).childrenGaps().empty() &&
      document.value(kFileDef).find("diorama") == nullptr) {
    return fail("bad-value", R"(this file has no "nodes", so it is no scene; leave it out)", {path});
  }
  if (Result<> same =
          VersionChange{document, path, kFormatVersion, &assets.moves(), false, scripts}.checkAll(true);
      !same)
    return fail(std::move(same.error()));
  const Result<> same = checkDataStillParses(document).and_then(
      [&] { return checkNoNewHooks(document, assets.followedFiles()); });
  if (!same) return fail(same.error());
  return readFile(path).and_then([&](const std::string& bytes) {
    return decodeText(bytes, path).map([&](DecodedText&& decoded) {
      return std::optional(FileChange{
          path, "", bytes, encodeText(withNewestVersion(std::move(decoded.text)), decoded.encoding)});
    });
  });
}

}  // namespace

Result<Refactored> upgradeScenes(std::span<const std::string> scenes, const RefactorOptions& options) {
  const Result<WriteLock> lock = lockForWriting({scenes.begin(), scenes.end()});
  if (!lock) return fail(lock.error());
  Assets assets(diskFiles(), "");
  Refactored upgraded;
  Error error;
  std::set<std::string> seen;
  // A prefab may use a type whose script another scene names. These are by the root of the project.
  std::map<std::string, Value> scripts;
  for (const std::string& path : scenes) {
    if (!seen.insert(assets.files().identity(path)).second) continue;
    const auto [known, isNew] = scripts.try_emplace(absolutePath(assets.projectRoot(path)));
    if (isNew) known->second = projectScripts(known->first);
    Result<std::optional<FileChange>> change = planUpgrade(assets, path, known->second);
    if (!change) std::ranges::move(change.error().diagnostics, std::back_inserter(error.diagnostics));
    if (change && *change) upgraded.files.push_back(std::move(**change));
  }
  if (!error.diagnostics.empty()) return fail(std::move(error));
  if (options.dryRun || upgraded.files.empty()) return upgraded;
  std::vector<FileOperation> operations;
  operations.reserve(upgraded.files.size());
  for (const FileChange& change : upgraded.files)
    operations.push_back({change.path, "", change.before, change.after});
  return changeFiles(assets.projectRoot(operations[0].path), operations).map([&] {
    return std::move(upgraded);
  });
}

}  // namespace diorama
