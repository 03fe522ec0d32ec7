/// What a Lua script does with nodes, as far as its text shows. The script is never run.
#pragma once

#include <diorama/result.hpp>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

namespace diorama {

class LuaUsage {
 public:
  /// Stands among the members for an assignment to `parent`.
  static constexpr std::string_view kSetsParent = "parent=";

  LuaUsage(const std::string& path, std::string_view source);

  /// Where it may use a member or a field, such as "children" or "material", of the node that it runs on.
  std::optional<Location> onOwnNode(std::string_view member) const;
  /// The same for any other node.
  std::optional<Location> onOtherNode(std::string_view member) const;
  /// Whether it uses some of these fields of its own node, and does nothing else with that node.
  bool usesOnly(std::span<const std::string> fields) const;

  /// Whether the name stands anywhere in its code.
  bool hasWord(std::string_view word) const { return words_.contains(word); }
  const std::set<std::string, std::less<>>& strings() const { return strings_; }
  /// Where it calls `math.random`, unless it also chooses a seed.
  const std::optional<Location>& random() const { return random_; }
  /// Where it calls `game.pick`, if it looks at the node that was hit.
  const std::optional<Location>& pick() const { return pick_; }
  /// Where a factory declares its second parameter, which receives the `make` node.
  const std::optional<Location>& hostParameter() const { return hostParameter_; }

 private:
  friend class LuaUsageReader;
  using Members = std::map<std::string, Location, std::less<>>;

  Members ofOwnNode_;
  Members ofOtherValues_;
  /// Whether `self.node` goes into a variable or a call, after which any value may be that node.
  bool handsOutNode_ = false;
  std::set<std::string, std::less<>> words_;
  std::set<std::string, std::less<>> strings_;
  std::optional<Location> random_;
  std::optional<Location> pick_;
  std::optional<Location> hostParameter_;
};

}  // namespace diorama
