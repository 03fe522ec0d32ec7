// Loads every glTF file of ../shared/models, images included. peers/assimp.cpp does the same work.
#include <algorithm>
#include <cstdio>
#include <vector>

#include "assets/assets.hpp"
#include "bench.hpp"
#include "core/paths.hpp"

namespace diorama::bench {
namespace {

void measureModels(const Context& /*context*/) {
  std::vector<std::string> paths = diskFiles()->list("../shared/models");
  std::erase_if(paths, [](const std::string& path) { return !isModelName(path); });
  if (paths.empty()) {
    std::fputs("bench: models is left out, because ../shared/models is absent\n", stderr);
    return;
  }
  const Report report{"models"};
  std::ptrdiff_t together = 0;
  std::ptrdiff_t singly = 0;
  report.time("load", 5, [&] {
    Assets assets(diskFiles());
    assets.preload(paths);
    together =
        std::ranges::count_if(paths, [&](const std::string& path) { return assets.model(path).has_value(); });
  });
  // Nothing is shared from one file to the next, as with the peer.
  report.time("load_singly", 5, [&] {
    singly = std::ranges::count_if(
        paths, [](const std::string& path) { return Assets(diskFiles()).model(path).has_value(); });
  });
  require(together > 0 && together == singly, "the same models load either way");
  report.value("loaded", static_cast<double>(together), "count");
}

const Group kModelsGroup("models", "the glTF files of ../shared/models, beside assimp", measureModels);

}  // namespace
}  // namespace diorama::bench
