// The Library's part in streaming: which cells are loaded, and giving back the memory of those that went.
#include <algorithm>
#include <utility>

#include "compose/prefab_library.hpp"

namespace diorama {
namespace {

void dropTemplatesAtAndAbove(SourceFile& file, std::unordered_set<const SourceFile*>& seen) {
  if (!seen.insert(&file).second) return;
  std::erase_if(file.formerTemplates, [](const auto& former) { return former.expired(); });
  file.forEachConfiguration([&](Configuration& each) {
    if (each.composed.use_count() > 1) file.formerTemplates.insert(each.composed);
    each.composed.reset();
  });
  for (SourceFile* user : file.users) dropTemplatesAtAndAbove(*user, seen);
}

bool hasTemplateInUse(SourceFile& file) {
  bool isUsed = false;
  file.forEachConfiguration([&](Configuration& each) {
    file.formerTemplates.erase(std::weak_ptr(each.composed));
    isUsed = isUsed || each.composed.use_count() > 1;
  });
  return isUsed ||
         std::ranges::any_of(file.formerTemplates, [](const auto& former) { return !former.expired(); });
}

/// The files above this one forget the ids that they have for these parts of it.
void forgetPartsAbove(const SourceFile& file, const std::vector<PartId>& parts) {
  if (parts.empty()) return;
  for (SourceFile* user : file.users) {
    for (SourceFile::PartIds::OfNode& node : user->ids.nodes) {
      if (const auto ids = node.inner.find(&file); ids != node.inner.end())
        forgetPartsAbove(*user, ids->second.take(parts));
    }
  }
}

}  // namespace

void Library::noteLoadedCells(SourceFile& file, DefId def, std::vector<std::string> addresses) {
  if (std::ranges::equal(file.loadedCellsOf(def), addresses)) return;
  if (addresses.empty()) {
    file.loadedCells.erase(def);
  } else {
    file.loadedCells[def] = std::move(addresses);
  }
  file.forEachConfiguration([&](Configuration& each) { each.ofNodes.erase(def); });
  std::unordered_set<const SourceFile*> seen;
  dropTemplatesAtAndAbove(file, seen);
}

void Library::hold(SourceFile& file) {
  ++file.holds;
  sheddable_.insert(&file);
}

void Library::letGo(SourceFile& file) {
  --file.holds;
  sheddable_.insert(&file);
}

Library::Leavings Library::shedUnused() {
  Leavings leavings;
  // An instance with other cells loaded has another configuration, whose template holds those of the cells.
  std::erase_if(withLoadedCells_, [&](const std::weak_ptr<Configuration>& weak) {
    const std::shared_ptr<Configuration> each = weak.lock();
    if (!each) return true;
    if (each.use_count() > 2 || each->composed.use_count() > 1) return false;
    auto& known = each->file->configurations;
    const auto entry = known.find(each->key);
    if (entry == known.end() || entry->second != each) return false;
    known.erase(entry);
    --configurationCount_;
    if (each->composed) leavings.push_back(std::move(each->composed));
    return true;
  });
  for (SourceFile* file : std::vector(sheddable_.begin(), sheddable_.end())) {
    if (shed(*file, leavings)) sheddable_.erase(file);
  }
  return leavings;
}

bool Library::shed(SourceFile& file, Leavings& leavings) {
  if (file.holds > 0) return false;
  if (!file.isRead() || file.isNamedByCode || !file.plainUsers.empty()) return true;
  if (hasTemplateInUse(file)) return false;
  // A failure is kept until the file changes, so that it is reported once.
  if (file.failure && !file.users.empty()) return true;
  // Its edits and their undo steps live in its document.
  if (file.record) {
    release(file);
    return true;
  }

  file.forEachConfiguration([&](Configuration& each) {
    if (each.composed) leavings.push_back(std::move(each.composed));
  });
  forgetConfigurations(file);
  for (SourceFile* user : std::exchange(file.users, {})) {
    std::erase_if(user->uses[file.isModel ? 0 : 1],
                  [&](const auto& use) { return use.second.file == &file; });
    for (SourceFile::PartIds::OfNode& node : user->ids.nodes) {
      if (const auto ids = node.inner.extract(&file)) forgetPartsAbove(*user, ids.mapped().values());
    }
  }
  for (const auto& uses : file.uses) {
    for (const auto& [written, use] : uses) {
      use.file->users.erase(&file);
      use.file->plainUsers.erase(&file);
      sheddable_.insert(use.file);
    }
  }
  // The object stays, since a spawned definition may point to it.
  SourceFile empty{.path = file.path, .isModel = file.isModel};
  leavings.push_back(std::make_shared<SourceFile>(std::exchange(file, std::move(empty))));
  return true;
}

}  // namespace diorama
