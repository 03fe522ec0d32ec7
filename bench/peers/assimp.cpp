// Loads every glTF file below a folder with assimp, as triangles with normals. assimp decodes no images, so
// the load is timed without them, and again with stb_image on each one that a material uses.
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <stb/stb_image.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "city.hpp"

namespace {

namespace fs = std::filesystem;

constexpr unsigned kSteps = aiProcess_Triangulate | aiProcess_GenNormals;

// Some valid files crash assimp 5.2, so each is tried in a process of its own first, and left out if it does.
bool crashes(const fs::path& path) {
  const pid_t child = fork();
  if (child == 0) {
    Assimp::Importer().ReadFile(path.string(), kSteps);
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (status != 0) std::fprintf(stderr, "assimp crashes on %s\n", path.c_str());
  return status != 0;
}

std::set<std::string> imagesOf(const aiScene& scene) {
  std::set<std::string> names;
  for (unsigned material = 0; material < scene.mNumMaterials; ++material) {
    for (int type = aiTextureType_DIFFUSE; type <= aiTextureType_UNKNOWN; ++type) {
      aiString name;
      if (scene.mMaterials[material]->GetTexture(static_cast<aiTextureType>(type), 0, &name) == AI_SUCCESS) {
        names.insert(name.C_Str());
      }
    }
  }
  return names;
}

bool decode(const aiScene& scene, const fs::path& model, const std::string& name) {
  int width = 0;
  int height = 0;
  int channels = 0;
  const aiTexture* inside = scene.GetEmbeddedTexture(name.c_str());
  stbi_uc* pixels =
      inside != nullptr
          ? stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(inside->pcData),
                                  static_cast<int>(inside->mWidth), &width, &height, &channels, 4)
          : stbi_load((model.parent_path() / name).c_str(), &width, &height, &channels, 4);
  const bool decoded = pixels != nullptr;
  stbi_image_free(pixels);
  return decoded;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  if (!fs::is_directory(argv[1])) return 0;
  std::vector<fs::path> paths;
  for (const fs::path& path : fs::recursive_directory_iterator(argv[1])) {
    if (path.extension() == ".gltf" || path.extension() == ".glb") paths.push_back(path);
  }
  std::ranges::sort(paths);
  std::erase_if(paths, crashes);

  const city::Report report{"assimp", "models"};
  int loaded = 0;
  int images = 0;
  Assimp::Importer importer;
  for (const bool withImages : {false, true}) {
    report.time(withImages ? "load" : "load_without_images", 5, [&] {
      loaded = images = 0;
      for (const fs::path& path : paths) {
        const aiScene* scene = importer.ReadFile(path.string(), kSteps);
        if (scene == nullptr) continue;
        ++loaded;
        if (!withImages) continue;
        for (const std::string& name : imagesOf(*scene)) images += decode(*scene, path, name) ? 1 : 0;
      }
    });
  }
  report.value("loaded", loaded, "count");
  report.value("images", images, "count");
}
