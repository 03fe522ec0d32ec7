#include "assets/digest.hpp"

#include <fmt/core.h>
#include <openssl/evp.h>

#include <array>
#include <stdexcept>

namespace diorama {

Digest::Digest(Algorithm algorithm) {
  EVP_MD_CTX* const context = EVP_MD_CTX_new();
  context_.reset(context, EVP_MD_CTX_free);
  if (context == nullptr ||
      EVP_DigestInit_ex(context, algorithm == Algorithm::Sha1 ? EVP_sha1() : EVP_sha256(), nullptr) != 1) {
    throw std::runtime_error("OpenSSL cannot start a digest");
  }
}

Digest& Digest::add(std::string_view bytes) {
  EVP_DigestUpdate(static_cast<EVP_MD_CTX*>(context_.get()), bytes.data(), bytes.size());
  return *this;
}

std::string Digest::finish() {
  std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
  unsigned size = 0;
  EVP_DigestFinal_ex(static_cast<EVP_MD_CTX*>(context_.get()), bytes.data(), &size);
  std::string text;
  for (unsigned i = 0; i < size; ++i) text += fmt::format("{:02x}", bytes[i]);
  return text;
}

}  // namespace diorama
