#include "edit/addresses/closed_users.hpp"

#include <algorithm>
#include <diorama/world.hpp>
#include <filesystem>
#include <utility>

#include "assets/project/guids.hpp"
#include "core/paths.hpp"
#include "document/encoding.hpp"

namespace diorama {
namespace {

/// A root that nothing marks may be a home folder, which is too large to search for the sake of one edit.
/// There, only the scenes beside the file count.
std::vector<std::string> scenesAround(const FileSource& files, const std::string& root,
                                      const std::string& file) {
  std::vector<std::string> paths;
  std::error_code error;
  const bool marked = root != pathBeside(file, ".") || marksProjectRoot(files, root);
  const bool onDisk = isAbsolute(files.identity(file));
  if (marked || !onDisk) {
    paths = files.list(root);
  } else {
    std::filesystem::directory_iterator entry(absolutePath(root), error);
    for (; !error && entry != end(entry); entry.increment(error)) {
      paths.push_back(pathIn(root, entry->path().filename().native()));
    }
    std::ranges::sort(paths);
  }
  std::erase_if(paths, [](const std::string& path) { return !hasExtension(path, ".scene.json"); });
  return paths;
}

/// False only when the text surely names none of these files. An escape could spell any name.
bool mayNameAny(std::string_view text, std::span<const std::string> paths) {
  return text.find("\\u") != std::string_view::npos ||
         std::ranges::any_of(paths, [&](const std::string& path) {
           return text.find(fileNameOf(path)) != std::string_view::npos;
         });
}

/// All but the root; none for a file that has no base.
std::vector<DefId> nodesOfVariant(const Document& document) {
  std::vector<DefId> nodes;
  if (!document.hasBase()) return nodes;
  for (DefId def = document.nextBelow(kFileDef); def != kNoDef; def = document.nextBelow(def)) {
    if (def != document.root()) nodes.push_back(def);
  }
  return nodes;
}

bool placesNode(const Value::Member& field) {
  return isTransformField(field.first) || field.first == "parent";
}

}  // namespace

ClosedUsers& ClosedUsers::of(const Editing& editing, std::span<SourceFile* const> open) {
  FileRecord& record = editing.record();
  std::shared_ptr<ClosedUsers>& known = record.closedUsers;
  if (!known || known->saved_ != record.saved || !std::ranges::equal(known->open_, open)) {
    known = std::make_shared<ClosedUsers>(editing, open);
  }
  return *known;
}

ClosedUsers::ClosedUsers(const Editing& editing, std::span<SourceFile* const> open)
    : files_(editing.view.library().assets().files()),
      path_(editing.view.file().path),
      saved_(editing.record().saved),
      open_(open.begin(), open.end()) {
  // No closed scene can use a file that was never on disk, or one inside a pack.
  if (!editing.view.file().digest || !packRootOf(editing.view.document().path()).empty()) return;
  Library& library = editing.view.library();
  root_ = library.assets().projectRoot(path_);
  std::vector<std::string> candidates = scenesAround(files_, root_, path_);
  std::erase_if(candidates, [&](const std::string& path) {
    const SourceFile* file = library.find(path);
    return (file != nullptr && file->document) || !checkAllowed(editing.changes.workspace(), path);
  });

  // Each round finds the users of those that the round before found.
  std::vector<std::string> used;
  used.reserve(open.size());
  for (const SourceFile* file : open) used.push_back(file->path);
  while (!used.empty()) {
    std::vector<std::string> found;
    std::erase_if(candidates, [&](const std::string& path) {
      Result<DecodedText> decoded =
          files_.read(path).and_then([&](std::string&& bytes) { return decodeText(std::move(bytes), path); });
      if (!decoded || !mayNameAny(decoded->text, used)) return !decoded;
      const auto document = Document::parse(std::move(decoded->text), path);
      if (!document) return true;
      for (const AddressUse& use : addressUses(**document, anyAddress)) {
        for (std::string& segment : split(use.address, '/')) segments_.insert(std::move(segment));
      }
      for (const DefId def : nodesOfVariant(**document)) keysOverBases_.emplace((**document)[def].key);
      found.push_back(path);
      return true;
    });
    users_.insert(users_.end(), found.begin(), found.end());
    used = std::move(found);
  }
}

std::span<const KeyClaim> ClosedUsers::claimsOn(const std::string& key) {
  if (!segments_.contains(key)) return {};
  if (!claims_) traceAddresses();
  const auto found = claims_->find(key);
  return found != claims_->end() ? found->second : std::span<const KeyClaim>();
}

std::span<const ClosedUsers::Placing> ClosedUsers::placingsOf(const std::string& key) {
  if (!segments_.contains(key)) return {};
  if (!claims_) traceAddresses();
  return placings_[key];
}

std::vector<Location> ClosedUsers::variantNodesWith(const std::string& key) {
  std::vector<Location> places;
  if (!keysOverBases_.contains(key)) return places;
  if (!variantNodes_) findVariantNodes();
  for (auto [node, end] = variantNodes_->equal_range(key); node != end; ++node)
    places.push_back(node->second);
  return places;
}

Library ClosedUsers::separateLibrary() const {
  return {std::shared_ptr<const FileSource>(std::shared_ptr<void>(), &files_), root_,
          WorldOptions().memoryBudget};
}

void ClosedUsers::findVariantNodes() {
  variantNodes_.emplace();
  Library library = separateLibrary();
  const Result<SourceFile*> file = library.open(path_);
  for (const std::string& path : users_) {
    const Result<SourceFile*> user = library.open(path);
    if (!file || !user || !isVariantOf(library, **user, **file)) continue;
    const Document& document = *(*user)->document;
    for (const DefId def : nodesOfVariant(document))
      variantNodes_->emplace(document[def].key, document.locate(def));
  }
}

void ClosedUsers::notePlacing(FileReadings& readings, SourceFile& user, const AddressUse& use,
                              const Document& file) {
  for (const FileReading* reading : readings.at(user, use.def, use.at, use.address)) {
    AddressTrace trace;
    traceThroughChoices(viewFor(reading->view, use), use.address, trace);
    const auto last =
        std::ranges::find(trace.steps.rbegin(), trace.steps.rend(), &file, &AddressTrace::Step::document);
    if (last == trace.steps.rend()) continue;
    const std::size_t end = last->segment.data() + last->segment.size() - use.address.data();
    placings_[std::string(last->segment)].push_back(
        {user.path, use.address, use.address.substr(std::min(end + 1, use.address.size()))});
    return;
  }
}

void ClosedUsers::traceAddresses() {
  claims_.emplace();
  Library library = separateLibrary();
  const Result<SourceFile*> file = library.open(path_);
  if (!file) return;
  std::vector<SourceFile*> users;
  for (const std::string& path : users_) {
    if (const Result<SourceFile*> user = library.open(path)) users.push_back(*user);
  }
  FileReadings readings(library, users);
  for (SourceFile* user : users) {
    const Document& document = *user->document;
    DefId holder = kNoDef;
    Value fields;
    for (const AddressUse& use : addressUses(document, anyAddress)) {
      if (use.isOverride && std::exchange(holder, use.def) != use.def) fields = document.value(use.def);
      if (use.isOverride && std::ranges::any_of(valueAt(fields, use.at)->members(), placesNode))
        notePlacing(readings, *user, use, *(*file)->document);
      forEachKeyClaim(readings, *user, use, *(*file)->document, [&](std::string_view key, KeyClaim claim) {
        claim.holder = nullptr;
        claim.where = document.locate(use.def, use.at);
        (*claims_)[std::string(key)].push_back(std::move(claim));
      });
    }
  }
}

}  // namespace diorama
