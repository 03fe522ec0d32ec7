#include "project/refactor/cell_files.hpp"

#include <algorithm>
#include <utility>

#include "core/paths.hpp"

namespace diorama {
namespace {

bool computesAnyPrefab(const Document& document) {
  const auto computes = [](const Fields& fields) { return fields.instance && fields.instance->path.empty(); };
  return !document.file().choiceOverrides.empty() ||
         std::ranges::any_of(document.nodesWith(Traits::kInstance), [&](DefId def) {
           const Fields& node = *document.fields(def);
           return computes(node) ||
                  std::ranges::any_of(node.instance->overrides,
                                      [&](const Override& override) { return computes(*override.fields); });
         });
}

}  // namespace

bool saysMoreThanPlaces(Document& cell) {
  const FileFields& file = cell.file();
  const auto overrides = [&](DefId def) { return !cell.fields(def)->instance->overrides.empty(); };
  return cell.root() != kNoDef || file.params.size() > 0 || !file.variants.empty() || !file.scripts.empty() ||
         !cell.nodesWith(Traits::kRare).empty() ||
         std::ranges::any_of(cell.nodesWith(Traits::kInstance), overrides);
}

std::vector<DefId> cellsIn(const Document& document) {
  std::vector<DefId> cells = document.nodesWith(Traits::kInstance);
  std::erase_if(cells, [&](DefId def) { return !document.fields(def)->instance->streamed; });
  return cells;
}

std::string CellFiles::identityOf(const std::string& holder, const std::string& written) const {
  return library_.assets().files().identity(library_.assets().locate(pathBeside(holder, written)));
}

std::unique_ptr<Document> CellFiles::read(const std::string& path) const {
  Result<FileContent> content = readContent(library_.assets(), path, false);
  return content && content->form == SceneForm::Text ? std::move(content->document) : nullptr;
}

std::vector<std::string> CellFiles::setAside(std::span<const std::string> scenes, const CellFilter& wanted) {
  const FileSource& files = library_.assets().files();
  std::set<std::string> streamed;
  for (const std::string& path : scenes) {
    if (files.read(path).value_or("").find(R"("stream")") == std::string::npos) continue;
    const std::unique_ptr<Document> document = read(path);
    for (const DefId def : document ? cellsIn(*document) : std::vector<DefId>{})
      streamed.insert(identityOf(path, document->fields(def)->instance->path));
  }
  std::vector<std::string> others;
  for (const std::string& path : scenes) {
    const std::string identity = streamed.empty() ? "" : files.identity(path);
    const std::unique_ptr<Document> cell = streamed.contains(identity) ? read(path) : nullptr;
    // What a computed path leads to is known only while its file is open.
    if (!cell || wanted(*cell) || computesAnyPrefab(*cell)) {
      others.push_back(path);
      continue;
    }
    Aside& entry = aside_[identity] = {path, {}};
    for (const std::shared_ptr<const InstanceFields>& use : distinctUsesIn(*cell, true))
      entry.uses.push_back(&*used_.emplace(identityOf(path, use->path), use->kind == Source::Model).first);
  }
  return others;
}

std::vector<std::string> CellFiles::matching(const CellFilter& wanted) const {
  std::vector<std::string> found = paths();
  std::erase_if(found, [&](const std::string& path) {
    const std::unique_ptr<Document> cell = read(path);
    return cell && !wanted(*cell);
  });
  return found;
}

std::vector<std::string> CellFiles::paths() const {
  std::vector<std::string> found;
  found.reserve(aside_.size());
  for (const auto& entry : aside_) found.push_back(entry.second.path);
  return found;
}

void CellFiles::forget(const std::string& path) {
  if (!aside_.empty()) aside_.erase(library_.assets().files().identity(path));
}

void CellFiles::link(SourceFile& scene) {
  std::vector<const Aside*> pending;
  std::set<std::pair<Source, std::string_view>> seen;
  for (const DefId def : cellsIn(*scene.document)) {
    const InstanceFields& cell = *scene.document->fields(def)->instance;
    if (cell.path.empty()) {
      instancingOf(library_, siteOf(library_.standard(scene), def, Cells::OnDemand));
      continue;
    }
    if (!seen.emplace(cell.kind, cell.path).second) continue;
    const std::string identity = identityOf(scene.path, cell.path);
    if (const auto aside = aside_.find(identity); aside != aside_.end()) {
      pending.push_back(&aside->second);
    } else if (cell.kind == Source::Prefab || library_.find(identity, true) != nullptr) {
      library_.used(scene, cell);
    }
  }
  for (std::set<const void*> met; !pending.empty();) {
    const Aside& cell = *pending.back();
    pending.pop_back();
    for (const std::pair<std::string, bool>* use : cell.uses) {
      if (!met.insert(use).second) continue;
      if (const auto inner = aside_.find(use->first); inner != aside_.end()) {
        pending.push_back(&inner->second);
      } else if (SourceFile* file = library_.find(use->first, use->second)) {
        file->users.insert(&scene);
      }
    }
  }
}

}  // namespace diorama
