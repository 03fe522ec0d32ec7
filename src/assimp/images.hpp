/// Finds and reads a model's images, and puts each into the .glb once.
#pragma once

#include <map>
#include <optional>

#include "assimp/job.hpp"
#include "assimp/shared_image.hpp"

namespace diorama::model_import {

class Images {
 public:
  explicit Images(Job& job) : job_(job) {}

  /// The image that a material names; null, with a warning, if it cannot be had.
  SharedImage read(const std::string& written);
  /// Its index in the .glb; nothing, with a warning, if it cannot be encoded.
  std::optional<std::size_t> write(const SharedImage& image);

 private:
  Result<SharedImage> load(const std::string& written) const;

  Job& job_;
  std::map<std::string, SharedImage> read_;
  std::map<ContentHash, std::size_t> written_;
};

}  // namespace diorama::model_import
