/// The one rule for the file that `require("lib.util")` means.
#pragma once

#include <diorama/result.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace diorama {

class Assets;

/// The key under which a pack's project file maps the names of modules to its files.
inline constexpr std::string_view kModulesKey = "modules";

/// The folder that a script's modules start from: the root of its pack, or else `projectRoot`.
std::string moduleRootOf(const std::string& script, const std::string& projectRoot);
/// The file of a module, which need not exist. Fails with `bad-value` for a name that is not words joined by
/// dots, and with `outside-project` if a symbolic link leads out of `root`.
Result<std::string> modulePath(const Assets& assets, const std::string& root, std::string_view name);
/// The name by which `require` reaches a file; nothing if there is none.
std::optional<std::string> moduleName(const std::string& root, const std::string& path);

/// A module's name that a script spells out after `require`.
struct Requirement {
  std::string name;
  /// Where the name starts in the source, inside its quotes.
  std::size_t offset = 0;
};
std::vector<Requirement> luaRequirements(std::string_view source);
/// Whether the script's code has the word `require`.
bool mentionsRequire(std::string_view source);

}  // namespace diorama
