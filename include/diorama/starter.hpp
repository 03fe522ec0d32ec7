/// @file
/// Sets a folder up as a project: a first scene, a JSON Schema, and git's drivers.
#pragma once

#include <cstdint>
#include <diorama/components.hpp>
#include <diorama/result.hpp>
#include <diorama/value.hpp>
#include <string>
#include <vector>

namespace diorama {

/// A JSON Schema (draft 7) of scene files that knows these component types.
Value sceneSchema(const ComponentRegistry& types);

/// The `scripts` of all the scenes below `folder`, as a scene in that folder would write them.
/// Files that do not parse are passed over.
Value projectScripts(const std::string& folder);

/// Writes a new file that is a variant of `base`, a scene or a model, and changes nothing in it. Fails if the
/// file exists or the base does not load.
Result<> createVariant(const std::string& base, const std::string& path);

/// What a new project starts with.
enum class ProjectTemplate : std::uint8_t {
  Scene,  ///< One small scene.
  Game,   ///< A game in Lua: a character, coins and a score.
  Cpp     ///< A CMake project with one component, built as a program and as a plugin.
};

/// The options of `initProject`.
struct InitOptions {
  /// The program that git is to run.
  std::string program = "diorama";
  /// Whether to set git up, making a repository if the folder is in none.
  bool git = true;
  /// Writes the schema even if there is one.
  bool updateSchema = false;
  /// The first files. With ProjectTemplate::Scene, a folder that has scenes gets none.
  ProjectTemplate starter = ProjectTemplate::Scene;
};

/// One step that `initProject` took or skipped.
struct InitStep {
  /// A file's path from the folder, or "git".
  std::string subject;
  /// What was done, or why nothing was.
  std::string outcome;
};

/// Makes what is missing and replaces nothing, so it is also what a colleague runs after cloning.
/// A folder that has scenes gets no new one. An existing `.gitattributes` gains the lines that it lacks.
Result<std::vector<InitStep>> initProject(const std::string& folder, const ComponentRegistry& types,
                                          const InitOptions& options = {});

}  // namespace diorama
