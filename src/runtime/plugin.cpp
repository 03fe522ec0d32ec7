#include <fmt/core.h>

#include <diorama/plugin.hpp>
#include <filesystem>

#include "assets/project/guids.hpp"
#include "core/paths.hpp"
#include "core/platform/process.hpp"
#include "document/encoding.hpp"
#include "runtime/reports.hpp"

namespace diorama {

Result<> loadPlugin(Game& game, const std::string& path) {
  // A bare name would be looked for among the system's libraries.
  const std::string file = absolutePath(path);
  if (std::error_code error; !std::filesystem::is_regular_file(file, error)) {
    return fail("missing-file",
                std::filesystem::exists(file, error)
                    ? "this plugin is a folder, a pipe or a device; name a regular file"
                    : "there is no such plugin; build it, or mend the path",
                {path});
  }
  // A plugin is never unloaded, since the types and hooks that it registers go on using its code.
  void* library = loadSharedLibrary(file);
  if (library == nullptr) {
    // Reading it finds out a Git LFS pointer that stands in for the library.
    if (const auto bytes = diskFiles()->read(path); !bytes && bytes.error().first().code == "bad-asset")
      return fail("plugin", bytes.error().first().message, {path});
    return fail(
        "plugin",
        fmt::format("it does not load ({}); build it against this version of Diorama", sharedLibraryError()),
        {path});
  }
  const auto entry = reinterpret_cast<decltype(&dioramaRegister)>(findSymbol(library, "dioramaRegister"));
  if (entry == nullptr) {
    return fail("plugin", "it has no dioramaRegister; include <diorama/plugin.hpp> and define that function",
                {path});
  }
  try {
    entry(game);
  } catch (...) {
    return fail("plugin", fmt::format("its dioramaRegister threw: {}", currentFailure().what()), {path});
  }
  return {};
}

std::string findProject(const std::string& scene) { return findProjectRoot(*diskFiles(), scene); }

Result<std::vector<std::string>> projectPlugins(const std::string& projectFolder) {
  const std::string file = pathIn(projectFolder, kProjectFileName);
  std::vector<std::string> paths;
  if (std::error_code error; !std::filesystem::exists(file, error)) return paths;
  const Result<Value> project = diskFiles()->read(file).and_then(
      [&](std::string&& bytes) { return parseJsonFile(std::move(bytes), file); });
  if (!project) return fail(project.error());
  const Value& plugins = (*project)["plugins"];
  const auto notAList = [&] {
    return fail("bad-value", R"("plugins" must be a list of paths, such as ["build/libgame.so"])", {file});
  };
  if (!plugins.isNull() && !plugins.isArray()) return notAList();
  for (const Value& plugin : plugins.items()) {
    if (plugin.asString().empty()) return notAList();
    paths.push_back(pathIn(projectFolder, plugin.asString()));
  }
  return paths;
}

}  // namespace diorama
