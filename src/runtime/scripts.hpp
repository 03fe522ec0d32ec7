/// Loads the script files that the open scenes name, and reloads them when they change.
#pragma once

#include <diorama/world.hpp>
#include <map>
#include <memory>

#include "runtime/aspects/behaviors.hpp"
#include "runtime/reports.hpp"
#include "world/generate.hpp"

namespace diorama {

/// A scripting language. Both calls throw ScriptError for a file that does not load.
class ScriptHost {
 public:
  virtual ~ScriptHost() = default;

  /// Registers a component type with the game, or registers it again.
  virtual void defineType(const ScriptUse& use, const std::string& text) = 0;
  virtual FactoryCode defineFactory(const std::string& path, const std::string& text) = 0;

  /// The modules that scripts have asked for, by path, each with what reading it gave.
  using Modules = std::map<std::string, Result<std::string>>;
  virtual const Modules& modules() const = 0;
  /// Whether a script may ask for one.
  virtual bool usesModules(const std::string& text) const = 0;
  /// The files that are defined from now on run their modules anew.
  virtual void forgetModules() = 0;
};

class Scripts {
 public:
  Scripts(World& world, Behaviors& behaviors, Reports& reports)
      : world_(world), behaviors_(behaviors), reports_(reports) {}

  void setHost(std::unique_ptr<ScriptHost> host);
  /// Updates the loaded types to match the `scripts` of the open scenes.
  void loadNew();
  /// The factory that a `make` node's `fn` names; null if it is unknown or does not load.
  std::shared_ptr<const FactoryCode> factory(const std::string& fn);
  Diagnostic whyNoFactory(const std::string& fn) const;
  /// Reloads the files whose text has changed, and returns their paths. A file that fails keeps its last good
  /// code.
  std::vector<std::string> reloadChanged();
  /// Runs every file again from the start, which resets all its variables.
  void restart();
  std::vector<std::string> files() const;

  /// The component types that have loaded.
  std::vector<ScriptUse> loaded() const;
  /// Keeps these types loaded, in place of the last such list, unless an open scene names its own.
  void carry(std::vector<ScriptUse> uses);
  /// Those of them that no open scene names.
  std::vector<ScriptUse> onlyCarried() const;

 private:
  struct File {
    std::string path;
    /// The text as last read, and as last loaded without an error.
    Result<std::string> text;
    std::optional<std::string> goodText{};
    /// For a component type: how a scene names the file.
    ScriptUse use{};
    /// For a factory: its loaded code.
    std::shared_ptr<const FactoryCode> code{};
    Diagnostic problem{};
  };

  Result<std::string> read(const std::string& path) const;
  bool prefabsCameOrWent();
  bool listMayHaveChanged();
  void loadType(const std::string& type, File& file);
  void loadFactory(File& file);
  void forgetType(const std::string& type);

  World& world_;
  Behaviors& behaviors_;
  Reports& reports_;
  std::unique_ptr<ScriptHost> host_;
  /// Component types by name, and factories by path.
  std::map<std::string, File> types_;
  std::map<std::string, File> factories_;
  std::vector<ScriptUse> carried_;
  ChangeCursor cursor_{.listScenes = true};
  std::uint64_t seenStructure_ = 0;
  std::map<const void*, std::weak_ptr<const void>> seenTemplates_;
  /// The prefabs that have instances. They are tracked only once one of them has declared a script.
  std::vector<const void*> seenPrefabs_;
  bool prefabsDeclare_ = false;
};

}  // namespace diorama
