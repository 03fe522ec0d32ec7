// `--screenshot`, when it names standard output.

#include <QImage>
#include <filesystem>

#include "support/program.hpp"

namespace diorama::editor {
namespace {

using Screenshot = test::ProgramTest;

TEST_F(Screenshot, GoesToStandardOutputByEitherName) {
  folder.write("s.scene.json", R"({"nodes": {}})");
  for (const char* name : {"-", "/dev/stdout"}) {
    const std::string png = succeed({"play", "s.scene.json", "--size", "200x150", "--screenshot", name}).out;
    EXPECT_EQ(QImage::fromData(QByteArray::fromStdString(png)).size(), QSize(200, 150)) << name;
  }
  EXPECT_FALSE(std::filesystem::exists(folder.path("-")));
}

}  // namespace
}  // namespace diorama::editor
