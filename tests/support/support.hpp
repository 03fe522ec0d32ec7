/// What the tests of every layer share. Tests run in the project's root.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <diorama/math.hpp>
#include <diorama/result.hpp>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace diorama::test {

/// The value of a call that must succeed; a failure ends the test with its diagnostics.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().text());
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// For JSON that a test writes with single quotes.
inline std::string withDoubleQuotes(std::string text) {
  std::ranges::replace(text, '\'', '"');
  return text;
}

/// The code of the first error, or "ok".
template <class T>
std::string codeOf(const Result<T>& result) {
  return result ? "ok" : result.error().first().code;
}

testing::AssertionResult near(Vec3 actual, Vec3 expected, float tolerance = 1e-4F);
testing::AssertionResult near(const Affine& actual, const Affine& expected, float tolerance = 1e-4F);

std::string readText(const std::string& path);

/// The path of a public test file, or "" when the folder `../shared` is absent.
std::string sharedPath(const std::string& relative);

/// A folder that is deleted with this object.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const std::string& root() const { return root_; }
  std::string path(const std::string& name) const { return root_ + "/" + name; }
  /// Makes the folders on the way, and returns the file's path.
  std::string write(const std::string& name, const std::string& bytes) const;
  std::string read(const std::string& name) const { return readText(path(name)); }

 private:
  std::string root_;
};

}  // namespace diorama::test

#define SKIP_WITHOUT_SHARED() \
  if (diorama::test::sharedPath("").empty()) GTEST_SKIP() << "skipped: ../shared is absent"
