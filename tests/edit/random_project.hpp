/// Seeded projects of nested prefabs, and seeded edits to them.
#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "edit/edit_fixture.hpp"
#include "support/random_prefabs.hpp"

namespace diorama::test {

class RandomProject {
 public:
  /// Each file uses only the model and the files after it; the first is the scene.
  static constexpr std::array<const char*, 4> kFiles{"main.scene.json", "parts/house.scene.json",
                                                     "parts/door.scene.json", "knob.scene.json"};

  /// With version 2 the files are those of RandomPrefabs, and the edits reach what that version adds.
  explicit RandomProject(unsigned seed, int version = 1) : random_(seed), isNew_(version > 1) {}

  std::string name(std::size_t file) const {
    return isNew_ ? RandomPrefabs::name(static_cast<int>(file)) : kFiles[file];
  }
  bool isNew() const { return isNew_; }

  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool oneIn(std::size_t count) { return below(count) == 0; }
  template <class List>
  auto anyOf(const List& list) {
    return list[below(list.size())];
  }

  /// By path from the project's root. Files are grown by edits, so that their addresses lead somewhere.
  std::map<std::string, std::string> files() {
    std::map<std::string, std::string> made{{"fox.gltf", triangleModel(2)}};
    if (isNew_) {
      for (const auto& [path, text] : RandomPrefabs(random_(), {.moves = oneIn(2)}).files)
        made[path] = text.pretty();
      return made;
    }
    for (std::size_t file = kFiles.size(); file-- > 0;) {
      auto source = std::make_shared<MemoryFiles>();
      for (const auto& [path, text] : made) source->write(path, text);
      World world({.files = source});
      Workspace workspace(world);
      const Scene scene = must(workspace.create(kFiles[file], skeleton()));
      for (int i = 0; i < 14; ++i)
        (void)scene.edit(i < 4 ? addition(addressesOf(world), file) : edit(addressesOf(world), file, false));
      made[kFiles[file]] = scene.text();
    }
    return made;
  }

  static std::vector<std::string> addressesOf(const World& world) {
    std::vector<std::string> addresses;
    world.forEach([&](NodeId node) { addresses.push_back(world.address(node)); });
    return addresses;
  }

  /// For the file with this index, whose nodes have these addresses. Some cannot be made.
  Edit edit(const std::vector<std::string>& addresses, std::size_t file, bool any = true) {
    if (addresses.empty()) return addition(addresses, file);
    std::string address = anyOf(addresses);
    const std::string own = address.substr(0, address.find('/'));
    if (addresses.size() > 60 && oneIn(3)) return Edit::remove(own);
    if (address != own && oneIn(6)) address.insert(0, anyOf(addresses).substr(0, 1) + "/");
    if (isNew_ && oneIn(3)) return newEdit(address, addresses, file);
    switch (below(any ? 16 : 9)) {
      case 0:
        return addition(addresses, file);
      case 1:
        return Edit::move(own, parent(addresses), index(), oneIn(3));
      case 2:
        return Edit::remove(any || address != own ? address : "");
      case 9:
        return Edit::duplicate(oneIn(2) ? address : own, oneIn(3) ? key() : "");
      case 10:
        return Edit::rename(own, key());
      case 11:
        return Edit::replace(own, node(addresses, file, 0));
      case 12:
        return Edit::unset(own + "/" + key(), "removed");
      case 13:
      case 14:
        return Edit::unset(address, oneIn(8) ? "overrides" : field(addresses).first);
      case 15:
        return oneIn(2) ? Edit::set("/", "env.exposure", below(3) + 1)
                        : Edit::set(own + "/" + key(), "removed", false);
      default:
        auto [name, value] = field(addresses);
        return Edit::set(address, name, value);
    }
  }

 private:
  Edit newEdit(const std::string& address, const std::vector<std::string>& addresses, std::size_t file) {
    const std::string set = oneIn(2) ? "kind" : "style";
    const std::string choice = oneIn(2) ? "a" : "b";
    const auto param = [](const char* parameter) { return Value(Value::Object{{"$param", parameter}}); };
    switch (below(12)) {
      case 0:
        return Edit::set(address, "args.size", oneIn(2) ? Value(below(6)) : param("size"));
      case 1:
        return Edit::set(address, "args." + set, choice);
      case 2:
        return Edit::set(address, "args.target", reference(addresses));
      case 3:
        return Edit::unset(address, anyOf(std::array{"args", "args.size", "args.kind", "parent", "prefab"}));
      case 4:
        return Edit::set(address, "prefab", name(std::min(file + 1 + below(3), kFiles.size() - 1)));
      case 5:
        return Edit::move(address, parent(addresses), index(), oneIn(3));
      case 6:
        return Edit::set(address, "material.roughness", param("rough"));
      case 7:
        return Edit::set("/", oneIn(2) ? "params.size" : "params.rough", below(2));
      case 8:
        return Edit::unset("/",
                           anyOf(std::array{"params.size", "params.rough", "variants.kind.a", "variants"}));
      case 9:
        return Edit::set("/", "variants." + set + "." + choice,
                         Value::Object{{address, Value::Object{{"position", vector()}}}});
      case 10:
        return Edit::set(address, "position", Value::Array{param("size"), 0, 1});
      default:
        auto [key, value] = field(addresses);
        return Edit::set("__root", key, value);
    }
  }

  std::string skeleton() {
    const std::array<std::string, 4> skeletons{
        "{\n  \"nodes\": {}\n}\n",
        "\xEF\xBB\xBF{\r\n\t\"nodes\": {\r\n\t\t// first\r\n\t\t\"a\": { \"position\": [1.50, 0, 0], }, /* "
        "after */\r\n\t},\r\n}",
        R"({"nodes":{"b":{"children":{"c":{}}}}})",
        "// heading\n{\n    \"nodes\": {\n        \"d\": {\n            \"scale\": 2 // twice\n        }\n   "
        " }\n}\n"};
    return anyOf(skeletons);
  }
  /// Few keys, so that files, parts and former keys clash often.
  std::string key() { return oneIn(20) ? "q\"\\*/" : std::string(1, static_cast<char>('a' + below(12))); }
  std::string parent(const std::vector<std::string>& addresses) {
    return addresses.empty() || oneIn(3) ? "" : anyOf(addresses);
  }
  std::optional<std::size_t> index() { return oneIn(2) ? std::optional(below(4)) : std::nullopt; }
  Vec3 vector() { return Vec3(below(9), below(9), below(9)) * 0.5F; }
  Value reference(const std::vector<std::string>& addresses) {
    return Value::Object{{"$ref", addresses.empty() || oneIn(8) ? key() : anyOf(addresses)}};
  }

  std::pair<std::string, Value> field(const std::vector<std::string>& addresses) {
    switch (below(15)) {
      case 0:
        return {"eulerAngles", vector() * 20.F};
      case 1:
        return {"rotation", Quat(0.6F, 0, 0.8F, 0)};
      case 2:
        return {"scale", oneIn(2) ? Value(2) : Value(Vec3(-1, 1, 1))};
      case 3:
        return {oneIn(2) ? "visible" : "castShadows", oneIn(2)};
      case 4:
        return {"material.color", oneIn(2) ? "#f00" : "#0000ff"};
      case 5:
        return {"mesh.size", below(3) + 1};
      case 6:
        return {"components.Turret.target", reference(addresses)};
      case 7:
        return {"components.Turret.allies", Value::Array{reference(addresses), reference(addresses)}};
      case 8:
        return {"components.Turret.range", below(5)};
      case 9:
        return {oneIn(2) ? "components.Turret" : "components.Note", oneIn(2) ? Value() : Value::Object{}};
      case 10:
        return {"components.Note.deep.link", reference(addresses)};
      case 11:
        return {"position.1", below(5)};
      default:
        return {"position", vector()};
    }
  }

  Value node(const std::vector<std::string>& addresses, std::size_t file, int depth) {
    Value made = Value::Object{};
    const std::string up = !isNew_ && (file == 1 || file == 2) ? "../" : "";
    const std::size_t kind = below(7);
    if (kind < 3 && file + 1 < kFiles.size())
      made.set("prefab", up + name(file + 1 + below(kFiles.size() - file - 1)));
    if (kind == 3) made.set("model", up + "fox.gltf");
    if (kind == 4 || kind == 5) made.set("mesh", Value::Object{{"kind", "box"}});
    if (oneIn(2)) made.set("position", vector());
    if (oneIn(4))
      made.set("components", Value::Object{{"Turret", Value::Object{{"barrel", reference(addresses)}}}});
    if (depth == 0 && oneIn(4)) made.set("children", Value::Object{{key(), node(addresses, file, 1)}});
    return made;
  }

  Edit addition(const std::vector<std::string>& addresses, std::size_t file) {
    Edit edit = Edit::add(oneIn(6) ? "" : key(), node(addresses, file, 0), parent(addresses), index());
    if (oneIn(4)) edit.text = "// why\n" + edit.value.pretty();
    return edit;
  }

  std::mt19937 random_;
  bool isNew_;
};

/// From the environment, for a long run.
inline std::size_t countFrom(const char* variable, std::size_t usual) {
  const char* text = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): no test sets it.
  return text != nullptr ? std::stoul(text) : usual;
}

}  // namespace diorama::test
