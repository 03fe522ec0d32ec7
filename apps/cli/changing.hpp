/// What the commands that edit and refactor share.
#pragma once

#include <diorama/refactor.hpp>
#include <functional>
#include <string>
#include <vector>

#include "command.hpp"
#include "open.hpp"

namespace diorama::cli {

inline constexpr Parameter kAddressArgument{"ADDRESS", "A node, or a part of an instance"};
inline constexpr Parameter kParentOption{"--parent ADDRESS",
                                         "The parent, which may be a part (default: none)"};
inline constexpr Parameter kIndexOption{"--index N", "The place among its siblings, from 0 (default: last)"};
inline constexpr Parameter kDryRunOption{"--dry-run", "Print the changes as a diff, and write nothing"};
inline constexpr Parameter kSkipUnreadableOption{
    "--skip-unreadable", "Go on without the project's files that cannot be read, with a warning for each"};

std::optional<std::size_t> chosenIndex(const Arguments& arguments);

/// Opens SCENE, runs `change`, saves, and then reports what is wrong with the scene as it now stands.
Result<OpenScene> changeScene(const Arguments& arguments,
                              const std::function<Result<>(const Scene&)>& change);
/// The same for one edit.
Result<Edited> editScene(const Arguments& arguments, const Edit& edit);

/// For --keep-world: warns if `kept` is not the world matrix that the node had.
void warnOfLostShear(const World& world, NodeId node, const Affine& had, const Affine& kept);

/// The paths, with each folder replaced by the scenes in it. It reports a folder that has none.
std::vector<std::string> scenesAt(const std::vector<std::string>& paths);

/// Prints the diff of a dry run, or else tells which files changed.
void showRefactored(const Refactored& refactored, const RefactorOptions& options);
/// These two run a refactoring as --dry-run asks, and tell what it did.
Result<> refactorScene(const Arguments& arguments,
                       const std::function<Result<Refactored>(Scene, const RefactorOptions&)>& refactor);
Result<> refactorProject(
    const Arguments& arguments,
    const std::function<Result<Refactored>(Workspace&, const RefactorOptions&)>& refactor);

}  // namespace diorama::cli
