#include "edit/merge/new_moves.hpp"

#include <map>

#include "assets/project/guids.hpp"
#include "core/paths.hpp"
#include "document/encoding.hpp"

namespace diorama::merging {

NewMoves::NewMoves(std::string root, const FileSource& base, const FileSource& side)
    : root_(std::move(root)), side_(&side) {
  const std::string path = pathIn(root_, kProjectFileName);
  const auto projectIn = [&](const FileSource& files) {
    return parseJsonFile(files.read(path).value_or("{}"), path).value_or(Value());
  };
  const Value old = projectIn(base);
  std::map<std::string_view, std::string> recorded;
  for (const auto& [from, to] : old[kMovedKey].members()) recorded.emplace(from, to.asString());
  const Value now = projectIn(side);
  const MoveRecords all(now);
  Value::Object added;
  for (const auto& [from, to] : now[kMovedKey].members()) {
    // An old entry also changes when its file moves on, and says nothing then of a new file at its path.
    const std::string& before = recorded[from];
    const std::optional<MoveRecords::Step> onward = before.empty() ? std::nullopt : all.next(before);
    if (before == to.asString() || (onward && normalPath(onward->path) == normalPath(to.asString())))
      continue;
    added.emplace_back(from, to);
    origins_.push_back(pathIn(root_, from));
  }
  records_ = MoveRecords(Value::Object{{kMovedKey, std::move(added)}});
}

std::string NewMoves::follow(const std::string& path) const {
  if (empty()) return path;
  std::string at = pathFromFolder(root_, path);
  for (std::size_t count = 0; count < kMostMoves; ++count) {
    const std::optional<MoveRecords::Step> step = records_.next(at);
    if (!step) break;
    at = step->path;
    // A file that is there ends the chain: an entry for its path is about an earlier file.
    if (side_->read(pathIn(root_, at))) return pathIn(root_, at);
  }
  return path;
}

}  // namespace diorama::merging
