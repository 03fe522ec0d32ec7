/// @file
/// A user's C++ components, aspects and factories, loaded into a program that was built without them.
#pragma once

#include <diorama/game.hpp>
#include <diorama/result.hpp>
#include <diorama/version.hpp>
#include <string>
#include <vector>

/// The one function that a plugin defines. The user's own program links it and calls it directly.
extern "C" [[gnu::visibility("default")]] void dioramaRegister(diorama::Game& game);

namespace diorama {

namespace detail {
/// Each source file that includes this header puts these words into its library, where `loadPlugin` finds
/// them.
[[gnu::used, gnu::retain]] static const char* const kBuiltFor = "a plugin for Diorama " DIORAMA_VERSION;
}  // namespace detail

/// Loads a shared library, which then stays loaded, and calls its `dioramaRegister`. That runs native
/// code: never load a file that the user has not chosen or trusted. Fails with `missing-file` or `plugin`.
/// One that was built for another version of Diorama is refused before any of its code runs.
Result<> loadPlugin(Game& game, const std::string& path);

/// The nearest folder at or above a scene's that has `diorama.project.json` or `.git`, else the scene's own.
std::string findProject(const std::string& scene);

/// The `plugins` of the folder's `diorama.project.json`, joined to the folder; none without that file.
/// It loads nothing, so a program can ask the user first.
Result<std::vector<std::string>> projectPlugins(const std::string& projectFolder);

}  // namespace diorama
