/// The standard digests that packs and GUIDs use.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace diorama {

class Digest {
 public:
  enum class Algorithm : std::uint8_t { Sha1, Sha256 };

  explicit Digest(Algorithm algorithm);
  Digest& add(std::string_view bytes);
  /// The digest in lower-case hexadecimal. Nothing may be added afterwards.
  std::string finish();

 private:
  std::shared_ptr<void> context_;
};

}  // namespace diorama
