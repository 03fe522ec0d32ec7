/// Searches a script's text for reads whose result is changed and then discarded, as in
/// `node.position[2] = 5`.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

namespace diorama::lua {

/// For each member's name, the lines on which it is read.
using SuspectReads = std::map<std::string, std::set<int>, std::less<>>;

/// A member is suspect when an assignment, `rawset` or a function of `table` writes into it: directly, or
/// through a local or a loop variable that nothing reads afterwards. The text must be valid Lua.
SuspectReads suspectReads(std::string_view script);

}  // namespace diorama::lua
