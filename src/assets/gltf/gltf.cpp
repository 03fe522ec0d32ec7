#include "assets/gltf/gltf.hpp"

namespace diorama {

Result<Model> readGltf(const std::string& path, const FileSource& files, ContentPool& /*pool*/,
                       std::vector<std::string>& /*used*/) {
  if (auto bytes = files.read(path); !bytes) return fail(bytes.error());
  return fail("bad-asset", "this build cannot read glTF", {path});
}

}  // namespace diorama
