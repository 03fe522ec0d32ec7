/// Finds the geometry and images that are equal by value, so that they are stored and uploaded once.
#pragma once

#include <diorama/mesh.hpp>
#include <diorama/result.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>

#include "core/memory.hpp"

namespace diorama {

ContentHash hashOf(std::string_view bytes);

/// The pool holds only weak references. Any thread may call it.
class ContentPool {
 public:
  /// `memoryBudget` bounds the bytes that decoding one image may take.
  explicit ContentPool(std::size_t memoryBudget = kNoMemoryBudget) : memoryBudget_(memoryBudget) {}

  /// Seals the geometry, and returns it or an equal one that is still in use.
  std::shared_ptr<const Geometry> share(const std::shared_ptr<Geometry>& geometry);
  /// Decodes an image file, unless the same bytes were decoded before. A failure has no location.
  Result<std::shared_ptr<const Image>> image(std::string_view bytes);
  /// Drops the entries of geometry and images that are no longer in use.
  void collect();

 private:
  /// Threads that want the same file wait for the one that decodes it.
  struct Decoded {
    std::mutex mutex;
    std::weak_ptr<const Image> image;
  };

  std::size_t memoryBudget_;
  std::mutex mutex_;
  std::map<ContentHash, std::weak_ptr<const Geometry>> geometries_;
  std::map<ContentHash, std::weak_ptr<const Image>> images_;
  std::map<ContentHash, std::shared_ptr<Decoded>> imageFiles_;
};

}  // namespace diorama
