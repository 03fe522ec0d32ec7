/// @file
/// Taking turns with other programs that write a project.
#pragma once

#include <chrono>
#include <diorama/result.hpp>
#include <memory>
#include <string>
#include <vector>

namespace diorama {

/// While it lives, no other thread or process saves or refactors in the projects of some files.
///
/// Every save and refactoring takes this lock by itself, to check that the files are as it read them and
/// then write them. Take it before reading too, and the save cannot be refused because another writer came
/// in between:
/// ```
/// const auto lock = WriteLock::acquire({"town.scene.json"});
/// if (!lock) return fail(lock.error());
/// return workspace.open("town.scene.json").and_then([](Scene scene) {
///   return scene.edit(Edit::remove("fox")).and_then([&](const Edited&) { return scene.save(); });
/// });
/// ```
/// A thread may take a lock that it holds already. The lock is no file, and ends with its process. Only
/// Diorama's writers on the same machine heed it.
class WriteLock {
 public:
  /// Takes the lock, or fails with `locked` if that takes longer than `patience`. The files need not exist.
  static Result<WriteLock> acquire(const std::vector<std::string>& files,
                                   std::chrono::milliseconds patience = std::chrono::seconds(30));

 private:
  WriteLock() = default;

  std::vector<std::shared_ptr<void>> folders_;
};

/// Rolls back a save or a refactoring that a crash has interrupted in a file's project. Workspace::open does
/// this by itself; call it before the files are read in another way, such as by Streaming::preload.
Result<> rollBackInterruptedWrites(const std::string& path);

}  // namespace diorama
