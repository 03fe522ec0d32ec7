/// A glTF file's JSON, read with checks. The reader's parts throw GltfFault; readGltf turns it into a Result.
#pragma once

#include <array>
#include <cstdint>
#include <diorama/result.hpp>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace diorama {

/// A value in a JsonText, or the place where one is missing. Getters throw for a value of the wrong kind, and
/// those without a fallback also throw for a missing one. Null counts as missing.
class Json {
 public:
  explicit operator bool() const { return present_; }
  /// `key` must outlive the result.
  Json operator[](std::string_view key) const;
  /// The value that these keys, joined by `/`, lead to. `path` must outlive the result.
  Json at(std::string_view path) const;
  bool isObject() const;
  bool isArray() const;
  /// The items of an array; empty if the value is missing.
  std::vector<Json> items() const;
  std::vector<std::pair<std::string_view, Json>> members() const;

  bool flag() const;
  std::string_view string() const;
  std::string_view string(std::string_view fallback) const { return present_ ? string() : fallback; }
  /// The value as a number, which is always finite.
  float number() const;
  float number(float fallback) const { return present_ ? number() : fallback; }
  /// Overwrites `out` if the value is present. It must then have exactly that many numbers.
  void numbers(std::span<float> out) const;
  /// The same with all their digits, for an array that `numbers` has accepted.
  void exactNumbers(std::span<double> out) const;
  /// A whole number below 2^32, so that sums and products of a few cannot overflow.
  std::size_t size() const;
  std::size_t size(std::size_t fallback) const { return present_ ? size() : fallback; }
  /// A whole number below `count`.
  std::size_t index(std::size_t count) const;
  /// The item of `list` at the index that this value holds.
  template <class T>
  const T& in(const std::vector<T>& list) const {
    return list[index(list.size())];
  }
  /// The value's JSON text without whitespace; "" if it is missing.
  std::string text() const;

  /// Throws a GltfFault. `complaint` continues a sentence that starts with the value's path, as in "is
  /// negative".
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

/// The problems that did not stop a model from loading.
struct GltfNotes {
  /// Calls `read`, and returns whether it found no fault. If it did, the model goes on without that one
  /// thing, and `loss` says so in a warning, as in "the camera is left out".
  template <class Read>
  bool attempt(std::string_view loss, const Read& read) {
    try {
      read();
      return true;
    } catch (const GltfFault& fault) {
      if (fault.code == "limit") throw;
      slip(fault.place, fault.complaint, loss);
      return false;
    }
  }
  void slip(const Json& place, std::string_view complaint, std::string_view loss);
  /// The `name` of a node, a mesh, a material or a clip; "" if it has none, or a bad one.
  std::string_view nameOf(const Json& item);

  std::vector<GltfFault> faults;
  /// What is valid but has no effect. One warning names all of it.
  std::set<std::string> ignored;
};

class JsonText {
 public:
  /// `text` must outlive the result. Diagnostics have line numbers only with `hasLines`, since those are
  /// useless in a .glb.
  static Result<JsonText> parse(std::string_view text, const std::string& file, bool hasLines);
  /// The same, but it mends what exporters write that is no JSON: stray bytes, and NaN or Infinity.
  static Result<JsonText> parseLeniently(std::string_view text, const std::string& file, bool hasLines,
                                         GltfNotes& notes);

  Json root() const;
  /// Names the place by its path, such as `meshes[2].primitives[0].indices`. It walks the whole text.
  Diagnostic describe(const GltfFault& fault) const;

 private:
  struct Parsed;
  std::shared_ptr<const Parsed> parsed_;
  std::shared_ptr<const std::string> mended_;
};

}  // namespace diorama
