#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <diorama/files.hpp>
#include <filesystem>
#include <iterator>
#include <utility>

#include "core/paths.hpp"
#include "core/platform/disk.hpp"
#include "support/support.hpp"

namespace diorama::test {
namespace {

using testing::HasSubstr;
namespace fs = std::filesystem;

auto entriesIn(const TempFolder& folder) { return std::distance(fs::directory_iterator(folder.root()), {}); }

TEST(Paths, FoldDotsAndBackslashes) {
  EXPECT_EQ(normalPath("a\\b/./../c//d/"), "a/c/d");
  EXPECT_EQ(normalPath("../../a/../b"), "../../b");
  EXPECT_EQ(normalPath("/../a"), "/a");
  EXPECT_EQ(normalPath("a/.."), ".");
}

TEST(Paths, AreRelativeToTheirHolder) {
  EXPECT_EQ(pathBeside("town/main.json", "../models/a.glb"), "models/a.glb");
  EXPECT_EQ(pathBeside("main.json", "a.glb"), "a.glb");
  EXPECT_EQ(pathBeside("/main.json", "a.glb"), "/a.glb");
  EXPECT_EQ(pathBeside("town/main.json", "/models/a.glb"), "/models/a.glb");
  EXPECT_EQ(pathFrom("town/main.json", "town2/a.glb"), "../town2/a.glb");
  EXPECT_EQ(pathFrom("main.json", absolutePath("models/a.glb")), "models/a.glb");
}

TEST(Paths, NeverLeadOutOfAPack) {
  EXPECT_EQ(pathBeside("/a/t.pack!/in/m.gltf", "../../../x.png"), "/a/t.pack!/x.png");
  EXPECT_EQ(pathBeside("t.pack!/in/m.gltf", "/a/x.png"), "t.pack!/a/x.png");
  EXPECT_EQ(packRootOf("/a/t.pack/b"), "");
}

TEST(Paths, SplitIntoFolderNameAndExtension) {
  EXPECT_EQ(folderOf("a/b/c.GLB"), "a/b");
  EXPECT_EQ(folderOf("c"), "");
  EXPECT_EQ(fileNameOf("a/b/c.GLB"), "c.GLB");
  EXPECT_TRUE(hasExtension("c.GLB", ".glb"));
  EXPECT_FALSE(hasExtension("glb", ".glb"));
}

TEST(ReadFile, GivesEveryByteOfALargeFile) {
  const TempFolder folder;
  std::string bytes(1'000'003, '\0');
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<char>(i % 251);
  const std::string read = must(readFile(folder.write("big", bytes)));
  EXPECT_TRUE(read == bytes);
  EXPECT_GE(read.capacity(), read.size() + kReadPadding);
}

TEST(ReadFile, NamesAFileThatDiffersOnlyInCase) {
  const TempFolder folder;
  const std::string real = folder.write("Models/Fox.glb", "x");
  const auto result = readFile(folder.path("models/fox.GLB"));
  ASSERT_EQ(codeOf(result), "missing-file");
  EXPECT_THAT(result.error().text(), HasSubstr(real));

  MemoryFiles memory;
  memory.write("Models/Fox.glb", "x");
  EXPECT_THAT(memory.read("models/fox.glb").error().text(), HasSubstr("Models/Fox.glb"));
}

TEST(ReadFile, RefusesPipesFoldersAndHugeFiles) {
  const TempFolder folder;
  ASSERT_EQ(mkfifo(folder.path("pipe").c_str(), 0600), 0);
  EXPECT_EQ(codeOf(readFile(folder.path("pipe"))), "missing-file");
  EXPECT_EQ(codeOf(readFile(folder.root())), "missing-file");
  fs::resize_file(folder.write("huge", ""), kMaxFileBytes + 1);
  EXPECT_EQ(codeOf(readFile(folder.path("huge"))), "limit");
}

TEST(DiskFiles, LinksShareAnIdentity) {
  const TempFolder folder;
  fs::create_symlink(folder.write("real", "x"), folder.path("link"));
  EXPECT_EQ(diskFiles()->identity(folder.path("link")), diskFiles()->identity(folder.path("a/../real")));
}

TEST(FileSources, ListFilesBelowAFolderWithoutHiddenOnes) {
  const TempFolder folder;
  MemoryFiles memory;
  for (const char* name : {"p/b.json", "p/a/c.glb", "p/.git/x", "p/node_modules/y", "p2/z"}) {
    memory.write(folder.write(name, ""), "");
  }
  fs::create_directory_symlink(folder.path("p"), folder.path("p/loop"));
  const std::vector<std::string> expected{folder.path("p/a/c.glb"), folder.path("p/b.json")};
  EXPECT_EQ(diskFiles()->list(folder.path("p")), expected);
  EXPECT_EQ(memory.list(folder.path("p")), expected);
}

TEST(WriteFile, KeepsPermissionsAndLinks) {
  const TempFolder folder;
  fs::permissions(folder.write("sub/real", "old"), fs::perms(0640));
  fs::create_symlink("sub/real", folder.path("link"));
  must(writeFile(folder.path("link"), "new"));
  EXPECT_TRUE(fs::is_symlink(folder.path("link")));
  EXPECT_EQ(folder.read("sub/real"), "new");
  EXPECT_EQ(fs::status(folder.path("sub/real")).permissions(), fs::perms(0640));
}

TEST(WriteFile, AFaultAtAnyStepLeavesTheOldFileAndNoLitter) {
  const TempFolder folder;
  const std::string path = folder.write("scene", "old");
  for (int step = 0; step <= static_cast<int>(WriteStep::Rename); ++step) {
    const WriteFaults faults([&](WriteStep now) { return now == static_cast<WriteStep>(step) ? ENOSPC : 0; });
    const Result<> result = writeFile(path, "new");
    ASSERT_EQ(codeOf(result), "write-failed") << step;
    EXPECT_THAT(result.error().text(), HasSubstr("No space left"));
    EXPECT_EQ(folder.read("scene"), "old");
    EXPECT_EQ(entriesIn(folder), 1);
  }
}

TEST(WriteFile, AKillAtAnyStepLeavesTheOldFileAndTheNextWriteTidiesUp) {
  const TempFolder folder;
  const std::string path = folder.write("scene", "old");
  for (int step = 0; step <= static_cast<int>(WriteStep::Rename); ++step) {
    const pid_t child = fork();
    if (child == 0) {
      const WriteFaults faults([&](WriteStep now) {
        if (now == static_cast<WriteStep>(step)) _exit(7);
        return 0;
      });
      _exit(writeFile(path, "new") ? 0 : 1);
    }
    int status = 0;
    waitpid(child, &status, 0);
    EXPECT_EQ(WEXITSTATUS(status), 7);
    EXPECT_EQ(folder.read("scene"), "old");
    EXPECT_EQ(entriesIn(folder), step == 0 ? 1 : 2);
    must(writeFile(path, "old"));
    EXPECT_EQ(entriesIn(folder), 1);
  }
}

TEST(WriteFile, LeavesTheTemporaryFileOfALivingWriterAlone) {
  const TempFolder folder;
  const std::string path = folder.write("scene", "old");
  for (const WriteStep pause : {WriteStep::Write, WriteStep::Rename}) {
    bool interrupted = false;
    const WriteFaults faults([&](WriteStep now) {
      if (now != pause || std::exchange(interrupted, true)) return 0;
      removeLeftoverOf(path);
      must(writeFile(path, "second"));
      return 0;
    });
    must(writeFile(path, "first"));
    EXPECT_EQ(folder.read("scene"), "first");
    EXPECT_EQ(entriesIn(folder), 1);
  }
}

TEST(WriteFile, RefusesWhatIsNoFileAndAMissingFolder) {
  const TempFolder folder;
  ASSERT_EQ(mkfifo(folder.path("pipe").c_str(), 0600), 0);
  EXPECT_EQ(codeOf(writeFile(folder.path("pipe"), "x")), "write-failed");
  EXPECT_THAT(writeFile(folder.path("no/file"), "x").error().text(), HasSubstr("folder does not exist"));
  EXPECT_EQ(entriesIn(folder), 1);
}

}  // namespace
}  // namespace diorama::test
