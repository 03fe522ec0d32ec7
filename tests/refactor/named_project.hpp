/// A project of version 2 scenes, which each step opens anew, as a command does.
#pragma once

#include <algorithm>
#include <diorama/game.hpp>
#include <diorama/refactor.hpp>
#include <diorama/script.hpp>
#include <filesystem>
#include <map>

#include "edit/edit_fixture.hpp"

namespace diorama::test {

class NamedProject : public testing::Test {
 protected:
  using Codes = std::vector<std::string>;

  NamedProject() { folder.write("diorama.project.json", "{}\n"); }

  /// Single quotes stand for double ones, and backquotes for single ones.
  static std::string requoted(std::string text) {
    text = withDoubleQuotes(std::move(text));
    std::ranges::replace(text, '`', '\'');
    return text;
  }
  static Value parsed(const std::string& text) { return json(requoted(text)); }
  static std::string linkTo(const std::string& address) {
    return "{'components': {'Turret': {'target': {'$ref': '" + address + "'}}}}";
  }
  static Codes codesOf(const Diagnostics& diagnostics) {
    Codes codes;
    for (const Diagnostic& diagnostic : diagnostics) codes.push_back(diagnostic.code);
    return codes;
  }

  std::string path(const std::string& name) const { return folder.path(name + ".scene.json"); }
  void write(const std::string& name, const std::string& members, int version = 2) const {
    folder.write(name + ".scene.json",
                 "{\"diorama\": " + std::to_string(version) + ",\n" + requoted(members) + "\n}\n");
  }
  /// The file's top level, without its version.
  Value file(const std::string& name) const {
    Value top = json(readText(path(name)));
    top.erase("diorama");
    return top;
  }
  void expectFile(const std::string& name, const std::string& members) const {
    EXPECT_EQ(file(name).text(), parsed("{" + members + "}").text()) << name;
  }
  std::map<std::string, std::string> allFiles() const {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.root())) {
      if (entry.is_regular_file()) files[entry.path()] = readText(entry.path());
    }
    return files;
  }

  template <class Work>
  auto inGame(Work work) const {
    Game game({.mode = Mode::Edit});
    enableLua(game);
    registerTurret(game.world());
    return work(game);
  }
  template <class Work>
  auto inScene(const std::string& name, Work work, const Value& args = {}) const {
    return inGame([&](Game& game) { return work(must(game.openWith(path(name), args))); });
  }
  /// With repairAddresses or pruneFormerKeys, on the whole project.
  Refactored tidy(decltype(repairAddresses) refactoring) const {
    return inGame(
        [&](Game& game) { return must(refactoring(game.workspace(), findScenes(folder.root()).paths, {})); });
  }
  /// The first error of a refactoring that must change no file.
  template <class Work>
  Diagnostic refusal(const std::string& name, Work work) const {
    const auto before = allFiles();
    const Result<Refactored> result = inScene(name, work);
    EXPECT_EQ(allFiles(), before);
    return result ? Diagnostic{.code = "ok"} : result.error().first();
  }

  Value valueIn(const std::string& name, const std::string& address, const std::string& field,
                const std::string& args = "{}") const {
    const auto read = [&](Scene scene) {
      const World& world = scene.world();
      return world.addressed(world.get(must(world.require(address)), field));
    };
    return inScene(name, read, parsed(args));
  }
  Codes problemsIn(const std::string& name) const {
    return inScene(name, [](Scene scene) { return codesOf(scene.world().diagnostics()); });
  }

  TempFolder folder;
};

}  // namespace diorama::test
