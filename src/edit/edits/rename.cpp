/// Gives a node another key, and keeps every address leading where it led.
#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>

#include "document/storage/former_keys.hpp"
#include "edit/addresses/address_rewrite.hpp"
#include "edit/addresses/key_claims.hpp"
#include "edit/edits/editing.hpp"
#include "edit/edits/merged_overrides.hpp"

namespace diorama {
namespace {

class Renaming {
 public:
  Renaming(DefinitionSite definitionSite, std::string to)
      : home_(definitionSite),
        from_((*definitionSite.file->document)[definitionSite.def].key),
        to_(std::move(to)) {}

  bool mayReach(std::string_view address) const {
    return hasSegment(address, from_) || hasSegment(address, to_);
  }

  /// The nodes whose text may hold such an address, by ascending id.
  std::vector<DefId> nodesToVisit(const Document& document) const {
    std::vector<DefId> nodes;
    std::ranges::set_union(document.nodesNaming(from_), document.nodesNaming(to_), std::back_inserter(nodes));
    return nodes;
  }

  /// How an address from the view's file is written after the rename.
  std::string respell(const FileView& view, const std::string& address) const {
    // Where the new key is in play already, only the canonical address is sure to keep its meaning.
    const bool clashes = hasSegment(address, to_) || hiddenByPart(view, address);
    const Target target = clashes ? view.resolve(address) : Target{};
    std::string text = target ? view.address(target) : address;
    const std::vector<std::size_t> offsets = mentionsIn(view, text);
    std::for_each(offsets.rbegin(), offsets.rend(),
                  [&](std::size_t at) { text.replace(at, from_.size(), to_); });
    return text;
  }

 private:
  /// Where the segments stand that name the node by its old key, in ascending order.
  std::vector<std::size_t> mentionsIn(const FileView& view, const std::string& address) const {
    AddressTrace trace;
    view.trace(address, trace);
    std::vector<std::size_t> offsets;
    for (const AddressTrace::Step& step : trace.steps) {
      if (step.document != home_.file->document.get() || step.def != home_.def || step.segment != from_)
        continue;
      offsets.push_back(step.segment.data() - address.data());
    }
    return offsets;
  }

  /// Whether the old key follows an instance that has a part with the new one, or had one until it was
  /// unpacked.
  bool hiddenByPart(const FileView& view, const std::string& address) const {
    return std::ranges::any_of(mentionsIn(view, address), [&](std::size_t at) {
      if (at == 0) return false;
      const std::string respelled = address.substr(0, at) + to_;
      AddressTrace trace;
      const Target rival = view.trace(respelled, trace);
      return trace.formerAddress || (rival && view.definitionSite(rival).file != home_.file);
    });
  }

  DefinitionSite home_;
  std::string from_;
  std::string to_;
};

/// Two overrides of one part become one when their addresses do, which not all can.
Result<> checkJoinable(Library& library, std::span<const AddressChange> rewrites) {
  std::set<std::tuple<const SourceFile*, DefId, std::string_view>> written;
  for (const AddressChange& change : rewrites) {
    const AddressUse& use = change.use;
    if (!use.isOverride) continue;
    const FileView view = viewFor({library, *change.file}, use);
    const std::vector<Override>& overrides = view.document()[use.def].fields->instance->overrides;
    const bool joins = !written.emplace(change.file, use.def, change.written).second ||
                       std::ranges::count(overrides, change.written, &Override::address) > 0;
    if (!joins || !partsWithUnmergeableOverrides(view, use.def).contains(view.resolve(use.address).part))
      continue;
    return fail(
        "bad-edit",
        "the rename would merge two overrides of this part, of which one removes a component or replaces an "
        "object and a later one sets it again; that would bring back the prefab's fields, so write them as "
        "one by hand first",
        view.document().locate(use.def, use.at));
  }
  return {};
}

}  // namespace

Result<> renameNode(const Editing& editing, DefId def, const std::string& key,
                    std::span<SourceFile* const> users) {
  Document& document = editing.document();
  const std::string former(document[def].key);
  if (key == former) return {};
  if (Result<> free = editing.checkNotSpawned(key); !free) return free;

  if (document.findFormer(key) != def) warnOfKeyClaims(editing, key, document[def].parent);

  const Renaming renaming({&editing.view.file(), def}, key);
  const AddressFilter mayReach = [&](std::string_view address) { return renaming.mayReach(address); };
  const Respelling respell = [&](const FileView& view, const std::string& address) {
    return renaming.respell(view, address);
  };
  std::vector<AddressChange> rewrites;
  for (SourceFile* user : users) {
    const FileView view(editing.view.library(), *user);
    for (const DefId holder : renaming.nodesToVisit(view.document())) {
      // A file's overrides reach only into other files.
      for (AddressUse& use : addressUsesOf(view.document(), holder, mayReach, user != &editing.view.file()))
        addAddressChange(view, std::move(use), respell, rewrites);
    }
  }
  if (Result<> joinable = checkJoinable(editing.view.library(), rewrites); !joinable) return joinable;
  if (Result<> renamed = document.rename(def, key); !renamed) return renamed;
  if (Result<> followed = applyAddressChanges(editing.changes, rewrites); !followed) return followed;

  FileRecord& record = editing.record();
  const bool remember = !record.freshKeys.contains(former);
  record.keyWent(former);
  record.keyCame(key);
  return recordRename(document, def, remember ? former : "");
}

}  // namespace diorama
