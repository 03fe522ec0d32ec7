// Runs one target under libFuzzer, from the project's root:
//   diorama_fuzz --list
//   diorama_fuzz --target=NAME --prepare=FOLDER    writes FOLDER/seeds and FOLDER/words.dict
//   diorama_fuzz --target=NAME [--keep-going=FOLDER] [libFuzzer's options] CORPUS… | INPUT…
// With --keep-going a broken promise does not end the run: the shortest input for each goes into FOLDER.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <diorama/files.hpp>
#include <filesystem>
#include <map>
#include <optional>

#include "fuzz/targets/grammar.hpp"
#include "fuzz/targets/mutator.hpp"
#include "fuzz/targets/promises.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace diorama::fuzz {
namespace {

struct Run {
  const Target* target = nullptr;
  Inputs words;
  std::optional<JsonMutator> mutator;
  std::optional<Grammar> grammar;
  std::string findings;
  std::map<std::string, std::size_t> shortest;
} run;

std::string_view textOf(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

void prepare(const std::string& folder) {
  std::filesystem::remove_all(folder + "/seeds");
  std::filesystem::create_directories(folder + "/seeds");
  int count = 0;
  for (const std::string& seed : run.target->seeds())
    required(writeFile(fmt::format("{}/seeds/{}", folder, ++count), seed), "the folder can be written");
  std::string dictionary;
  for (const std::string& word : run.words) {
    constexpr std::size_t kLongestWord = 64;
    if (word.size() > kLongestWord) continue;
    dictionary += '"';
    for (const unsigned char c : word) dictionary += fmt::format("\\x{:02x}", c);
    dictionary += "\"\n";
  }
  required(writeFile(folder + "/words.dict", dictionary), "the folder can be written");
}

void keep(const Broken& broken, std::string_view input) {
  const auto [known, isNew] = run.shortest.emplace(broken.promise, input.size());
  if (!isNew && input.size() >= known->second) return;
  known->second = input.size();
  std::string name = broken.promise;
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  required(writeFile(run.findings + "/" + name, input), "the folder can be written");
  if (isNew) fmt::print(stderr, "BROKEN: {}\n", broken.what());
}

std::size_t handBack(const std::string& text, std::uint8_t* out, std::size_t most) {
  if (text.size() > most) return 0;
  std::ranges::copy(text, out);
  return text.size();
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  std::map<std::string, std::string> options;
  for (const std::string_view argument : std::span(*arguments, *count)) {
    const std::size_t sign = std::min(argument.find('='), argument.size());
    options[std::string(argument.substr(0, sign))] = argument.substr(std::min(sign + 1, argument.size()));
  }
  for (const Target& target : targets()) {
    if (options.contains("--list")) fmt::print("{}\n", target.name);
    if (options["--target"] == target.name) run.target = &target;
  }
  if (options.contains("--list")) std::exit(0);
  if (run.target == nullptr) {
    fmt::print(stderr, "give --target=NAME; --list has the names\n");
    std::exit(2);
  }
  run.words = run.target->words();
  run.mutator.emplace(run.words);
  if (run.target->form == Form::Lines) run.grammar.emplace(run.words);
  run.findings = options["--keep-going"];
  if (!options.contains("--prepare")) return 0;
  prepare(options["--prepare"]);
  std::exit(0);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    return run.target->run(textOf(data, size)) || run.target->keepsRefused ? 0 : -1;
  } catch (const Broken& broken) {
    if (run.findings.empty()) {
      fmt::print(stderr, "BROKEN: {}\n", broken.what());
      std::abort();
    }
    keep(broken, textOf(data, size));
    return -1;
  }
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                               unsigned seed) {
  const std::string_view text = textOf(data, size);
  if (run.grammar && seed % 16 != 0) return handBack(run.grammar->mutate(text, text, seed / 16), data, most);
  if (run.target->form == Form::Json && seed % 8 != 0 && text.find('{') != std::string_view::npos &&
      !text.starts_with("PK") && !text.starts_with("glTF")) {
    if (const std::size_t made = handBack(run.mutator->mutate(text, text, seed / 8), data, most)) return made;
  }
  return LLVMFuzzerMutate(data, size, most);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* data, std::size_t size,
                                                 const std::uint8_t* other, std::size_t otherSize,
                                                 std::uint8_t* out, std::size_t most, unsigned seed) {
  const std::string_view text = textOf(data, size);
  const std::string_view donor = textOf(other, otherSize);
  if (run.grammar) return handBack(run.grammar->mutate(text, donor, seed), out, most);
  if (run.target->form == Form::Json && text.find('{') != std::string_view::npos)
    return handBack(run.mutator->mutate(text, donor, seed), out, most);
  return handBack(
      std::string(text.substr(0, seed % (size + 1))).append(donor.substr(seed / 256 % (otherSize + 1))), out,
      most);
}

}  // namespace diorama::fuzz
