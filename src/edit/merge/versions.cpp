#include "edit/merge/versions.hpp"

#include <algorithm>
#include <iterator>

#include "assets/importable.hpp"
#include "core/jobs.hpp"
#include "core/text.hpp"
#include "document/splice/ordering.hpp"

namespace diorama::merging {

bool isBlank(const SceneVersion& version) {
  return version.bytes.find_first_not_of(" \t\r\n") == std::string::npos;
}

Result<std::vector<std::unique_ptr<Document>>> parseVersions(std::span<SceneVersion> versions,
                                                             std::size_t mayBeEmpty) {
  constexpr std::size_t kWorthAThread = 200'000;
  std::vector<Result<std::unique_ptr<Document>>> parses(versions.size());
  const auto parse = [&](std::size_t index) {
    SceneVersion& version = versions[index];
    if (index < mayBeEmpty && isBlank(version)) version.bytes = "{}";
    parses[index] = refuseImportable(version.name, version.bytes).and_then([&] {
      return Document::parse(std::move(version.bytes), version.name);
    });
  };
  if (std::ranges::any_of(versions,
                          [](const SceneVersion& each) { return each.bytes.size() > kWorthAThread; })) {
    parallelFor(versions.size(), parse);
  } else {
    for (std::size_t index = 0; index < versions.size(); ++index) parse(index);
  }
  std::vector<std::unique_ptr<Document>> documents;
  Error error;
  for (Result<std::unique_ptr<Document>>& document : parses) {
    if (document) {
      documents.push_back(std::move(*document));
    } else {
      std::ranges::move(document.error().diagnostics, std::back_inserter(error.diagnostics));
    }
  }
  if (!error.diagnostics.empty()) return fail(std::move(error));
  return documents;
}

std::vector<bool> reorderedNodes(const Document& earlier, const Document& later,
                                 const std::vector<DefId>& match) {
  std::vector<bool> reordered(later.idLimit());
  std::vector<DefId> stayed;
  std::vector<std::uint32_t> ranks;
  const auto inSameMap = [&](DefId old, DefId id) {
    // The address in a choice changes when its node is renamed.
    if (later[id].parent == kFileDef && later[id].holder >= 0 && earlier[old].holder >= 0)
      return earlier.file().choiceOf(earlier[old].holder).second->name ==
             later.file().choiceOf(later[id].holder).second->name;
    return holderOf(earlier, old) == holderOf(later, id);
  };
  for (DefId parent = kFileDef; parent < later.idLimit(); ++parent) {
    for (DefId child = later[parent].firstChild; child != kNoDef;) {
      stayed.clear();
      ranks.clear();
      for (const std::int32_t holder = later[child].holder; child != kNoDef && later[child].holder == holder;
           child = later[child].next) {
        const DefId old = match[child];
        if (old == kNoDef || earlier[old].parent != match[parent] || !inSameMap(old, child)) continue;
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
  const bool inChoice = document[id].parent == kFileDef && document[id].holder >= 0;
  const std::string parent(inChoice ? "/variants" : document[document[id].parent].key);
  return document[id].holder < 0 ? parent : parent + "/" + holderOf(document, id);
}

Value parentValue(const Document& document, DefId id) {
  return document[id].parent == kFileDef && document[id].holder < 0 ? Value()
                                                                    : Value(parentAddress(document, id));
}

std::string addressOf(const Document& document, DefId id) {
  return id == kFileDef ? "/" : std::string(document[id].key);
}

std::string nameOfHolder(const Document& document, DefId id) {
  return id == kFileDef ? "a default or a choice" : quote(document[id].key);
}

std::string nameOfChoice(const FieldPath& path) {
  return "the choice " + quote(path[2]) + " of " + quote(path[1]);
}

Role roleOfMember(Role holder, std::string_view key, int version) {
  if (holder == Role::Variants) return Role::VariantSet;
  if (holder == Role::VariantSet) return Role::Choice;
  if (holder == Role::Choice) return key == kFormerChoicesKey ? Role::Data : Role::Override;
  if (holder == Role::File && version > 1 && key == "variants") return Role::Variants;
  if (holder == Role::File && version > 1 && key == "params") return Role::Settings;
  if (holder == Role::Overrides) return Role::Override;
  if (holder == Role::OverriddenComponents) return Role::Settings;
  // The last two are the project file's, which is merged as a scene without nodes.
  if (holder == Role::File)
    return key == "env" || key == "scripts" || key == "guids" || key == "moved" ? Role::Settings : Role::Data;
  if (holder != Role::Node && holder != Role::Override) return Role::Data;
  if (key == "overrides") return Role::Overrides;
  if ((key == "args" || key == "materials") && version > 1) return Role::Settings;
  if (key == "components") return holder == Role::Node ? Role::Components : Role::OverriddenComponents;
  // Even an empty one makes a cell.
  if (key == "stream") return Role::Data;
  // In a node, an object that gives the source means something even when it is empty.
  const FieldSpec* const field = nodeFieldTable().find(key);
  const bool isObject = field != nullptr && field->syntax == Syntax::Object;
  return isObject && (field->source == Source::None || holder == Role::Override) ? Role::Settings
                                                                                 : Role::Data;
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
