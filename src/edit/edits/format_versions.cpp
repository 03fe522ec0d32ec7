#include "edit/edits/format_versions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "assets/material_files.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/format/field_path.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

Diagnostic needsUpgrade(const NewerField& field, std::string_view path, int version, Location where) {
  return {Severity::Error, "needs-upgrade", std::move(where),
          fmt::format("{} needs format version {}, and {} has version {}; run `diorama upgrade {}` first",
                      field.subject, field.version, fileNameOf(path), version, path)};
}

/// For a field that has a meaning in only one of the two versions.
Diagnostic changedMeaning(const VersionChange& change, const NewerField& field, Location where) {
  const Document& from = change.from;
  if (change.toVersion < field.version)
    return needsUpgrade(field, change.toPath, change.toVersion, std::move(where));
  return {Severity::Error, "changes-meaning", std::move(where),
          fmt::format("{} is {} in version {} of the format, and would gain a meaning in version {}; "
                      "rename or remove it, or if that meaning is intended, write \"diorama\": {} in {}",
                      field.subject, field.component.empty() ? "an unknown field" : "plain data",
                      from.file().version, change.toVersion, change.toVersion, fileNameOf(from.path()))};
}

bool isPlainDataAnywhere(WorldState& world, std::string_view type) {
  const auto holds = [bit = newerComponentBit(type)](const Fields& fields) {
    return fields.rare && (fields.rare->plainComponents & bit) != 0;
  };
  for (const SourceFile* file : filesInUse(world)) {
    if (!file->document) continue;
    for (const DefId def : file->document->nodesWith(Traits::kRare | Traits::kInstance)) {
      const Fields& node = *(*file->document)[def].fields;
      const auto overrideHolds = [&](const Override& override) { return holds(*override.fields); };
      if (holds(node) || (node.instance && std::ranges::any_of(node.instance->overrides, overrideHolds)))
        return true;
    }
  }
  return false;
}

template <class IsBuiltIn>
Result<> refuseNewer(const Document& to, const Value& object, FieldList rows, IsBuiltIn isBuiltIn) {
  for (const NewerField& newer : findNewerFields(object, rows, to.file().version)) {
    if (newer.component.empty() || isBuiltIn(newer.component))
      return fail(Error{{needsUpgrade(newer, to.path(), to.file().version, {to.path()})}});
  }
  return {};
}

bool declaresScript(const Document& document, std::string_view type) {
  return std::ranges::any_of(document.file().scripts,
                             [&](const auto& script) { return script.first == type; });
}

}  // namespace

Result<> checkVersionAllows(const Document& to, const Value& object, FieldList rows) {
  return refuseNewer(to, object, rows, [](std::string_view /*type*/) { return false; });
}

Result<> checkVersionAllows(World& world, const Document& to, const Value& object, FieldList rows) {
  return refuseNewer(to, object, rows, [&](std::string_view name) {
    const ComponentType* type = world.components().find(name);
    return type != nullptr && type->version > 1 && !declaresScript(to, name) &&
           !isPlainDataAnywhere(world.state(), name);
  });
}

Result<> VersionChange::check(const Value& object, DefId def, const FieldPath& holder) const {
  const int older = std::min(from.file().version, toVersion);
  const int newer = std::max(from.file().version, toVersion);
  if (older == newer) return {};
  Error error;
  for (const NewerField& found : findNewerFields(object, fieldTableOf(def), older)) {
    const bool isScripted = !found.component.empty() && (declaresScript(from, found.component) ||
                                                         scripts.find(found.component) != nullptr);
    if (found.version <= newer && !isScripted)
      error.diagnostics.push_back(changedMeaning(*this, found, from.locate(def, joined(holder, found.at))));
  }
  const auto checkMaterialFile = [&](const Link& link, const Value& path) {
    if (link.file != FileRole::Material) return;
    for (const MaterialFile& file :
         materialFileChain(*files, pathBeside(rebased ? toPath : from.path(), path.asString()))) {
      for (const NewerField& found : findNewerFields(file.keys, materialFieldTable(), older)) {
        if (found.version <= newer)
          error.diagnostics.push_back(changedMeaning(*this, found, file.locate(found.at.back())));
      }
    }
  };
  if (files != nullptr) {
    Value copy = object;
    visitLinks(copy, fieldTableOf(def), older, checkMaterialFile);
  }
  return error.diagnostics.empty() ? Result<>{} : fail(std::move(error));
}

Result<> VersionChange::checkAll(bool withSettings) const {
  if (from.file().version == toVersion) return {};
  Error error;
  std::set<std::string> said;
  for (DefId def = withSettings ? kFileDef : from.nextBelow(kFileDef); def != kNoDef;
       def = from.nextBelow(def)) {
    Result<> checked = check(from.value(def), def);
    if (checked) continue;
    for (Diagnostic& found : checked.error().diagnostics) {
      if (said.insert(found.text()).second) error.diagnostics.push_back(std::move(found));
    }
  }
  return error.diagnostics.empty() ? Result<>{} : fail(std::move(error));
}

}  // namespace diorama
