/// `require`. The scripts that use it share one sandbox for each project or pack, so that a module runs once
/// and all see the same table. Each file still has globals of its own.
#pragma once

#include <diorama/world.hpp>
#include <map>
#include <memory>
#include <string>

#include "runtime/scripts.hpp"
#include "script/sandbox/sandbox.hpp"

namespace diorama::lua {

class Modules {
 public:
  using MakeSandbox = std::function<std::shared_ptr<Sandbox>()>;

  Modules(World& world, MakeSandbox makeSandbox) : world_(world), makeSandbox_(std::move(makeSandbox)) {}

  /// Puts a script that uses `require` into the shared sandbox, and pushes nothing.
  ScriptFile admit(const std::string& path);
  /// Compiles a file of a shared sandbox with globals of its own, and pushes the function. Throws
  /// ScriptError.
  void compile(lua_State* L, const std::string& path, std::string_view text);
  const ScriptHost::Modules& read() const { return read_; }
  /// The scripts that are admitted from now on get new sandboxes.
  void forget();

 private:
  static int require(lua_State* L);
  std::string rootOf(const std::string& script);
  int load(lua_State* L, std::string_view name);

  World& world_;
  MakeSandbox makeSandbox_;
  /// That of the scene in which a script first asked. A later level keeps it.
  std::optional<std::string> projectRoot_;
  /// By the folder that modules start from.
  std::map<std::string, std::shared_ptr<Sandbox>> sandboxes_;
  ScriptHost::Modules read_;
  /// The paths and the names of the modules that are running their top level, outermost first.
  std::vector<std::pair<std::string, std::string>> loading_;
};

}  // namespace diorama::lua
