/// What several targets check.
#pragma once

#include <diorama/world.hpp>
#include <string>
#include <string_view>
#include <type_traits>

#include "fuzz/targets/targets.hpp"

namespace diorama::fuzz {

void require(bool kept, std::string_view promise, const std::string& detail = {});
/// Shows the first line that differs.
void requireSame(std::string_view actual, std::string_view expected, std::string_view promise);

template <class T>
T required(Result<T> result, std::string_view promise) {
  if (!result) throw Broken(promise, result.error().text());
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

/// Each has a code and a message that can be printed on one line.
void checkDiagnostics(const Diagnostics& diagnostics);
/// The same for a failure, which must hold an error. Returns false, as a target does for refused input.
bool refused(const Error& error);

/// A few lines can make millions of nodes, which would take too long to compare.
bool isSmall(const World& world);
/// Gives the world a component type with fields of several kinds, "Turret".
void registerTypes(World& world);
/// Loads the cells, and those in them, so that worlds compare alike whichever an edit or a script has loaded.
void loadCells(World& world);
/// Every node is found by its address, is its parent's child, and is counted.
void checkNodes(World& world);
/// A line for each node: its address, parent, source, matrix and the values in force that name no file.
std::string outlineOf(World& world);
/// The same, with each node's definition as written.
std::string definitionsOf(World& world);
/// A line for each diagnostic.
std::string problemsOf(const World& world);

}  // namespace diorama::fuzz
