#include "compose/check/path_check.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "assets/material_files.hpp"
#include "assets/project/moved_files.hpp"
#include "core/lfs.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/format/field_path.hpp"
#include "document/format/links.hpp"

namespace diorama {
namespace {

class MovedPathChecker {
 public:
  MovedPathChecker(Library& library, SourceFile& file, Diagnostics& out)
      : library_(library),
        moves_(library.assets().moves()),
        file_(file),
        document_(*file.document),
        out_(out) {}

  void run() {
    Value settings = document_.value(kFileDef);
    visitLinks(settings, fileFieldTable(), document_.file().version,
               [&](const Link& link, const Value& written) {
                 if (link.file && link.file != FileRole::Schema)
                   checkField(joinedPath(written.asString()), link.at);
               });
    for (const DefId def : document_.nodesWith(Traits::kAny)) {
      def_ = def;
      const Fields& node = *document_[def].fields;
      checkValues(node);
      if (!node.instance) continue;
      checkSource(*node.instance);
      for (const Override& override : node.instance->overrides) {
        if (!override.fields->rare && !override.fields->instance) continue;
        at_ = {"overrides", override.address};
        checkValues(*override.fields);
        if (override.fields->instance) checkSource(*override.fields->instance);
        at_.clear();
      }
    }
  }

 private:
  /// What is known of one joined path. Both are "" when there is nothing to say.
  struct Finding {
    std::string movedTo;
    std::string formerOwner;
  };

  std::string joinedPath(const std::string& written) const { return pathBeside(document_.path(), written); }

  const Finding& findingOf(const std::string& path) {
    const auto [entry, isNew] = findings_.try_emplace(path);
    if (isNew && !path.empty()) {
      const std::string found = moves_.locate(path);
      entry->second = found != path ? Finding{found, {}} : Finding{{}, moves_.formerOwner(path)};
    }
    return entry->second;
  }

  /// `place` is called only for a warning.
  template <class Place>
  void check(const std::string& holder, const std::string& path, Place place) {
    const Finding& finding = findingOf(path);
    if (!finding.movedTo.empty()) {
      const bool byScript = file_.isScratch && holder == document_.path();
      out_.push_back({Severity::Warning, "moved-file", place(),
                      fmt::format("{} is out of date since a move, and is read as {}; {}",
                                  quote(pathFrom(holder, path)), quote(pathFrom(holder, finding.movedTo)),
                                  byScript ? "correct it in the code that writes it"
                                           : "run `diorama check --fix` to rewrite it")});
    } else if (!finding.formerOwner.empty()) {
      out_.push_back(
          {Severity::Warning, "reused-path", place(),
           fmt::format("{} names a new file, and the one that had this path was moved to {}; write "
                       "that path if the moved file is meant, then run `diorama check --prune`",
                       quote(pathFrom(holder, path)), quote(pathFrom(holder, finding.formerOwner)))});
    }
  }

  void checkField(const std::string& path, const FieldPath& field) {
    check(document_.path(), path, [&] {
      FieldPath whole = at_;
      whole.insert(whole.end(), field.begin(), field.end());
      return document_.locate(def_, whole);
    });
  }

  void checkSource(const InstanceFields& instance) {
    // Most instances repeat a path, and a path that is in order needs no second look.
    if (instance.path.empty() || soundUses_.contains({instance.kind, instance.path})) return;
    if (library_.streams() && instance.streamed && file_.loadedCellsOf(def_).empty()) return;
    const std::size_t before = out_.size();
    checkField(joinedPath(instance.path), {std::string(sourceName(instance.kind))});
    if (out_.size() == before) soundUses_.emplace(instance.kind, instance.path);
    checkModel(library_.used(file_, instance));
  }

  void checkValues(const Fields& fields) {
    if (!fields.rare) return;
    forFieldsAndMaterials(fields, [&](const Fields& each, std::string_view material) {
      for (const FileField& file : filesOf(each)) {
        checkField(file.path, pathOfField(*file.field, material));
        if (file.field->file == FileRole::Material) checkMaterialFile(file);
      }
    });
    if (const std::string& name = fields.rare->make["fn"].asString(); findField("make.fn")->namesFile(name))
      checkField(joinedPath(name), {"make", "fn"});
    FieldPath field;
    walkFormsOf(fields, &field, [&](const Value& form) {
      if (const Value* asset = form.find("$asset")) checkField(joinedPath(asset->asString()), field);
    });
  }

  void checkMaterialFile(const FileField& base) {
    if (opened_.contains(base.path)) return;
    for (MaterialFile& file : materialFileChain(moves_, base.path)) {
      if (!opened_.insert(file.path).second) break;
      visitLinks(file.keys, materialFieldTable(), base.version, [&](const Link& link, const Value& written) {
        if (written.asString().empty()) return;
        check(file.path, pathBeside(file.path, written.asString()),
              [&] { return file.locate(link.at.back()); });
      });
    }
    opened_.insert(base.path);
  }

  void checkModel(const SourceFile& model) {
    if (!model.model || !packRootOf(model.path).empty() || !opened_.insert(model.path).second) return;
    for (const std::string& path : model.model->files)
      check(model.path, path, [&] { return Location{model.path}; });
  }

  Library& library_;
  const MovedFiles& moves_;
  SourceFile& file_;
  const Document& document_;
  Diagnostics& out_;
  DefId def_ = kFileDef;
  /// The override being checked, if any.
  FieldPath at_;
  std::unordered_map<std::string, Finding> findings_;
  std::unordered_set<std::string> opened_;
  std::set<std::pair<Source, std::string_view>> soundUses_;
};

}  // namespace

void checkMovedPaths(Library& library, SourceFile& file, Diagnostics& out) {
  // Nobody can rewrite the paths in a pack, which brings its own records.
  if (!file.document || !packRootOf(file.document->path()).empty()) return;
  if (library.assets().moves().concerns(file.document->path())) MovedPathChecker(library, file, out).run();
}

Result<> checkAssetFile(Library& library, const std::string& path) {
  const std::string found = library.assets().moves().locate(path);
  // An asset may be large, so it is read only when the disk does not have it or it could be a pointer.
  if (std::error_code error; std::filesystem::file_size(found, error) > kMostLfsPointerBytes && !error)
    return {};
  return library.assets().files().read(found).map([](const std::string& /*bytes*/) {});
}

}  // namespace diorama
