#include "fuzz/targets/inputs.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

namespace diorama::fuzz {
namespace {

constexpr std::string_view kDivider = "\n==== ";

}  // namespace

std::string_view takeUpTo(std::string_view& text, std::string_view end) {
  const std::string_view head = text.substr(0, text.find(end));
  text.remove_prefix(std::min(text.size(), head.size() + end.size()));
  return head;
}

Bundle Bundle::split(std::string_view input) {
  Bundle bundle{std::string(takeUpTo(input, kDivider))};
  while (!input.empty()) {
    std::string_view section = takeUpTo(input, kDivider);
    const std::string name(takeUpTo(section, "\n"));
    bundle.named[name] = section;
  }
  return bundle;
}

std::string Bundle::joined() const {
  std::string input = first;
  for (const auto& [name, bytes] : named) input.append(kDivider).append(name).append("\n").append(bytes);
  return input;
}

std::shared_ptr<MemoryFiles> Bundle::project(const std::string& folder) const {
  auto files = std::make_shared<MemoryFiles>();
  for (const Files* layer : {&sampleProject(), &named}) {
    for (const auto& [name, bytes] : *layer) files->write(folder + name, bytes);
  }
  return files;
}

Files filesBelow(const std::string& folder) {
  Files files;
  for (const std::string& path : diskFiles()->list(folder))
    files[std::filesystem::path(path).lexically_relative(folder)] = diskFiles()->read(path).value();
  return files;
}

const Files& sampleProject() {
  static const Files kFiles = filesBelow("tests/fuzz/project");
  return kFiles;
}

std::vector<std::string_view> linesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    if (const std::string_view line = takeUpTo(text, "\n"); !line.empty()) lines.push_back(line);
  }
  return lines;
}

std::vector<std::string> wordsOf(const std::string& name, std::string_view start) {
  const std::string text = diskFiles()->read("tests/fuzz/words/" + name + ".txt").value();
  std::vector<std::string> words;
  for (const std::string_view line : linesOf(text)) {
    if (line.starts_with(start)) words.emplace_back(line);
  }
  return words;
}

std::vector<std::string> literalsOfTests(std::initializer_list<const char*> suites) {
  std::set<std::string> literals;
  for (const char* suite : suites) {
    for (const auto& [path, source] : filesBelow(std::string("tests/") + suite)) {
      std::string_view rest = source;
      for (takeUpTo(rest, "R\"("); !rest.empty(); takeUpTo(rest, "R\"("))
        literals.emplace(takeUpTo(rest, ")\""));
    }
  }
  return {literals.begin(), literals.end()};
}

}  // namespace diorama::fuzz
