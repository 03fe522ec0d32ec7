/// What inputs are made of. Paths on disk start from the project's root.
#pragma once

#include <diorama/files.hpp>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace diorama::fuzz {

using Files = std::map<std::string, std::string>;

/// The folder, in memory only, that holds an input's files.
inline const std::string kFolder = "/diorama-fuzz/";
inline const std::string kMain = kFolder + "main.scene.json";

/// Several files in one input: the first has no name, and each other follows a line `==== NAME`.
struct Bundle {
  std::string first;
  Files named{};

  static Bundle split(std::string_view input);
  std::string joined() const;
  /// The files of tests/fuzz/project with the named ones laid over them. A short input can so use prefabs.
  std::shared_ptr<MemoryFiles> project(const std::string& folder = kFolder) const;
};

/// By path from the folder; none when there is no such folder.
Files filesBelow(const std::string& folder);
const Files& sampleProject();
/// Takes the text before `end`, and `end` itself, off the front; or all of it.
std::string_view takeUpTo(std::string_view& text, std::string_view end);
/// Without the empty ones.
std::vector<std::string_view> linesOf(std::string_view text);
/// The lines of tests/fuzz/words/NAME.txt that start so.
std::vector<std::string> wordsOf(const std::string& name, std::string_view start = {});
/// Edits that the sample project's scene takes.
inline std::vector<std::string> sampleOps() { return wordsOf("edit", R"({"op")"); }
/// Edits that need version 2, for the sample project's level.
inline std::vector<std::string> levelOps() { return wordsOf("level-edit", R"({"op")"); }
/// The raw string literals in the sources of these suites of tests.
std::vector<std::string> literalsOfTests(std::initializer_list<const char*> suites);

}  // namespace diorama::fuzz
