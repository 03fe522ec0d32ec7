#include "edit/merge/versions.hpp"

#include <algorithm>
#include <future>
#include <iterator>

#include "document/keyed.hpp"
#include "document/ordering.hpp"

namespace diorama::merging {
namespace {

std::span<const std::string> formerKeys(const Definition& node) {
  return node.fields->rare ? std::span(node.fields->rare->was) : std::span<const std::string>();
}

/// The node of `earlier` whose key this one has newly listed in `was`.
DefId renamedFrom(const Document& earlier, const Definition& node) {
  if (formerKeys(node).empty()) return kNoDef;
  const DefId namesake = earlier.find(node.key);
  for (const std::string& former : formerKeys(node)) {
    const DefId id = earlier.find(former);
    if (id == kNoDef || id == namesake) continue;
    if (namesake == kNoDef || std::ranges::count(formerKeys(earlier[namesake]), former) == 0) return id;
  }
  return kNoDef;
}

bool isBlankVersion(const SceneVersion& version) {
  return version.bytes.find_first_not_of(" \t\r\n") == std::string::npos;
}

/// A keyed asset and scene text have no field in common, so every node would seem to be gone.
Result<> checkOneForm(std::span<const SceneVersion> versions) {
  const SceneVersion* keyed = nullptr;
  const SceneVersion* text = nullptr;
  for (const SceneVersion& version : versions) {
    if (!isBlankVersion(version)) (isKeyedText(version.bytes) ? keyed : text) = &version;
  }
  if (keyed == nullptr || text == nullptr) return {};
  return fail("unsupported",
              "this is a keyed asset, and " + text->name +
                  " is scene text; give them one form first, with `diorama save FILE -o OUT`",
              {keyed->name});
}

}  // namespace

Result<std::vector<std::unique_ptr<Document>>> parseVersions(std::span<SceneVersion> versions,
                                                             std::size_t mayBeEmpty) {
  if (Result<> alike = checkOneForm(versions); !alike) return fail(std::move(alike.error()));
  constexpr std::size_t kWorthAThread = 200'000;
  std::vector<std::future<Result<std::unique_ptr<Document>>>> parses;
  for (SceneVersion& version : versions) {
    if (parses.size() < mayBeEmpty && isBlankVersion(version)) version.bytes = "{}";
    const std::launch launch = version.bytes.size() > kWorthAThread
                                   ? std::launch::async | std::launch::deferred
                                   : std::launch::deferred;
    parses.push_back(
        std::async(launch, [&version] { return Document::parse(std::move(version.bytes), version.name); }));
  }
  std::vector<std::unique_ptr<Document>> documents;
  Error error;
  for (auto& parse : parses) {
    Result<std::unique_ptr<Document>> document = parse.get();
    if (document) {
      documents.push_back(std::move(*document));
    } else {
      std::ranges::move(document.error().diagnostics, std::back_inserter(error.diagnostics));
    }
  }
  if (!error.diagnostics.empty()) return fail(std::move(error));
  return documents;
}

std::vector<DefId> matchVersions(const Document& earlier, const Document& later) {
  std::vector<DefId> match(later.idLimit(), kNoDef);
  std::vector<bool> taken(earlier.idLimit());
  const auto claim = [&](DefId id, DefId old) {
    if (old == kNoDef || taken[old] || match[id] != kNoDef) return;
    match[id] = old;
    taken[old] = true;
  };
  claim(kFileDef, kFileDef);
  for (DefId id = 1; id < later.idLimit(); ++id) {
    const DefId old = renamedFrom(earlier, later[id]);
    if (old == kNoDef) continue;
    // Two nodes that both kept their keys were not renamed, whatever `was` says, unless they swapped.
    const DefId heir = later.find(earlier[old].key);
    const bool bothKept = heir != kNoDef && earlier.find(later[id].key) != kNoDef &&
                          renamedFrom(earlier, later[heir]) == kNoDef;
    if (!bothKept) claim(id, old);
  }
  // Most nodes follow the one that they followed before, which spares a lookup.
  DefId guess = 1;
  for (DefId id = 1; id < later.idLimit(); ++id) {
    claim(id, guess < earlier.idLimit() && earlier[guess].key == later[id].key ? guess
                                                                               : earlier.find(later[id].key));
    if (match[id] != kNoDef) guess = match[id] + 1;
  }
  // A rename that was taken back.
  for (DefId id = 1; id < later.idLimit(); ++id) {
    if (match[id] == kNoDef) claim(id, earlier.findFormer(later[id].key));
  }
  return match;
}

std::vector<bool> reorderedNodes(const Document& earlier, const Document& later,
                                 const std::vector<DefId>& match) {
  std::vector<bool> reordered(later.idLimit());
  std::vector<DefId> stayed;
  std::vector<std::uint32_t> ranks;
  for (DefId parent = kFileDef; parent < later.idLimit(); ++parent) {
    for (DefId child = later[parent].firstChild; child != kNoDef;) {
      stayed.clear();
      ranks.clear();
      for (const std::int32_t holder = later[child].holder; child != kNoDef && later[child].holder == holder;
           child = later[child].next) {
        const DefId old = match[child];
        if (old == kNoDef || earlier[old].parent != match[parent] ||
            holderOf(earlier, old) != holderOf(later, child))
          continue;
        stayed.push_back(child);
        ranks.push_back(old);
      }
      const std::vector<bool> moved = outOfOrder(ranks);
      for (std::size_t i = 0; i < stayed.size(); ++i) reordered[stayed[i]] = moved[i];
    }
  }
  return reordered;
}

std::string parentAddress(const Document& document, DefId id) {
  const std::string parent(document[document[id].parent].key);
  return document[id].holder < 0 ? parent : parent + "/" + holderOf(document, id);
}

Value parentValue(const Document& document, DefId id) {
  return document[id].parent == kFileDef ? Value() : Value(parentAddress(document, id));
}

std::string addressOf(const Document& document, DefId id) {
  return id == kFileDef ? "/" : std::string(document[id].key);
}

Role roleOfMember(Role holder, std::string_view key) {
  if (holder == Role::Overrides) return Role::Override;
  if (holder == Role::OverriddenComponents) return Role::Settings;
  if (holder == Role::File) return key == "env" || key == "scripts" ? Role::Settings : Role::Data;
  if (holder != Role::Node && holder != Role::Override) return Role::Data;
  if (key == "overrides") return Role::Overrides;
  if (key == "components") return holder == Role::Node ? Role::Components : Role::OverriddenComponents;
  const bool source = key == "mesh" || key == "light" || key == "camera" || key == "make";
  return key == "material" || (source && holder == Role::Override) ? Role::Settings : Role::Data;
}

FieldName nameField(std::string_view address, const FieldPath& path) {
  FieldName name{std::string(address), ""};
  std::size_t i = 0;
  for (; address != "/" && i + 1 < path.size() && path[i] == "overrides"; i += 2)
    name.address += "/" + path[i + 1];
  for (; i < path.size(); ++i) name.field += (name.field.empty() ? "" : ".") + path[i];
  return name;
}

}  // namespace diorama::merging
