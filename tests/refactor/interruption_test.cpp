/// A refactoring or a save that is killed at any step leaves nothing behind once the project is opened again.
#include <sys/wait.h>
#include <sys/xattr.h>

#include <diorama/game.hpp>
#include <diorama/refactor.hpp>
#include <filesystem>

#include "core/platform/disk.hpp"
#include "edit/edit_fixture.hpp"
#include "edit/save/file_transaction.hpp"

namespace diorama::test {
namespace {

class Interruption : public StreetTest {
 protected:
  std::map<std::string, std::string> allFiles() const {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.root()))
      files[entry.path()] = entry.is_directory() ? "" : readText(entry.path());
    return files;
  }

  /// Runs `work` in a process that dies before the step of a write with this number. False if it finished.
  static bool killedAt(int number, const std::function<void()>& work) {
    const pid_t child = fork();
    if (child == 0) {
      const WriteFaults faults([&](WriteStep /*step*/) {
        if (number-- == 0) _exit(7);
        return 0;
      });
      work();
      _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return WEXITSTATUS(status) == 7;
  }

  /// How many steps `work` has.
  int expectNothingLeftAfterEachKill(const std::function<void()>& work) {
    const auto before = allFiles();
    int step = 0;
    for (; killedAt(step, work); ++step) {
      // The command line opens its scenes so.
      must(Game({.mode = Mode::Edit}).openWith(scene.path(), {}));
      EXPECT_EQ(allFiles(), before) << "killed at step " << step;
    }
    return step;
  }

  void moveLampTo(const std::string& target) {
    (void)moveFile(workspace, folder.path("lamp.scene.json"), folder.path(target));
  }
};

TEST_F(Interruption, AKilledMoveIntoAHiddenFolderIsTakenBackWithoutLitter) {
  EXPECT_GE(expectNothingLeftAfterEachKill([&] { moveLampTo(".attic/"); }), 15);
  EXPECT_EQ(folder.read(".attic/lamp.scene.json"), kLampText);
}

TEST_F(Interruption, AKilledUpgradeOfSeveralFilesIsTakenBack) {
  const std::vector paths{folder.path("lamp.scene.json"), scene.path()};
  EXPECT_GE(expectNothingLeftAfterEachKill([&] { (void)upgradeScenes(paths); }), 12);
  for (const std::string& path : paths) EXPECT_EQ(json(readText(path))["diorama"], Value(2));
}

TEST_F(Interruption, AKilledSaveLeavesNoLitter) {
  apply(Edit::remove("lamp1"));
  EXPECT_GE(expectNothingLeftAfterEachKill([&] { (void)scene.save(); }), 6);
}

TEST_F(Interruption, ARecoveryFileThatCameWithACopyOfTheProjectMayNotTouchHiddenFiles) {
  ASSERT_TRUE(killedAt(10, [&] { moveLampTo(".attic/"); }));
  const TempFolder copy;
  std::filesystem::copy(folder.root(), copy.root(), std::filesystem::copy_options::recursive);
  World next;
  EXPECT_EQ(codeOf(Workspace(next).open(copy.path("street.scene.json"))), "bad-asset");
}

TEST_F(Interruption, AnOpenWorkspaceTakesAKilledRefactoringBackBeforeItSaves) {
  folder.write("other.scene.json", kStreetText);
  auto expected = allFiles();
  // Past the journal and the first scene.
  ASSERT_TRUE(killedAt(15, [&] { moveLampTo("props/"); }));
  ASSERT_TRUE(isOnDisk(folder.path(std::string(kRecoveryFileName))));
  apply(Edit::remove("lamp1"));
  must(scene.save());
  expected[scene.path()] = scene.text();
  EXPECT_EQ(allFiles(), expected);
}

TEST_F(Interruption, SavesAndRefactoringsKeepExtendedAttributes) {
  if (setxattr(scene.path().c_str(), "user.owner", "a\0b", 3, 0) != 0)
    GTEST_SKIP() << "skipped: this file system has no extended attributes";
  apply(Edit::remove("lamp1"));
  must(scene.save());
  must(renameNode(scene, "lamp2/arm", "limb"));
  std::string value(8, 'x');
  value.resize(
      std::max<ssize_t>(getxattr(scene.path().c_str(), "user.owner", value.data(), value.size()), 0));
  EXPECT_EQ(value, std::string("a\0b", 3));
}

}  // namespace
}  // namespace diorama::test
