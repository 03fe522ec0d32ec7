/// Small random projects of nested prefabs, for property tests.
#pragma once

#include <fmt/core.h>

#include <random>

#include "support/naive_composer.hpp"

namespace diorama::test {

/// What a random project may hold.
struct PrefabFeatures {
  /// With 2 it has roots, variants, parameters, variant sets and swaps.
  int version = 2;
  /// `$expr`, in the forms that `simpleExpression` computes. The world needs Lua, or that as its evaluator.
  bool expressions = false;
  /// `parent` in overrides. Some may form loops, which are errors.
  bool moves = false;
  /// Arguments that are out of range, which are errors.
  bool mistakes = false;
};

/// Four files, each of which may use those after it. Each draws its keys from one small set, so that a
/// file made anew keeps some nodes, moves some and loses others, and some addresses name nothing.
///
/// The parameters are `size` (a number up to 4), `rough` (up to 1), `target` (a reference), `file` (the path
/// of a prefab) and the variant sets `kind` and `style`, whose choices are `a` and `b`. The components are
/// `Typed` and `Plain`, whose fields `x` and `y` hold any value.
class RandomPrefabs {
 public:
  static constexpr int kFiles = 4;

  explicit RandomPrefabs(unsigned seed, PrefabFeatures features = {}) : random_(seed), features_(features) {
    for (int file = kFiles - 1; file >= 0; --file) remake(file);
  }

  static std::string name(int file) { return fmt::format("file{}.scene.json", file); }
  int below(std::size_t count) { return static_cast<int>(random_() % count); }
  bool oneIn(int count) { return below(count) == 0; }
  Vec3 vector() { return Vec3{below(9) - 4, below(9) - 4, below(9) - 4} * 0.5F; }

  /// Valid values for some of the parameters, whether or not a given prefab has them.
  Value plainArguments() {
    Value args = Value::Object{};
    if (oneIn(2)) args.set("size", features_.mistakes && oneIn(5) ? 9 : below(4));
    if (oneIn(2)) args.set("rough", below(5) / 4.0);
    for (const char* set : {"kind", "style"}) {
      if (oneIn(2)) args.set(set, features_.mistakes && oneIn(5) ? "c" : oneIn(2) ? "a" : "b");
    }
    return args;
  }

  void remake(int file) {
    file_ = file;
    keys_.clear();
    for (int i = 0; i < 8; ++i) keys_.push_back(key(file, i));
    std::shuffle(keys_.begin(), keys_.end(), random_);
    Value text = Value::Object{{"diorama", features_.version}};
    declared_ = {};
    const std::vector<std::string> sets = isNew() ? declare(text) : std::vector<std::string>{};
    if (isNew() && !oneIn(3)) text.set("root", root());
    text.set("nodes", nodes(1 + below(3)));
    if (sets.empty()) {
      files[name(file)] = std::move(text);
      return;
    }
    // The choices address the nodes that the file has without them.
    for (const std::string& set : sets)
      variantsOf(text).set(set, Value::Object{{"a", Value::Object{}}, {"b", Value::Object{}}});
    files[name(file)] = text;
    added_ = 0;
    for (const std::string& set : sets) {
      Value choices = Value::Object{};
      for (const char* choice : oneIn(2) ? std::vector{"a", "b"} : std::vector{"b", "a"})
        choices.set(choice, block(text));
      if (features_.mistakes && oneIn(3)) choices.set("c", block(text));
      variantsOf(text).set(set, std::move(choices));
    }
    files[name(file)] = std::move(text);
  }

  /// The whole text of each file, by its name.
  std::map<std::string, Value> files;

 private:
  static std::string key(int file, int index) {
    return fmt::format("{}{}", static_cast<char>('a' + file), index);
  }
  static Value form(const char* tag, const std::string& text) { return Value::Object{{tag, text}}; }
  static Value& variantsOf(Value& text) {
    return text.find("variants") != nullptr ? *text.find("variants") : text.set("variants", {});
  }
  bool isNew() const { return features_.version > 1; }
  bool hasLaterFile() const { return file_ + 1 < kFiles; }
  int laterFile() { return file_ + 1 + below(kFiles - file_ - 1); }
  bool mayUse(const char* parameter) { return declared_.contains(parameter) && oneIn(2); }

  std::vector<std::string> declare(Value& text) {
    Value params;
    if (oneIn(2)) params.set("size", Value::Object{{"default", below(4)}, {"min", 0}, {"max", 4}});
    if (oneIn(2)) params.set("rough", Value::Object{{"default", below(5) / 4.0}, {"min", 0}, {"max", 1}});
    if (oneIn(3))
      params.set("target",
                 Value::Object{{"type", "ref"},
                               {"default", oneIn(2) ? Value() : form("$ref", key(file_, below(8)))}});
    // Only the last two files may be named, so that no argument makes a cycle.
    if (file_ + 2 < kFiles && oneIn(3))
      params.set("file", Value::Object{{"default", name(kFiles - 1 - below(2))}});
    for (const Value::Member& parameter : params.members()) declared_.insert(parameter.first);
    if (!params.isNull()) text.set("params", std::move(params));
    std::vector<std::string> sets;
    for (const char* set : {"kind", "style"}) {
      if (oneIn(3)) declared_.insert(sets.emplace_back(set));
    }
    return sets;
  }

  std::string addressIn(int file) {
    if (oneIn(6) || !files.contains(name(file))) return key(file, below(8));
    const NaiveWorld world(files, name(file));
    const std::string address =
        world.rows().empty() ? "__root" : world.rows()[below(world.rows().size())].address;
    return address == "__root" ? key(file, 0) : address;
  }

  Value size() {
    if (!mayUse("size")) return below(5);
    return features_.expressions && oneIn(2) ? form("$expr", "size / 2") : form("$param", "size");
  }

  Value reference() {
    if (mayUse("target")) return form("$param", "target");
    return form("$ref", isNew() && oneIn(8) ? "__root" : addressIn(file_));
  }

  Value arguments() {
    Value args = plainArguments();
    if (oneIn(3)) args.set("size", size());
    if (oneIn(3)) args.set("target", reference());
    if (oneIn(5)) args.set("file", name(kFiles - 1 - below(2)));
    for (const char* parameter : {"rough", "kind", "file"}) {
      if (mayUse(parameter)) args.set(parameter, form("$param", parameter));
    }
    if (mayUse("style") && !features_.mistakes) args.set("kind", form("$param", "style"));
    return args;
  }

  Value fields(bool inherits) {
    Value node = Value::Object{};
    if (oneIn(2))
      node.set("position", mayUse("size") ? Value(Value::Array{size(), 1, below(3)}) : Value(vector()));
    if (oneIn(3))
      oneIn(2) ? node.set("eulerAngles", vector() * 40.F) : node.set("rotation", fromEuler(vector() * 40.F));
    if (oneIn(5)) node.set("scale", Vec3{1.25F, oneIn(2) ? -1 : 0.5F, 1});
    if (oneIn(5)) node.set("visible", oneIn(2));
    if (oneIn(4)) node.set("castShadows", oneIn(2));
    if (oneIn(6)) node.set("tags", Value::Array{oneIn(2) ? "red" : "round"});
    if (oneIn(3)) {
      node.set("material",
               Value::Object{{oneIn(2) ? "roughness" : "opacity",
                              mayUse("rough") ? form("$param", "rough") : Value(below(10) / 10.0)}});
    }
    if (oneIn(2)) {
      const Value value = oneIn(2) ? size() : reference();
      const Value component = inherits && oneIn(4) ? Value() : Value::Object{{oneIn(2) ? "x" : "y", value}};
      node.set("components", Value::Object{{oneIn(2) ? "Typed" : "Plain", component}});
    }
    return node;
  }

  Value override() {
    Value node = fields(true);
    if (oneIn(5)) node.set("removed", !oneIn(3));
    if (!isNew()) return node;
    if (oneIn(3)) node.set("args", arguments());
    if (oneIn(5) && hasLaterFile()) node.set("prefab", name(kFiles - 1));
    if (features_.moves && oneIn(4)) node.set("parent", oneIn(5) ? "__root" : addressIn(file_));
    return node;
  }

  void makeInstance(Value& node, bool isRoot) {
    const int inner = laterFile();
    node.set("prefab", !isRoot && mayUse("file") ? form("$param", "file") : Value(name(inner)));
    if (isNew() && oneIn(2)) {
      Value args = arguments();
      // These would be defaults that name one another.
      if (isRoot && args["kind"].isObject()) args.erase("kind");
      node.set("args", std::move(args));
    }
    Value overrides = Value::Object{};
    for (int i = below(4); i > 0; --i) {
      const std::string address = addressIn(inner);
      if (overrides.find(address) != nullptr) continue;
      Value& changed = overrides.set(address, override());
      if (oneIn(4)) changed.set("children", nodes(1 + below(2)));
    }
    node.set("overrides", overrides);
  }

  Value root() {
    Value node = fields(false);
    if (hasLaterFile() && oneIn(2)) {
      makeInstance(node, true);
    } else if (oneIn(2)) {
      node.set("mesh", Value::Object{{"kind", "box"}});
    }
    return node;
  }

  Value block(const Value& text) {
    Value overrides = Value::Object{};
    for (int i = below(3); i > 0; --i) {
      const std::string address = oneIn(5) ? "__root" : addressIn(file_);
      Value& changed = overrides.set(address, address == "__root" ? fields(true) : override());
      if (address == "__root" && text["root"].find("prefab") != nullptr && oneIn(4))
        changed.set("prefab", name(laterFile()));
      if (!oneIn(4)) continue;
      keys_ = {fmt::format("{}x{}", static_cast<char>('a' + file_), added_++)};
      changed.set("children", nodes(1));
    }
    return overrides;
  }

  Value nodes(int count) {
    Value list = Value::Object{};
    for (; count > 0 && !keys_.empty(); --count) {
      const std::string own = keys_.back();
      keys_.pop_back();
      // A key always names an instance or never does, so an old address never gains a needless key.
      const bool isInstance = hasLaterFile() && (own.back() - '0') % 3 != 1;
      Value node = fields(isInstance && isNew());
      if (oneIn(3)) node.set("children", nodes(below(3)));
      if (isInstance) {
        makeInstance(node, false);
      } else if (oneIn(2)) {
        node.set("mesh", Value::Object{{"kind", "box"}});
      }
      list.set(own, node);
    }
    return list;
  }

  std::mt19937 random_;
  PrefabFeatures features_;
  int file_ = 0;
  std::vector<std::string> keys_;
  /// The parameters that the file being made declares itself, and how many nodes its choices add.
  std::set<std::string> declared_;
  int added_ = 0;
};

}  // namespace diorama::test
