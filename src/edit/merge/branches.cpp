#include "edit/merge/branches.hpp"

#include "assets/project/guids.hpp"
#include "core/paths.hpp"
#include "edit/definitions.hpp"
#include "edit/merge/fingerprinted_files.hpp"
#include "edit/merge/identity.hpp"

namespace diorama::merging {
namespace {

/// Whether what `later` has done to the node `id` of the base takes a `parent` override on its cell.
bool leavesCell(const Document& base, DefId id, const Document& later, const std::vector<DefId>& heirs,
                const NodeInCell& node) {
  const DefId heir = heirs[id];
  if (later[heir].parent != heirs[base[id].parent] || holderOf(later, heir) != holderOf(base, id))
    return true;
  if (base.entry(id).text == later.entry(heir).text) return false;
  const Value position = later.value(heir)["position"];
  return !position.isNull() && !measuredFrom(node.route->origin, position);
}

}  // namespace

Branches::Branches(const BySide<SceneVersion>& versions, const CompareOptions& options)
    : path_(options.path) {
  const std::shared_ptr<const FileSource> common = options.files ? options.files : diskFiles();
  for (const Side side : kSides) {
    separate_ = separate_ && versions[side].files;
    files_[side] = versions[side].files ? versions[side].files : common;
    paths_[side] = versions[side].path.empty() ? path_ : versions[side].path;
    addresses_[side] = std::make_unique<Addresses>(
        path_, [this, side](const std::string& path) { return readPrefab(side, path); });
  }
  if (!separate_) return;
  root_ = findProjectRoot(*common, path_);
  for (const Side side : {kHost, kGuest}) moves_[side] = NewMoves(root_, *files_[kBase], *files_[side]);
  for (const NewMoves& moves : moves_) {
    for (const std::string& origin : moves.origins()) pathAfterMerge(kBase, origin);
  }
}

std::string Branches::spelling(const std::string& path) const {
  return separate_ ? pathIn(root_, pathFromFolder(root_, path)) : path;
}

const std::string& Branches::pathAfterMerge(Side side, const std::string& path) {
  const auto [known, added] = pathsAfterMerge_[side].try_emplace(path, path);
  if (!added) return known->second;
  const std::string ours = moves_[kHost].follow(path);
  const std::string theirs = moves_[kGuest].follow(path);
  // A side that moved the file itself means a new one by its old path. And where the sides moved it to two
  // places, each keeps its own.
  const bool movedBySide = side != kBase && (side == kHost ? ours : theirs) != path;
  const bool disputed = ours != path && theirs != path && ours != theirs;
  if ((ours == path && theirs == path) || movedBySide || disputed || !files_[kBase]->read(path))
    return known->second;
  known->second = ours != path ? ours : theirs;
  origins_.emplace(known->second, path);
  return known->second;
}

Result<> Branches::followMoves(Side side, Document& document) {
  return followMoves(side, document, paths_[side], path_);
}

Result<> Branches::followMoves(Side side, Document& document, const std::string& from,
                               const std::string& to) {
  if (folderOf(from) == folderOf(to) && moves_[kHost].empty() && moves_[kGuest].empty()) return {};
  return rewriteMentions(document, [&](Mention kind, const FieldPath& /*at*/, std::string& text) {
    if (kind == Mention::Ref) return;
    const std::string& target = pathAfterMerge(side, spelling(pathBeside(from, text)));
    if (spelling(pathBeside(to, text)) != target)
      text = isAbsolute(text) ? absolutePath(target) : pathFrom(to, target);
  });
}

std::unique_ptr<Document> Branches::readPrefab(Side side, const std::string& path) {
  const auto origin = origins_.find(spelling(path));
  const std::string own = origin == origins_.end() ? path : moves_[side].follow(origin->second);
  auto document = files_[side]->read(own).and_then(
      [&](std::string bytes) { return Document::parse(std::move(bytes), path); });
  if (!document || !followMoves(side, **document, own, path)) return nullptr;
  return std::move(*document);
}

std::unique_ptr<Document> Branches::eitherPrefab(const std::string& path) {
  std::unique_ptr<Document> ours = readPrefab(kHost, path);
  return ours || files_[kHost] == files_[kGuest] ? std::move(ours) : readPrefab(kGuest, path);
}

Branches::Keys Branches::findChangedKeys(const std::string& path) {
  BySide<const Document*> versions{};
  for (const Side side : kSides) versions[side] = addresses(side).prefabAt(path);
  if (versions[kBase] == nullptr) return {};
  const Document& base = *versions[kBase];
  BySide<std::vector<DefId>> heirs;
  for (const Side side : kSides) {
    heirs[side] = versions[side] != nullptr ? heirsOf(base, matchVersions(base, *versions[side]))
                                            : std::vector<DefId>(base.idLimit(), kNoDef);
  }
  Keys keys;
  BySide<MovedToCells> movedBy;
  for (const Side mover : {kHost, kGuest}) {
    if (versions[mover] == nullptr) continue;
    movedBy[mover] = findMovedToCells(*this, mover, path, base, *versions[mover], heirs[mover]);
    const Side editor = opposite(mover);
    for (const auto& [id, node] : movedBy[mover]) {
      const DefId edited = heirs[editor][id];
      const bool staysOut = edited != kNoDef && leavesCell(base, id, *versions[editor], heirs[editor], node);
      for (const Side side : {kBase, editor}) {
        if (heirs[side][id] == kNoDef) continue;
        keys.moved[side].emplace(heirs[side][id], node);
        if (staysOut) keys.outOfCell[side].insert(heirs[side][id]);
      }
    }
  }
  for (const auto& [id, ours] : movedBy[kHost]) {
    const auto theirs = movedBy[kGuest].find(id);
    if (theirs != movedBy[kGuest].end() && theirs->second.place().address != ours.place().address)
      keys.doubled.push_back({std::string(base[id].key), {NodeInCell{}, ours, theirs->second}});
  }
  for (DefId id = 1; id < base.idLimit(); ++id) {
    const std::string_view old = base[id].key;
    const auto keyIn = [&](Side side) {
      return heirs[side][id] == kNoDef ? old : (*versions[side])[heirs[side][id]].key;
    };
    const std::string_view merged = keyIn(keyIn(kHost) != old ? kHost : kGuest);
    metRenames_ = metRenames_ || merged != old;
    // A node that was renamed two ways is a conflict in the prefab, and its key is not known yet.
    if (keyIn(kGuest) != old && keyIn(kGuest) != merged) continue;
    for (const Side side : kSides) {
      if (heirs[side][id] != kNoDef && keyIn(side) != merged)
        keys.renamed[side].emplace(heirs[side][id], merged);
    }
  }
  return keys;
}

const Branches::Keys& Branches::changedKeysOf(const Document& prefab) {
  const auto known = changedKeys_.find(prefab.path());
  if (known != changedKeys_.end()) return known->second;
  return changedKeys_.emplace(prefab.path(), findChangedKeys(prefab.path())).first->second;
}

std::string_view Branches::mergedKey(Side side, const Document& prefab, DefId id) {
  const std::map<DefId, std::string>& renamed = changedKeysOf(prefab).renamed[side];
  const auto changed = renamed.find(id);
  return changed != renamed.end() ? std::string_view(changed->second) : prefab[id].key;
}

const NodeInCell* Branches::movedToCell(Side side, const Document& prefab, DefId id) {
  const MovedToCells& moved = changedKeysOf(prefab).moved[side];
  const auto found = moved.find(id);
  return found != moved.end() ? &found->second : nullptr;
}

bool Branches::staysOutOfCell(Side side, const Document& prefab, DefId id) {
  return changedKeysOf(prefab).outOfCell[side].contains(id);
}

bool Branches::isSameInBase(Side side, const std::string& path) const {
  const auto fingerprint = [&](Side version) {
    const auto* const files = dynamic_cast<const FingerprintedFiles*>(files_[version].get());
    return files != nullptr ? files->fingerprint(path) : std::string();
  };
  if (const std::string own = fingerprint(side); !own.empty()) return own == fingerprint(kBase);
  const Result<std::string> bytes = files_[side]->read(path);
  return bytes && files_[kBase]->read(path).value_or("") == *bytes;
}

}  // namespace diorama::merging
