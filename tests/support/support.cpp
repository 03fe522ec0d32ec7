#include "support.hpp"

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace diorama::test {

testing::AssertionResult near(Vec3 actual, Vec3 expected, float tolerance) {
  const Vec3 gap = glm::abs(actual - expected);
  if (gap.x <= tolerance && gap.y <= tolerance && gap.z <= tolerance) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "(" << actual.x << ", " << actual.y << ", " << actual.z
                                     << ") is not (" << expected.x << ", " << expected.y << ", " << expected.z
                                     << ")";
}

testing::AssertionResult near(const Affine& actual, const Affine& expected, float tolerance) {
  for (int column = 0; column < 4; ++column) {
    auto result = near(actual.axis(column), expected.axis(column), tolerance);
    if (!result) return result << " in column " << column;
  }
  return testing::AssertionSuccess();
}

std::string readText(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::string sharedPath(const std::string& relative) {
  return std::filesystem::is_directory("../shared/models") ? "../shared/" + relative : "";
}

TempFolder::TempFolder() : root_((std::filesystem::temp_directory_path() / "diorama-XXXXXX").string()) {
  if (mkdtemp(root_.data()) == nullptr) throw std::runtime_error("cannot make " + root_);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string TempFolder::write(const std::string& name, const std::string& bytes) const {
  const std::filesystem::path file = path(name);
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << bytes;
  return file.string();
}

}  // namespace diorama::test
