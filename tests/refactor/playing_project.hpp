/// Seeded projects of nested prefabs in which things move: aspects, scripts, generators and an animated
/// model.
#pragma once

#include <fmt/core.h>

#include <map>
#include <random>
#include <set>

#include "compose/overrides/override_rule.hpp"
#include "document/format/field_path.hpp"
#include "edit/edit_fixture.hpp"
#include "support/rig.hpp"

namespace diorama::test {

class PlayingProject {
 public:
  /// Each file uses only those after it.
  static constexpr std::array<const char*, 4> kScenes{"main.scene.json", "parts/house.scene.json",
                                                      "parts/small/door.scene.json", "knob.scene.json"};

  /// Without `reusesPrefabs`, each file has one instance, "z" in the file before it.
  PlayingProject(unsigned seed, bool reusesPrefabs, int version = 1)
      : random_(seed), reusesPrefabs_(reusesPrefabs) {
    writeRig(*memory_);
    for (const char* path : {"rig.gltf", "rig.bin"}) files[path] = must(memory_->read(path));
    for (const auto& [path, text] : kAssets) files[path] = text;
    for (const auto& [type, text] : kComponents) files[std::string("lua/") + type + ".lua"] = text;
    for (file_ = kScenes.size(); file_-- > 0;) {
      Value text = scene();
      if (version > 1) text.set("diorama", version);
      files[kScenes[file_]] = text.pretty() + "\n";
      memory_->write(kScenes[file_], files[kScenes[file_]]);
    }
  }

  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool oneIn(std::size_t count) { return below(count) == 0; }
  template <class List>
  auto anyOf(const List& list) {
    return list[below(list.size())];
  }

  /// By path from the project's root.
  std::map<std::string, std::string> files;

 private:
  using Text = std::pair<const char*, const char*>;

  static constexpr std::array<Text, 7> kAssets{{
      {"diorama.project.json", "{}\n"},
      {"paint.json", R"({"color": "#123", "roughness": 0.25})"},
      {"parts/paint.json", R"({"color": "#abc", "metalness": 1})"},
      {"note.txt", "at the root"},
      {"parts/note.txt", "among the parts"},
      {"lua/tower.lua", R"(return function(args)
         return { { name = "floor", mesh = { kind = "box" }, position = { 0, args.height or 1, args.deep and args.deep.a or 0 } } }
       end)"},
      {"lua/scatter.lua",
       R"(return function() return { { name = "stone", position = { math.random(99), 0, 0 } } } end)"},
  }};

  static constexpr std::array<Text, 9> kComponents{{
      {"Bob", R"(return { fields = { height = 1, rate = 2 }, update = function(self, dt)
         local p = self.node.position
         self.node.position = { p[1] + self.rate * dt, p[2] + self.height * dt, p[3] }
       end })"},
      {"Sink", R"(return { fields = { height = 1, rate = 2 }, update = function(self)
         self.node.position = { 0, -self.height, 0 }
       end })"},
      {"Glow", R"(return { fields = { height = 1, rate = 2 }, update = function(self)
         self.node:set("material.roughness", self.height / 8)
       end })"},
      {"Row", R"(return { fields = { height = 1, to = { type = "ref" } }, rebuild = function(self)
         return { { name = "post", mesh = { kind = "box" }, position = { self.to and 1 or 0, self.height, 0 } } }
       end })"},
      {"Swell", R"(return { update = function(self)
         local node = self.node
         node.scale = 3
         node.material = { opacity = 0.5 }
       end })"},
      {"Count",
       R"(return { fields = { height = 0 }, update = function(self) self.height = #self.node.children end })"},
      {"Cling", R"(return { fields = { height = 0 }, update = function(self)
         if self.node.parent then self.height = self.node.parent.position[2] end
       end })"},
      {"Paint", R"(return { fields = { to = { type = "ref" } }, update = function(self)
         if self.to then self.to:set("material.emissive", "#f0f") end
       end })"},
      {"Jitter",
       R"(return { fields = { height = 0 }, attach = function(self) self.height = math.random(99) end })"},
  }};

  std::string fromRoot(const std::string& path) const {
    return std::array{"", "../", "../../", ""}[file_] + path;
  }
  /// Few keys, so that files, parts and former keys clash often.
  std::string key() { return std::string(1, static_cast<char>('a' + below(12))) + (oneIn(6) ? "2" : ""); }
  Vec3 vector() { return Vec3(below(9), below(9), below(9)) * 0.5F; }
  Value reference() { return Value::Object{{"$ref", oneIn(8) ? danglingAddress() : anyOf(addresses_)}}; }
  std::string danglingAddress() { return oneIn(2) ? key() : anyOf(addresses_) + "/" + key(); }

  Value scale() {
    return anyOf(std::array<Value, 8>{2, -1, Vec3(-1, 1, 1), Vec3(1, -1, 1), Vec3(-1, -1, 1), Vec3(1, 1, -1),
                                      oneIn(2) ? Vec3(1, 0, 1) : Vec3(0), Vec3(1, 2, 1)});
  }

  /// A number or an object, so that overrides both replace and merge it.
  Value data() {
    if (oneIn(3)) return below(5);
    return Value::Object{{oneIn(2) ? "a" : "b", below(5)}};
  }

  Value::Member component() {
    const auto oneOf = [&](const Value::Member& a, const Value::Member& b) {
      return Value::Object{oneIn(2) ? a : b};
    };
    switch (below(16)) {
      case 0:
      case 1:
      case 2:
        return {"Spin", oneOf({"speed", 10 * below(9)}, {"axis", Vec3(1, 0, below(2))})};
      case 3:
      case 4:
        return {oneIn(2) ? "Bob" : "Glow", oneOf({"height", below(5)}, {"rate", below(5)})};
      case 5:
        return {"Row", oneOf({"height", below(5)}, {"to", reference()})};
      case 6:
        return {"FollowPath",
                Value::Object{{"path", oneIn(2) ? reference() : Value::Object{{"$ref", anyOf(parents_)}}}}};
      case 7:
        return {"Animator", oneOf({"clip", "Slide"}, {"speed", 2})};
      case 8:
      case 9:
        return {"Turret",
                oneOf({oneIn(4) ? "reach" : "range", below(5)}, {"allies", Value::Array{reference()}})};
      case 10:
        if (oneIn(5)) return {"Paint", Value::Object{{"to", reference()}}};
        return {anyOf(std::array{"Swell", "Count", "Cling", "Jitter"}), Value::Object{}};
      case 11:
        return {"Note",
                Value::Object{
                    {"file", Value::Object{{"$asset", fromRoot(oneIn(2) ? "note.txt" : "parts/note.txt")}}}}};
      default:
        return {"Note", oneOf({"deep", data()}, {"link", reference()})};
    }
  }

  /// One field for a node or an override.
  Value::Member field(bool isOverride) {
    switch (below(isOverride ? 16 : 12)) {
      case 0:
        return oneIn(2) ? Value::Member{"eulerAngles", vector() * 20.F}
                        : Value::Member{"rotation", Quat(0.6F, 0, 0.8F, 0)};
      case 1:
        return {"scale", scale()};
      case 2:
        return {anyOf(std::array{"visible", "castShadows", "active", "locked"}), oneIn(2)};
      case 3:
        if (oneIn(2)) return {"material", Value::Object{{"color", oneIn(2) ? "#f00" : "#00f"}}};
        return {"material", Value::Object{{"base", fromRoot(oneIn(2) ? "paint.json" : "parts/paint.json")}}};
      case 4:
        return {"tags", Value::Array{key()}};
      case 12:
        return {"removed", oneIn(2)};
      case 13:
        return anyOf(std::array<Value::Member, 4>{
            {{"mesh", json(R"({"kind": "plane"})")},
             {"mesh", json(R"({"kind": "box", "size": [3, 2, 1]})")},
             {"light", json(R"({"intensity": 4})")},
             {"make", Value::Object{{"args", Value::Object{{"deep", data()}}}}}}});
      case 14:
      case 15:
        return {
            "components",
            Value::Object{{anyOf(std::array{"Spin", "Spin", "Note", "Note", "Turret", "Glow"}), Value()}}};
      default:
        return {"components", Value::Object{component()}};
    }
  }

  Value source() {
    const std::size_t kind = below(16);
    if (kind < 6 && reusesPrefabs_ && file_ + 1 < kScenes.size())
      return Value::Object{
          {"prefab", fromRoot(kScenes[file_ + (oneIn(4) ? 1 + below(kScenes.size() - file_ - 1) : 1)])}};
    if (kind == 6 || kind == 7) return Value::Object{{"model", fromRoot("rig.gltf")}};
    if (kind == 8) return json(oneIn(2) ? R"({"light": {"kind": "spot"}})" : R"({"camera": {"fov": 30}})");
    if (kind == 9) {
      return Value::Object{
          {"make", Value::Object{{"fn", fromRoot(oneIn(6) ? "lua/scatter.lua" : "lua/tower.lua")},
                                 {"args", Value::Object{{"deep", data()}}}}}};
    }
    return kind < 13 ? json(R"({"mesh": {"kind": "box", "size": [1, 2, 3]}})") : Value::Object{};
  }

  /// Adds a node with a free key to `holder`'s member `list`.
  void addNode(Value& holder, const char* list, int depth) {
    const std::string name = key();
    if (!keys_.insert(name).second) return;
    Value node = source();
    node.set("position", vector());
    if (oneIn(8)) node.set("was", Value::Array{key()});
    for (std::size_t count = depth < 2 && oneIn(2) ? 1 + below(2) : 0; count > 0; --count)
      addNode(node, "children", depth + 1);
    if (node.find("children") != nullptr) parents_.push_back(name);
    mergeOverride(holder, Value::Object{{list, Value::Object{{name, node}}}});
  }

  /// An override speaks of one source at most.
  static void addField(Value& over, const Value::Member& field) {
    if (isSourceField(field.first)) {
      std::erase_if(over.editMembers(),
                    [](const Value::Member& other) { return isSourceField(other.first); });
    }
    mergeOverride(over, Value::Object{field});
  }

  /// Gives each node its fields and overrides. Its parts are among `addresses_`.
  void dress(Value& nodes) {
    for (auto& [name, node] : nodes.editMembers()) {
      for (std::size_t count = below(3); count > 0; --count) mergeOverride(node, Value::Object{field(false)});
      if (Value* children = node.find("children")) dress(*children);
      std::vector<std::string> parts;
      for (const std::string& address : addresses_) {
        if (address.starts_with(name + "/")) parts.push_back(address.substr(name.size() + 1));
      }
      for (std::size_t count = parts.empty() ? 0 : below(5); count > 0; --count) {
        std::string part = anyOf(parts);
        if (name == "z" && !inner_.empty() && !oneIn(3)) part = anyOf(inner_);
        overridden_.push_back(fmt::format("{}/{}", name, part));
        // A helping key gives one part a second override; where it leads nowhere, the override dangles.
        if (oneIn(12))
          part = oneIn(4) ? fmt::format("{}/{}", part, key()) : fmt::format("{}/{}", parts.front(), part);
        mergeOverride(node, nestedIn(FieldPath{"overrides", part}, Value::Object{}));
        Value& over = *node.find("overrides")->find(part);
        for (std::size_t fields = 1 + below(2); fields > 0; --fields) addField(over, field(true));
        if (oneIn(8)) addNode(over, "children", 1);
      }
    }
  }

  Value scene() {
    keys_.clear();
    parents_ = {key()};
    Value made = Value::Object{};
    // The innermost file declares every type. Others may give one another script.
    for (const auto& [type, text] : kComponents) {
      const bool declares = file_ + 1 == kScenes.size() || oneIn(3);
      const std::string script = std::string_view(type) == "Bob" && oneIn(3) ? "Sink" : type;
      if (declares)
        mergeOverride(made,
                      Value::Object{{"scripts", Value::Object{{type, fromRoot("lua/" + script + ".lua")}}}});
    }
    if (file_ + 1 < kScenes.size()) {
      keys_.insert("z");
      made.set("nodes", Value::Object{{"z", Value::Object{{"prefab", fromRoot(kScenes[file_ + 1])}}}});
    }
    while (made["nodes"].size() < 2) addNode(made, "nodes", 0);

    World world({.files = memory_});
    must(world.load(kScenes[file_], made.text()));
    addresses_.clear();
    world.forEach([&](NodeId node) { addresses_.push_back(world.address(node)); });
    inner_ = std::exchange(overridden_, {});
    dress(*made.find("nodes"));
    return made;
  }

  std::mt19937 random_;
  bool reusesPrefabs_;
  std::shared_ptr<MemoryFiles> memory_ = std::make_shared<MemoryFiles>();
  /// The index in kScenes of the file that is being made, and what is known of that file.
  std::size_t file_ = 0;
  std::set<std::string> keys_;
  std::vector<std::string> addresses_;
  std::vector<std::string> parents_;
  /// The parts that this file overrides, and those that the next one does. The node "z" is an instance of
  /// that one and favours them, so that the layers of a part meet and removed parts come back.
  std::vector<std::string> overridden_;
  std::vector<std::string> inner_;
};

}  // namespace diorama::test
