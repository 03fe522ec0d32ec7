/// Finds the later work that would lose its meaning if a refactoring were undone or redone.
#pragma once

#include <chrono>
#include <diorama/scene.hpp>
#include <span>

#include "edit/save/file_transaction.hpp"

namespace diorama {

/// Fails with `later-work` if the operations would break a path or an address in a scene that has changed
/// since `since`, such as a new override on a key that a rename gave out. It changes nothing.
Result<> checkLaterUses(Workspace& workspace, const std::string& root,
                        std::span<const FileOperation> operations,
                        std::chrono::system_clock::time_point since);

}  // namespace diorama
