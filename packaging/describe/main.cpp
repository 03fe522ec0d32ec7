// diorama_describe FOLDER: writes the man pages into FOLDER/man1, and the completions into FOLDER.
#include <fmt/core.h>

#include <cstdio>
#include <diorama/files.hpp>
#include <filesystem>
#include <map>
#include <string>

#include "describe.hpp"

int main(int argc, char** argv) {
  using namespace diorama::cli;
  if (argc != 2) {
    std::fputs("Usage: diorama_describe FOLDER\n", stderr);
    return 2;
  }
  std::map<std::string, std::string> files{{"man1/diorama.1", programManPage()},
                                           {"man1/diorama-editor.1", editorManPage()},
                                           {"man1/diorama-import-model.1", modelConverterManPage()},
                                           {"diorama.bash", bashCompletion()},
                                           {"diorama.fish", fishCompletion()},
                                           {"_diorama", zshCompletion()}};
  for (const auto& [name, command] : commands()) {
    files.emplace(fmt::format("man1/diorama-{}.1", name), commandManPage(command));
  }
  const std::filesystem::path folder = argv[1];
  std::filesystem::create_directories(folder / "man1");
  for (const auto& [name, text] : files) {
    if (const auto written = diorama::writeFile(folder / name, text); !written) {
      fmt::print(stderr, "{}\n", written.error().text());
      return 1;
    }
  }
  return 0;
}
