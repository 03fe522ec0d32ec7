#include "runtime/levels/save_slots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <diorama/files.hpp>
#include <diorama/game.hpp>
#include <diorama/value.hpp>
#include <filesystem>

#include "assets/project/guids.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "core/utf8.hpp"

namespace diorama {
namespace {

constexpr std::string_view kSlotEnding = ".scene.json";
constexpr const char* kSlotsInMemory = "saves in memory";
constexpr std::size_t kMaxSlotBytes = 100;

}  // namespace

std::string userSavesFolder(const std::string& scene, const std::string& project) {
  const char* data = std::getenv("XDG_DATA_HOME");
  const char* home = std::getenv("HOME");
  const bool hasData = data != nullptr && isAbsolute(data);
  if (!hasData && (home == nullptr || !isAbsolute(home))) return "";
  const std::string& own = scene.ends_with(".pack") ? scene : project;
  const std::string root = absolutePath(own.empty() ? findProjectRoot(*diskFiles(), scene) : own);
  return fmt::format("{}/diorama/saves/{}-{}", hasData ? data : pathIn(home, ".local/share"),
                     fileNameOf(root), guidFromPath(root).substr(0, 8));
}

Result<> checkSlotName(const std::string& slot) {
  const auto isAllowed = [](unsigned char c) {
    return c >= 0x80 || (c >= '0' && c <= '9') || ((c | 0x20U) >= 'a' && (c | 0x20U) <= 'z') || c == '-' ||
           c == '_' || c == ' ';
  };
  if (!slot.empty() && slot.size() <= kMaxSlotBytes && slot.front() != ' ' && slot.back() != ' ' &&
      std::ranges::all_of(slot, isAllowed) && isUtf8(slot))
    return {};
  return fail("bad-value",
              fmt::format("{} is no name for a slot, which is never a path; use up to {} letters, "
                          "digits, hyphens, underscores and inner spaces",
                          quote(slot), kMaxSlotBytes));
}

SaveSlots::SaveSlots(const std::string& folder)
    : inMemory_(folder.empty()), folder_(inMemory_ ? kSlotsInMemory : absolutePath(folder)) {}

std::string SaveSlots::pathOf(const std::string& slot) const {
  return pathIn(folder_, slot + std::string(kSlotEnding));
}

void SaveSlots::spellPathsLike(const std::string& level) {
  if (inMemory_ && memory_.empty()) folder_ = std::string(isAbsolute(level) ? "/" : "") + kSlotsInMemory;
}

Result<std::string> SaveSlots::read(const std::string& slot) const {
  if (std::error_code error; !inMemory_ && (std::filesystem::exists(pathOf(slot), error) || error))
    return diskFiles()->read(pathOf(slot));
  const auto found = memory_.find(slot);
  if (found != memory_.end()) return found->second;
  return fail("missing-file", fmt::format("no game is saved in the slot {}", quote(slot)));
}

Result<> SaveSlots::write(const std::string& slot, std::string text) {
  if (inMemory_) {
    memory_[slot] = std::move(text);
    return {};
  }
  if (std::error_code error; !std::filesystem::create_directories(folder_, error) && error)
    return fail("write-failed", fmt::format("cannot make this folder for saved games: {}", error.message()),
                {folder_});
  const Result<Value> former = read(slot).and_then([](const std::string& old) { return Value::parse(old); });
  if (former && former->find("nodes") != nullptr &&
      (*former)["root"]["components"].find("SavedGame") == nullptr)
    return fail(
        "file-exists",
        "this scene is no saved game, so it is not replaced; use another slot, or another folder for saves",
        {pathOf(slot)});
  return writeFile(pathOf(slot), text);
}

std::vector<std::string> SaveSlots::list() const {
  std::vector<std::string> slots;
  slots.reserve(memory_.size());
  for (const auto& entry : memory_) slots.push_back(entry.first);
  if (inMemory_) return slots;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, error)) {
    std::string name = entry.path().filename();
    if (!name.ends_with(kSlotEnding)) continue;
    name.resize(name.size() - kSlotEnding.size());
    if (checkSlotName(name)) slots.push_back(std::move(name));
  }
  std::ranges::sort(slots);
  return slots;
}

}  // namespace diorama
