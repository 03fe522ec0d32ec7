/// Gives a node another key, and keeps every address leading where it led.
#include <algorithm>

#include "edit/addresses.hpp"
#include "edit/editing.hpp"

namespace diorama {
namespace {

class Renaming {
 public:
  Renaming(Home home, std::string to)
      : home_(home), from_((*home.file->document)[home.def].key), to_(std::move(to)) {}

  bool mayReach(std::string_view address) const {
    return hasSegment(address, from_) || hasSegment(address, to_);
  }

  /// How an address from the view's file is written after the rename.
  std::string respell(const FileView& view, const std::string& address) const {
    std::vector<std::string> segments = split(address, '/');
    // Where the new key is in play already, only the canonical address is sure to keep its meaning.
    const bool clashes = std::ranges::count(segments, to_) > 0 || hiddenByPart(view, segments);
    if (const Target target = clashes ? view.resolve(address) : Target{})
      segments = split(view.address(target), '/');
    std::string before;
    std::string after;
    for (const std::string& segment : segments) {
      before += (before.empty() ? "" : "/") + segment;
      after += (after.empty() ? "" : "/") + (segment == from_ && leadsHome(view, before) ? to_ : segment);
    }
    return after;
  }

 private:
  bool leadsHome(const FileView& view, const std::string& address) const {
    const Target target = view.resolve(address);
    return target && view.home(target) == home_;
  }

  /// Whether the old key follows an instance that has a part with the new one.
  bool hiddenByPart(const FileView& view, const std::vector<std::string>& segments) const {
    std::string start;
    for (const std::string& segment : segments) {
      if (segment == from_ && !start.empty() && leadsHome(view, start + segment)) {
        const Target rival = view.resolve(start + to_);
        if (rival && view.home(rival).file != home_.file) return true;
      }
      start += segment + "/";
    }
    return false;
  }

  Home home_;
  std::string from_;
  std::string to_;
};

/// Changes a node's `was`: `gone` leaves it, and `added` joins it unless it is "".
Result<> changeFormerKeys(Document& document, DefId def, const std::string& gone, const std::string& added) {
  const auto& rare = document[def].fields->rare;
  const std::vector<std::string> before = rare ? rare->was : std::vector<std::string>{};
  std::vector<std::string> keys = before;
  std::erase(keys, gone);
  if (!added.empty() && std::ranges::count(keys, added) == 0) keys.push_back(added);
  if (keys == before) return {};
  if (keys.empty()) return document.unset(def, {"was"});
  return document.set(def, {"was"}, Value::Array(keys.begin(), keys.end()));
}

}  // namespace

Result<> renameNode(const Editing& editing, DefId def, const std::string& key,
                    std::span<SourceFile* const> users) {
  Document& document = editing.document();
  const std::string former(document[def].key);
  if (key == former) return {};
  if (Result<> free = editing.checkNotSpawned(key); !free) return free;

  const Renaming renaming({&editing.view.file(), def}, key);
  std::vector<AddressChange> rewrites;
  for (SourceFile* user : users) {
    const FileView view(editing.view.library(), *user);
    // A file's overrides reach only into other files.
    findAddressChanges(
        view, [&](std::string_view address) { return renaming.mayReach(address); },
        [&](const std::string& address) { return renaming.respell(view, address); }, rewrites,
        user != &editing.view.file());
  }
  if (Result<> renamed = document.rename(def, key); !renamed) return renamed;
  if (Result<> followed = applyAddressChanges(editing.changes, rewrites); !followed) return followed;

  FileRecord& record = editing.record();
  const bool remember = !record.freshKeys.contains(former);
  record.keyWent(former);
  record.keyCame(key);
  // A former key leads to one node: the last that had it.
  for (DefId other = document.findFormer(former); remember && other != kNoDef && other != def;
       other = document.findFormer(former)) {
    if (Result<> dropped = changeFormerKeys(document, other, former, ""); !dropped) return dropped;
  }
  return changeFormerKeys(document, def, key, remember ? former : "");
}

}  // namespace diorama
