// The files are the notes of an earlier import: the list of files, and `names`, `keys` and `base`. Someone
// has edited that import's scene, and its source has changed.
#include <diorama/import.hpp>

#include "fuzz/targets/promises.hpp"
#include "fuzz/targets/scratch_folder.hpp"
#include "import/record.hpp"

namespace diorama::fuzz {
namespace {

using importing::Record;

const std::string kImportedScene = "lamp.scene.json";

/// The later source calls the pole a mast, and has moved it.
Conversion lampConversion(bool later) {
  const std::string key = later ? "mast" : "pole";
  const Value pole = Value::Object{{"position", Vec3(later ? 2 : 1)},
                                   {"mesh", Value::Object{}},
                                   {"material", Value::Object{{"base", "paint.json"}}}};
  return {.source = "a lamp",
          .mainScene = kImportedScene,
          .documents = {{kImportedScene,
                         Value::Object{{"diorama", 2},
                                       {"nodes", Value::Object{{key, pole}, {"arm", Value::Object{}}}}}},
                        {"paint.json", Value::Object{{"roughness", later ? 1 : 0}}}},
          .identities = {{kImportedScene, {{key, {"7", "Lamp/" + key}}, {"arm", {"8", "Lamp/arm"}}}}},
          .fileIdentities = {{kImportedScene, {"1", "lamp.tscn"}}, {"paint.json", {"2", "paint.tres"}}}};
}

/// The paths of the notes, by their names in an input.
Files notePaths() {
  return {{"names", Record::namesPath("a lamp")},
          {"keys", Record::keysPath(kImportedScene)},
          {"base", Record::basePath(kImportedScene)}};
}

}  // namespace

bool runImportRecord(std::string_view input) {
  Bundle bundle = Bundle::split(input);
  const ScratchFolder folder;
  const std::string edited = R"({"diorama": 2, "nodes": {"pole": {"position": [1, 1, 1], "mesh": {},
    "material": {"base": "paint.json"}}, "arm": {}, "ownWork": {}}})";
  folder.write("in/" + kImportedScene, edited);
  folder.write("in/" + Record::listPath(), bundle.first);
  for (const auto& [name, path] : notePaths()) folder.write("in/" + path, bundle.named[name]);

  const Result<ImportReport> report = writeImport(lampConversion(true), folder.path("in"));
  for (const std::string& path : diskFiles()->list(folder.path()))
    require(path.starts_with(folder.path("in/")), "an import writes only into its folder", path);
  const std::string now = diskFiles()->read(folder.path("in/" + kImportedScene)).value();
  if (!report) {
    requireSame(now, edited, "an import that fails changes nothing");
    return refused(report.error());
  }
  checkDiagnostics(report->warnings);
  // Only a base that has the node says that the source has removed it.
  require(now.find("ownWork") != std::string::npos || input.find("ownWork") != std::string_view::npos,
          "an import keeps the edits", now);
  required(World().load(folder.path("in/" + kImportedScene)), "a merged import loads");
  const ImportReport again =
      required(writeImport(lampConversion(true), folder.path("in")), "an import can be repeated");
  require(again.written.empty() && again.merged.empty(), "a repeated import writes nothing", again.text());
  return true;
}

Inputs importRecordSeeds() {
  const ScratchFolder folder;
  required(writeImport(lampConversion(false), folder.path()), "the sample can be imported");
  Bundle bundle{diskFiles()->read(folder.path(Record::listPath())).value()};
  for (const auto& [name, path] : notePaths())
    bundle.named[name] = diskFiles()->read(folder.path(path)).value();
  return {bundle.joined()};
}

}  // namespace diorama::fuzz
