/// What all the steps of one conversion share: the project, the result so far, and what is converted already.
#pragma once

#include <diorama/import_godot.hpp>
#include <functional>
#include <unordered_map>

#include "godot/read/project.hpp"

namespace diorama::godot {

struct Drawable;
struct MaterialFile;
struct ItemPrefab;
struct ModelFile;
struct Scene;
struct Script;

/// A name that is safe for a file on every system.
std::string fileNameFrom(std::string name);

/// Stands for the path of a file of the import, until `addDocument` writes it from the document's folder.
Value fileAt(const std::string& path);
/// The path that `fileAt` stands for; null for another value.
const std::string* fileIn(const Value& value);

class Context {
 public:
  Context(Project& project, const GodotOptions& options) : project(project), options(options) {}

  /// The resource itself, or the main resource of the file that a link names. Null, with a warning, if that
  /// cannot be read. A link to an image, a script or a model stays a link: see `pathOf`.
  const Resource* resolve(const Variant& value);
  /// The file that a link names. Nothing, with a warning, if it is missing or outside the project.
  std::optional<std::string> pathOf(const Resource& link);
  /// A setting of the `.import` file beside a source file.
  const Variant& importSetting(const std::string& path, const std::string& name);

  /// The path in the import for what is made from a file of the project.
  std::string outputPath(const std::string& source, const std::string& ending);
  /// The same for a resource, which may be inside another's file.
  std::string outputPath(const Resource& resource, const std::string& ending);
  /// The same for something at a place such as "level.tscn:Ramp/Shape".
  std::string partPath(const std::string& place, const std::string& ending);
  /// Takes a path for `owner`, or one with a number if another has it. That is a file of the project, and
  /// after a colon what in it is meant.
  std::string claim(const std::string& stem, const std::string& ending, const std::string& owner);

  void addDocument(const std::string& path, Value document);
  /// Copies a file of the project to the same path. False, with a warning at `user`, if it cannot be read.
  bool copy(const std::string& path, const Location& user);

  void count(const std::string& kind, std::size_t amount = 1) { result.brought[kind] += amount; }
  /// Lists each place once.
  void leaveOut(const std::string& kind, const std::string& place);
  void leaveOut(const std::string& kind, const Resource& resource);
  /// Gives each warning once.
  void warn(std::string_view code, const Location& where, std::string message);
  /// Turns a failure into a warning. `user` is its place if it has no line of its own.
  void warn(const Error& error, const Location& user);

  /// Pays for one node or value that is made by looking into an instance or a nested resource. A few small
  /// files could ask for any number. False, with a warning, once there were too many.
  bool spend();

  Project& project;
  const GodotOptions& options;
  Conversion result;

  // A null entry is something that could not be converted.
  std::map<std::string, std::shared_ptr<Scene>> scenes;
  std::map<std::string, std::shared_ptr<const ModelFile>> models;
  std::map<std::string, std::shared_ptr<Script>> scripts;
  std::map<std::pair<const Resource*, bool>, std::shared_ptr<const Drawable>> drawables;
  std::vector<std::shared_ptr<const Drawable>> partDrawables;
  std::map<const Resource*, std::shared_ptr<MaterialFile>> materials;
  std::map<const Resource*, Value> shapes;
  std::map<const Resource*, std::map<int, std::shared_ptr<const ItemPrefab>>> libraries;
  /// The file of each `class_name`, found when a script first extends a class.
  std::optional<std::map<std::string, std::string>> scriptClasses;
  std::set<std::string> scriptNames;
  /// The scenes that are being converted, outermost first.
  std::vector<std::string> openScenes;
  /// Scenes that only a script's value names. They wait, since one may name the scene that holds it.
  std::vector<std::pair<std::string, Location>> wantedScenes;

 private:
  std::size_t spent_ = 0;
  std::unordered_map<std::string, std::string> owners_;
  std::map<const Resource*, std::optional<std::string>> linkPaths_;
  std::map<std::string, bool> copied_;
  std::set<std::string> reported_;
  /// For each file, how many of its resources have each name.
  std::map<const File*, std::map<std::string, int>> nameUses_;
};

}  // namespace diorama::godot
