/// Holds every #include in the project to the order of the layers.
#include <algorithm>
#include <array>
#include <filesystem>
#include <iterator>
#include <map>
#include <sstream>

#include "support/support.hpp"

namespace diorama::test {
namespace {

namespace fs = std::filesystem;

/// The layer that implements each public header.
const std::map<std::string, std::string> kPublicHeaders{
    {"core", "files ids math result subscription threads value version world_types"},
    {"document", "components format label parameter text"},
    {"assets", "image_file import_kind mesh"},
    {"world", "animation batches stream view world"},
    {"edit", "edit merge scene write_lock"},
    {"runtime", "animator card collisions foreign game hooks input plugin"},
    {"project", "export git pack refactor review starter"},
    {"import", "import"},
    {"godot", "import_godot"},
    {"assimp", "import_model"},
    {"physics", "physics"},
    {"script", "script"},
    {"render", "picture renderer"},
    {"bridge", "bridge"},
};

/// Libraries that only one part of the project may include, by how their headers' names start.
const std::map<std::string, std::string> kConfinedLibraries{
    {"epoxy/", "src/render/"},
    {"EGL/", "src/render/"},
    {"GL/", "src/render/"},
    {"lua", "src/script/"},
    {"lauxlib", "src/script/"},
    {"Q", "apps/editor/"},
    {"boost/", "src/bridge/"},
    {"CLI/", "apps/cli/parser.cpp"},
    {"tbb/", "src/core/jobs.cpp"},
    {"btBullet", "src/physics/"},
    {"BulletCollision/", "src/physics/"},
    {"LinearMath/", "src/physics/"},
    {"zstd", "src/godot/"},
    {"assimp/", "src/assimp/"},
    {"freetype/", "src/render/text/"},
    {"hb.h", "src/render/text/"},
    {"fribidi", "src/render/text/"},
    {"pybind11/", "python/native/"},
};

/// Libraries whose headers look like the system's, as `<png.h>` does, by how their names start.
constexpr std::array<std::string_view, 13> kPortableCLibraries{
    "draco/",   "fmt/",      "hwy/",     "meshoptimizer", "openssl/", "png", "sanitizer/",
    "simdjson", "turbojpeg", "utf8cpp/", "webp/",         "xxhash",   "zip"};

/// Whether `name` is a header of the operating system: any `.h` that belongs to no known library.
bool isSystemHeader(const std::string& name) {
  const auto belongsTo = [&](std::string_view prefix) { return name.starts_with(prefix); };
  return name.ends_with(".h") && std::ranges::none_of(kPortableCLibraries, belongsTo) &&
         std::ranges::none_of(kConfinedLibraries, [&](const auto& entry) { return belongsTo(entry.first); });
}

/// The only places that may include such headers. Programs cannot reach the library's private folder, so each
/// has a place of its own.
bool isPlatformFile(const std::string& file) {
  return file.starts_with("src/core/platform/") || file == "apps/cli/platform.cpp" ||
         file == "apps/editor/base/platform.cpp" || file == "apps/editor/view/key_names.cpp";
}

std::vector<std::string> wordsOf(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

/// Its place in the order; -1 for what is no layer.
int rankOfLayer(const std::string& name) {
  static const std::vector<std::string> kLayers = wordsOf(DIORAMA_LAYERS);
  const auto found = std::ranges::find(kLayers, name);
  return found == kLayers.end() ? -1 : static_cast<int>(found - kLayers.begin());
}

/// For a path from the project's root.
int rankOfFile(const fs::path& file) {
  if (*file.begin() == "src") return rankOfLayer(*++file.begin());
  for (const auto& [layer, headers] : kPublicHeaders) {
    if (*file.begin() == "include" && std::ranges::count(wordsOf(headers), file.stem().string()) > 0) {
      return rankOfLayer(layer);
    }
  }
  return -1;
}

/// The library's file that an include names; empty for any other.
fs::path includedFile(const fs::path& from, const std::string& name) {
  for (const fs::path& folder : {from.parent_path(), fs::path("src"), fs::path("include")}) {
    const fs::path file = (folder / name).lexically_normal();
    if (!fs::is_regular_file(file)) continue;
    return *file.begin() == "src" || *file.begin() == "include" ? file : fs::path();
  }
  return {};
}

/// Whether a header shows how a world stores its nodes. The world's interface to other layers is the headers
/// directly in its folder, and three that answer questions about space.
bool showsWorldStorage(const fs::path& header) {
  const std::string path = header.generic_string();
  return path.starts_with("src/world/") && header.parent_path() != "src/world" &&
         path != "src/world/spatial/cull.hpp" && path != "src/world/spatial/frustum.hpp" &&
         path != "src/world/spatial/markers.hpp";
}

/// Why `file` may not include `name`; empty when it may.
std::string objection(const std::string& file, const std::string& name) {
  const bool isPublic = file.starts_with("include/");
  const bool isClient =
      file.starts_with("apps/") || file.starts_with("examples/") || file.starts_with("python/");
  if (const fs::path target = includedFile(file, name); !target.empty()) {
    if (target == "src/core/platform/descriptor.hpp" && !isPlatformFile(file))
      return "it includes the system's headers";
    if ((isPublic || isClient) && *target.begin() == "src") return "it is not a public header";
    for (const char* part :
         {"src/runtime/built_in/", "src/physics/", "src/import/", "src/godot/", "src/assimp/"}) {
      if (file.starts_with(part) && *target.begin() == "src" && !target.string().starts_with(part))
        return "built-in aspects, physics and the importers use the public headers alone";
    }
    const bool isInsideWorld =
        file.starts_with("src/world/") && (file.ends_with(".cpp") || showsWorldStorage(file));
    if (showsWorldStorage(target) && !isInsideWorld) return "it shows the world's storage";
    return !isClient && rankOfFile(target) > rankOfFile(file) ? "it belongs to a later layer" : "";
  }
  if (file.starts_with("examples/")) return "";
  for (const auto& [prefix, owner] : kConfinedLibraries) {
    if (name.starts_with(prefix) && !file.starts_with(owner)) return "that library is confined to " + owner;
  }
  if (isSystemHeader(name) && !isPlatformFile(file))
    return "system calls belong in src/core/platform, and a new library in kPortableCLibraries";
  const bool allowedInPublic =
      name.find_first_of("./") == std::string::npos || name.starts_with("glm/") || name == "tl/expected.hpp";
  return isPublic && !allowedInPublic ? "a public header may use only the standard library, glm and expected"
                                      : "";
}

std::vector<std::string> includesOf(const std::string& file) {
  std::vector<std::string> names;
  std::istringstream lines(readText(file));
  for (std::string line; std::getline(lines, line);) {
    const std::size_t start = line.find_first_of("<\"") + 1;
    if (!line.starts_with("#include") || start == 0) continue;
    names.push_back(line.substr(start, line.find_first_of(">\"", start) - start));
  }
  return names;
}

std::vector<std::string> sourcesIn(const std::string& folder) {
  std::vector<std::string> files;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const fs::path& path = entry->path();
    if (path.filename() == "node_modules" || path.filename() == "build") entry.disable_recursion_pending();
    if (path.extension() == ".cpp" || path.extension() == ".hpp") files.push_back(path);
  }
  return files;
}

TEST(Layers, EveryFileOfTheLibraryHasALayer) {
  for (const char* folder : {"include", "src"}) {
    for (const std::string& file : sourcesIn(folder)) {
      EXPECT_GE(rankOfFile(file), 0) << file << " has no layer; a public header needs one in kPublicHeaders";
    }
  }
}

TEST(Layers, EveryIncludeIsAllowed) {
  std::size_t checked = 0;
  for (const char* folder : {"include", "src", "apps", "examples", "python"}) {
    for (const std::string& file : sourcesIn(folder)) {
      for (const std::string& name : includesOf(file)) {
        EXPECT_EQ(objection(file, name), "") << file << " includes " << name;
        ++checked;
      }
    }
  }
  EXPECT_GT(checked, 100);
}

TEST(Layers, WrongIncludesAreCaught) {
  EXPECT_NE(objection("src/core/x.cpp", "diorama/world.hpp"), "");
  EXPECT_NE(objection("src/document/x.cpp", "world/state.hpp"), "");
  EXPECT_NE(objection("src/document/x.cpp", "../world/state.hpp"), "");
  EXPECT_NE(objection("src/world/x.cpp", "epoxy/gl.h"), "");
  EXPECT_NE(objection("src/runtime/x.cpp", "lua.h"), "");
  EXPECT_NE(objection("src/core/x.cpp", "unistd.h"), "");
  EXPECT_NE(objection("apps/cli/x.cpp", "sys/stat.h"), "");
  EXPECT_NE(objection("src/edit/x.cpp", "core/platform/descriptor.hpp"), "");
  EXPECT_EQ(objection("src/core/platform/x.cpp", "unistd.h"), "");
  EXPECT_NE(objection("src/bridge/x.cpp", "QString"), "");
  EXPECT_NE(objection("apps/cli/x.cpp", "core/text.hpp"), "");
  EXPECT_NE(objection("include/diorama/world.hpp", "diorama/game.hpp"), "");
  EXPECT_NE(objection("include/diorama/world.hpp", "fmt/core.h"), "");
  EXPECT_NE(objection("src/render/x.cpp", "world/store/slot_table.hpp"), "");
  EXPECT_NE(objection("src/world/sync.hpp", "world/store/slot_table.hpp"), "");
  EXPECT_EQ(objection("src/render/x.cpp", "world/state.hpp"), "");
  EXPECT_NE(objection("src/runtime/built_in/x.cpp", "world/state.hpp"), "");
  EXPECT_NE(objection("src/physics/x.cpp", "core/text.hpp"), "");
  EXPECT_NE(objection("src/runtime/x.cpp", "btBulletDynamicsCommon.h"), "");
  EXPECT_EQ(objection("src/world/x.cpp", "core/text.hpp"), "");
}

}  // namespace
}  // namespace diorama::test
