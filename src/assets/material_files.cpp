#include "assets/material_files.hpp"

#include <algorithm>
#include <utility>

#include "core/paths.hpp"
#include "core/text.hpp"
#include "document/encoding.hpp"
#include "document/format/links.hpp"

namespace diorama {

Location MaterialFile::locate(std::string_view key) const {
  return locationIn(path, text, text.find(quote(key)));
}

std::vector<MaterialFile> materialFileChain(const MovedFiles& files, std::string path) {
  std::vector<MaterialFile> chain;
  while (!path.empty()) {
    MaterialFile file{files.locate(path), {}, {}};
    if (std::ranges::count(chain, file.path, &MaterialFile::path) > 0) break;
    file.text = files.read(file.path).value_or("");
    file.keys = parseJsonFile(file.text, file.path).value_or(Value());
    const std::string& base = file.keys["base"].asString();
    path = base.empty() ? "" : pathBeside(file.path, base);
    chain.push_back(std::move(file));
  }
  return chain;
}

int versionNeededByMaterial(const MovedFiles& files, const std::string& path) {
  int version = 1;
  for (const MaterialFile& file : materialFileChain(files, path))
    version = std::max(version, versionNeededBy(file.keys, materialFieldTable()));
  return version;
}

}  // namespace diorama
