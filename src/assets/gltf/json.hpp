/// A glTF file's JSON, read with checks. The reader's parts throw GltfFault; readGltf turns it into a Result.
#pragma once

#include <array>
#include <cstdint>
#include <diorama/result.hpp>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace diorama {

/// A value of a JsonText, or the place where one is missing. A getter with no fallback needs the value,
/// and all of them refuse a value of the wrong kind. Null counts as missing.
class Json {
 public:
  explicit operator bool() const { return present_; }
  /// `key` must outlive the result.
  Json operator[](std::string_view key) const;
  /// Empty when missing.
  std::vector<Json> items() const;
  std::vector<std::pair<std::string_view, Json>> members() const;

  bool flag() const;
  std::string_view string() const;
  std::string_view string(std::string_view fallback) const { return present_ ? string() : fallback; }
  /// Always finite.
  float number() const;
  float number(float fallback) const { return present_ ? number() : fallback; }
  /// Overwrites `out` if the value is there, which must then have as many numbers.
  void numbers(std::span<float> out) const;
  /// A whole number below 2^32, so that sums and products of a few cannot overflow.
  std::size_t size() const;
  std::size_t size(std::size_t fallback) const { return present_ ? size() : fallback; }
  /// A whole number below `count`.
  std::size_t index(std::size_t count) const;
  /// The item of `list` that this value is the index of.
  template <class T>
  const T& in(const std::vector<T>& list) const {
    return list[index(list.size())];
  }
  /// Without white space; "" when missing.
  std::string text() const;

  /// `complaint` goes on from the value's own path, as in "is negative".
  [[noreturn]] void refuse(std::string complaint, std::string code = "bad-asset") const;

 private:
  friend class JsonText;
  friend struct JsonAccess;

  /// The parser's handle for the value or, when that is missing, for the nearest one above it.
  std::array<std::uintptr_t, 2> handle_{};
  std::string_view missingKey_;
  bool present_ = false;
};

struct GltfFault {
  Json place;
  std::string complaint;
  std::string code = "bad-asset";
  Severity severity = Severity::Error;
};

class JsonText {
 public:
  /// `text` must outlive the result. Lines are given only when `hasLines`: inside a .glb they help nobody.
  static Result<JsonText> parse(std::string_view text, const std::string& file, bool hasLines);

  Json root() const;
  /// Names the place by its path, such as `meshes[2].primitives[0].indices`. It walks the whole text.
  Diagnostic describe(const GltfFault& fault) const;

 private:
  struct Parsed;
  std::shared_ptr<const Parsed> parsed_;
};

}  // namespace diorama
