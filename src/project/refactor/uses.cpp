#include <algorithm>
#include <set>

#include "assets/project/guids.hpp"
#include "core/paths.hpp"
#include "edit/addresses/key_claims.hpp"
#include "project/refactor/file_mentions.hpp"
#include "project/refactor/module_uses.hpp"
#include "project/refactor/relocation.hpp"

namespace diorama {
namespace {

Use::Kind useKindOf(Mention mention) {
  if (mention == Mention::Prefab) return Use::Kind::Prefab;
  return mention == Mention::Model ? Use::Kind::Model : Use::Kind::File;
}

Use::Kind useKindOf(FileRole role) {
  if (role == FileRole::Prefab) return Use::Kind::Prefab;
  return role == FileRole::Model ? Use::Kind::Model : Use::Kind::File;
}

std::vector<Use> usesOfFile(ProjectDraft& draft, const std::string& file) {
  const std::string identity = draft.files().identity(file);
  // By the holder's folder, which many cells share.
  std::map<std::pair<std::string, std::string>, bool> known;
  const auto names = [&](const std::string& holder, const std::string& written) {
    const auto [entry, isNew] =
        known.try_emplace({draft.search().links().empty() ? std::string(folderOf(holder)) : holder, written});
    if (!isNew) return entry->second;
    for (const std::string& name : draft.search().namesOf(holder)) {
      const std::string path = pathBeside(name, written);
      entry->second |=
          draft.files().identity(path) == identity || draft.files().identity(draft.locate(path)) == identity;
    }
    return entry->second;
  };
  std::vector<Use> uses;
  draft.forAllScenes([&](std::span<SourceFile* const> scenes) {
    FileReadings readings(draft.library(), scenes);
    for (SourceFile* scene : scenes) {
      Document& document = *scene->document;
      for (const ComputedName& name : readings.computedNames(*scene)) {
        if (!name.field->file || !names(scene->path, name.text)) continue;
        uses.push_back({useKindOf(*name.field->file), document.locate(name.def, name.at),
                        std::string(document[name.def].key), name.text});
      }
      for (DefId def = kFileDef; def != kNoDef; def = document.nextBelow(def)) {
        (void)rewriteMentions(document, def, [&](Mention kind, const FieldPath& at, const std::string& text) {
          if (kind == Mention::Ref || !names(scene->path, text)) return;
          uses.push_back({useKindOf(kind), document.locate(def, at), std::string(document[def].key), text});
        });
      }
    }
  });
  for (const MentioningFile& other : mentioningFiles(draft)) {
    if (mayName(other, file)) draft.noteUnread(other.unread);
    for (const PathMention& mention : other.mentions) {
      if (names(other.path, mention.path)) uses.push_back({Use::Kind::File, mention.where, "", mention.path});
    }
  }
  for (const ScriptString& literal : scriptStrings(draft)) {
    if (names(literal.where.file, literal.text))
      uses.push_back({Use::Kind::Script, literal.where, "", literal.text});
  }
  for (const ModuleUse& use : moduleUses(draft)) {
    if (draft.files().identity(use.path) == identity)
      uses.push_back({Use::Kind::Script, use.where, "", use.name});
  }
  return uses;
}

/// Whether a start of the address leads to the node of `file`, or to the part of that model, named `key`.
bool passesThrough(const FileView& view, const std::string& address, const SourceFile& file, DefId def,
                   const std::string& key) {
  AddressTrace trace;
  traceThroughChoices(view, address, trace);
  const auto namesNode = [&](const AddressTrace::Step& step) {
    return step.document == file.document.get() && step.def == def;
  };
  if (std::ranges::any_of(trace.steps, namesNode)) return true;
  std::string start;
  for (const std::string& segment : split(address, '/')) {
    const Target target = view.resolve(start += segment);
    start += '/';
    if (!target || view.definitionSite(target).file != &file || view.definitionSite(target).def != def)
      continue;
    if (!file.isModel) return true;
    const Target model{target.def, view.templateOf(target.def)->info[target.part].owner};
    // The parts of a root's model have no prefix.
    const bool isBase = view.address(model) == kRootKey;
    if (view.address(target) == (isBase ? key : view.address(model) + "/" + key)) return true;
  }
  return false;
}

/// Null if no scene uses it. It is read even if only cells do.
SourceFile* modelInUse(ProjectDraft& draft, const std::string& path) {
  const std::string identity = draft.files().identity(path);
  const auto useIn = [&](const Document& document) -> std::shared_ptr<const InstanceFields> {
    for (const std::shared_ptr<const InstanceFields>& use : distinctUsesIn(document, true)) {
      if (use->kind == Source::Model &&
          draft.files().identity(draft.locate(pathBeside(document.path(), use->path))) == identity)
        return use;
    }
    return nullptr;
  };
  draft.takeCells([&](const Document& cell) { return useIn(cell) != nullptr; });
  for (SourceFile* scene : draft.scenes()) {
    if (const auto use = useIn(*scene->document)) draft.library().used(*scene, *use).isNamedByCode = true;
  }
  return draft.library().find(path, true);
}

Result<std::vector<Use>> usesOfNode(ProjectDraft& draft, const std::string& path, const std::string& key) {
  std::vector<Use> uses;
  SourceFile* file = isModelName(path) ? modelInUse(draft, path) : draft.library().find(path);
  if (file == nullptr) return uses;
  if (file->failure) return fail(*file->failure);
  DefinitionSite definitionSite{file, kNoDef};
  if (!file->isModel) {
    const Editing editing = draft.editing(*file);
    const Result<DefId> def = editing.requireOwn(key, "looked for");
    if (!def) return fail(def.error());
    definitionSite.def = *def;
  }
  draft.forAllScenes([&](std::span<SourceFile* const> scenes) {
    const std::vector<SourceFile*> all = openUsersOf(*file);
    const std::set<SourceFile*> isUser(all.begin(), all.end());
    std::vector<SourceFile*> users(scenes.begin(), scenes.end());
    // A cell that was set aside is not known as a user of what the cells in it use.
    std::erase_if(users, [&](SourceFile* scene) {
      return !isUser.contains(scene) && cellsIn(*scene->document).empty();
    });
    FileReadings readings(draft.library(), users);
    for (SourceFile* user : users) {
      const FileView view = draft.view(*user);
      for (const AddressUse& use :
           addressUses(view.document(), anyAddress, overridesMayReach(*user, *file))) {
        const auto reaches = [&](const FileReading* reading) {
          return passesThrough(viewFor(reading->view, use), use.address, *file, definitionSite.def, key);
        };
        if (std::ranges::none_of(readings.at(*user, use.def, use.at, use.address), reaches)) continue;
        uses.push_back({use.isOverride ? Use::Kind::Override : Use::Kind::Reference,
                        view.document().locate(use.def, use.at), std::string(view.document()[use.def].key),
                        use.isOverride ? use.at.back() : use.address});
      }
    }
  });
  for (const ScriptString& literal : scriptStrings(draft)) {
    if (hasSegment(literal.text, key)) uses.push_back({Use::Kind::Script, literal.where, "", literal.text});
  }
  return uses;
}

}  // namespace

Result<Uses> findUses(Workspace& workspace, const std::string& file, const std::string& key) {
  const std::string path = normalPath(file);
  const bool isScene = !key.empty() && !isModelName(path);
  const auto draft =
      ProjectDraft::open(workspace, projectOfFile(workspace, path), {&path, isScene ? 1U : 0U}, noCell);
  if (!draft) return fail(draft.error());
  if (!key.empty()) {
    return usesOfNode(**draft, path, key).map([&](std::vector<Use>&& uses) {
      return Uses{std::move(uses), (*draft)->unread()};
    });
  }
  std::vector<Use> uses = usesOfFile(**draft, path);
  // List the uses of a missing file. With no uses, fail, so that a mistyped name does not look like an unused
  // file.
  const Result<std::string> bytes = uses.empty() ? (*draft)->files().read(path) : std::string();
  if (!bytes && bytes.error().first().code == "missing-file") return fail(bytes.error());
  return Uses{std::move(uses), (*draft)->unread()};
}

}  // namespace diorama
