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
  /// The member name that stands for an assignment to `parent`.
  static constexpr std::string_view kSetsParent = "parent=";

  LuaUsage(const std::string& path, std::string_view source);

  /// Where the script may use a member of its own node, such as "children" or "material".
  std::optional<Location> onOwnNode(std::string_view member) const;
  /// Where the script may use a member of any node other than its own.
  std::optional<Location> onOtherNode(std::string_view member) const;
  /// Whether the script uses at least one of these fields of its own node, and nothing else of that node.
  bool usesOnly(std::span<const std::string> fields) const;

  /// Whether the word appears anywhere in the script's code.
  bool hasWord(std::string_view word) const { return words_.contains(word); }
  const std::set<std::string, std::less<>>& strings() const { return strings_; }
  /// Where the script calls `math.random`, unless it also sets a seed.
  const std::optional<Location>& random() const { return random_; }
  /// Where the script calls `game.pick`, if it uses the node that was hit.
  const std::optional<Location>& pick() const { return pick_; }
  /// Where a factory declares its second parameter, which receives the `make` node.
  const std::optional<Location>& hostParameter() const { return hostParameter_; }

 private:
  friend class LuaUsageReader;
  using Members = std::map<std::string, Location, std::less<>>;

  Members ofOwnNode_;
  Members ofOtherValues_;
  /// Whether `self.node` is stored in a variable or passed to a call, after which any value may be that node.
  bool handsOutNode_ = false;
  std::set<std::string, std::less<>> words_;
  std::set<std::string, std::less<>> strings_;
  std::optional<Location> random_;
  std::optional<Location> pick_;
  std::optional<Location> hostParameter_;
};

}  // namespace diorama
