#include "assets/content_pool.hpp"

#include <xxhash.h>

#include <vector>

#include "assets/image/image_codecs.hpp"

namespace diorama {
namespace {

/// A digest of a sequence of arrays, in which the place where one ends and the next starts counts.
class ArrayDigest {
 public:
  template <class T>
  void add(const std::vector<T>& array) {
    parts_.push_back(hashOf({reinterpret_cast<const char*>(array.data()), array.size() * sizeof(T)}));
  }
  void add(std::uint64_t number) { parts_.push_back({number, 0}); }
  ContentHash finish() const {
    return hashOf({reinterpret_cast<const char*>(parts_.data()), parts_.size() * sizeof(ContentHash)});
  }

 private:
  std::vector<ContentHash> parts_;
};

template <class T>
std::shared_ptr<const T> firstEqual(std::map<ContentHash, std::weak_ptr<const T>>& pool,
                                    const std::shared_ptr<T>& fresh) {
  std::weak_ptr<const T>& slot = pool[fresh->hash];
  if (auto known = slot.lock()) return known;
  slot = fresh;
  return fresh;
}

}  // namespace

ContentHash hashOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

void seal(Geometry& geometry) {
  geometry.bounds = {};
  for (const Vec3& position : geometry.positions) geometry.bounds.add(position);
  ArrayDigest digest;
  digest.add(static_cast<std::uint64_t>(geometry.topology));
  digest.add(geometry.indices);
  digest.add(geometry.positions);
  digest.add(geometry.normals);
  digest.add(geometry.tangents);
  for (const auto& uvs : geometry.uvs) digest.add(uvs);
  for (const auto& uvs : geometry.moreUvs) digest.add(uvs);
  digest.add(geometry.colors);
  digest.add(geometry.joints);
  digest.add(geometry.weights);
  for (const MorphTarget& target : geometry.targets) {
    digest.add(target.positions);
    digest.add(target.normals);
    digest.add(target.tangents);
  }
  geometry.hash = digest.finish();
}

void seal(Mesh& mesh) {
  Bounds single;
  for (const Primitive& primitive : mesh.primitives) {
    if (primitive.geometry) single.add(primitive.geometry->bounds);
  }
  mesh.bounds = mesh.instances.empty() ? single : Bounds{};
  for (const Affine& instance : mesh.instances) mesh.bounds.add(instance * single);
}

void seal(Image& image) {
  ArrayDigest digest;
  digest.add(static_cast<std::uint64_t>(image.width));
  digest.add(image.rgba);
  digest.add(image.linearRgb);
  image.hash = digest.finish();
}

std::shared_ptr<const Geometry> ContentPool::share(const std::shared_ptr<Geometry>& geometry) {
  seal(*geometry);
  const std::lock_guard lock(mutex_);
  return firstEqual(geometries_, geometry);
}

Result<std::shared_ptr<const Image>> ContentPool::image(std::string_view bytes) {
  const ContentHash key = hashOf(bytes);
  std::shared_ptr<Decoded> decoded;
  {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Decoded>& slot = imageFiles_[key];
    if (!slot) slot = std::make_shared<Decoded>();
    decoded = slot;
  }
  const std::lock_guard decoding(decoded->mutex);
  if (auto known = decoded->image.lock()) return known;
  Result<Image> pixels = decodeImage(bytes, memoryBudget_);
  if (!pixels) return fail(pixels.error());
  const auto fresh = std::make_shared<Image>(std::move(*pixels));
  seal(*fresh);
  const std::lock_guard lock(mutex_);
  auto shared = firstEqual(images_, fresh);
  decoded->image = shared;
  return shared;
}

void ContentPool::collect() {
  const std::lock_guard lock(mutex_);
  const auto unused = [](const auto& entry) { return entry.second.expired(); };
  std::erase_if(geometries_, unused);
  std::erase_if(images_, unused);
  std::erase_if(imageFiles_, [](const auto& entry) {
    return entry.second.use_count() == 1 && entry.second->image.expired();
  });
}

}  // namespace diorama
