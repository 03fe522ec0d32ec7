#include <fmt/core.h>

#include <diorama/plugin.hpp>
#include <filesystem>

#include "assets/project/guids.hpp"
#include "core/paths.hpp"
#include "core/platform/process.hpp"
#include "document/encoding.hpp"
#include "runtime/reports.hpp"

namespace diorama {
namespace {

/// Loading a library runs its initialisers, which may use Diorama's types, so this searches the file instead.
Result<> checkBuiltForThisVersion(std::string_view library, const std::string& path) {
  const std::string_view own = detail::kBuiltFor;
  const std::string_view mark = own.substr(0, own.rfind(' ') + 1);
  const auto builtFor = [&](std::string_view version) {
    return fail(
        "plugin",
        fmt::format("it was built for Diorama {}, and this is {}; build it again with this version's headers",
                    version, DIORAMA_VERSION),
        {path});
  };
  std::size_t at = library.find(mark);
  if (at == std::string_view::npos && library.find("dioramaRegister") != std::string_view::npos)
    return builtFor("1.0, or without <diorama/plugin.hpp>");
  // One stale object file is enough to refuse it.
  for (; at != std::string_view::npos; at = library.find(mark, at + 1)) {
    const std::string_view rest = library.substr(at + mark.size(), 16);
    const std::string_view version = rest.substr(0, rest.find_first_not_of("0123456789."));
    if (version != DIORAMA_VERSION) return builtFor(version);
  }
  return {};
}

}  // namespace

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
  const Result<std::string> bytes = diskFiles()->read(path);
  if (!bytes) return fail("plugin", bytes.error().first().message, {path});
  if (Result<> fits = checkBuiltForThisVersion(*bytes, path); !fits) return fits;
  // A plugin is never unloaded, since the types and hooks that it registers go on using its code.
  void* library = loadSharedLibrary(file);
  if (library == nullptr) {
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
