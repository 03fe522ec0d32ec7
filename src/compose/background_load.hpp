/// Reads a file and all that it uses, and composes the large ones, while the library's thread goes on.
///
/// Other threads never touch the Library. They read files, and copy parts into templates. Between those
/// steps, `advance` hands their results to the library and works out what they need next.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "compose/composer.hpp"
#include "compose/prefab_library.hpp"
#include "core/jobs.hpp"

namespace diorama {

class BackgroundLoad {
 public:
  /// Gives the configuration to compose, once the files are read. It may give null. It is asked again in each
  /// `advance`, since the answer may change.
  using Configure = std::function<std::shared_ptr<Configuration>()>;

  /// The file itself is composed only with `configure`. `prepare`, if given, is called for each template on
  /// the thread that has made it.
  BackgroundLoad(Library& library, const std::string& path, bool isModel, Configure configure = {},
                 std::function<void(const Template&)> prepare = {});
  /// Composes a configuration of files that have been read.
  BackgroundLoad(Library& library, Configure configure, std::function<void(const Template&)> prepare);
  BackgroundLoad(const BackgroundLoad&) = delete;
  BackgroundLoad& operator=(const BackgroundLoad&) = delete;
  /// Waits for a step that another thread has begun; see `cancel`.
  ~BackgroundLoad();

  /// Goes on until the deadline, or until it would have to wait. With kNoDeadline it does wait. Returns
  /// whether all is done. What it has made stays in the library as long as this object lives.
  bool advance(Deadline deadline);
  /// Ends the work early. Once `isIdle`, the destructor has nothing to wait for.
  void cancel() { *cancelled_ = true; }
  bool isIdle() const;

  float progress() const;

 private:
  struct Reading {
    SourceFile* file = nullptr;
    std::string path;
    bool isModel = false;
    Result<FileContent> content{};
    std::vector<std::shared_ptr<const InstanceFields>> uses{};
    std::vector<FileField> paintFiles{};
  };
  /// The files and images that are read together.
  struct Round {
    std::vector<Reading> files;
    std::vector<std::string> imagePaths;
    std::vector<std::shared_ptr<const Image>> images;
  };

  /// Returns false if the file is held already.
  bool hold(SourceFile& file);
  void want(SourceFile& file);
  void wantUses(SourceFile& file, std::span<const std::shared_ptr<const InstanceFields>> uses);
  void wantImages(std::span<const FileField> files);
  void startRound();
  void takeRound();
  bool read(Deadline deadline);
  std::shared_ptr<Configuration> nextToCompose();
  bool compose(Deadline deadline);

  Library& library_;
  Configure configure_;
  std::function<void(const Template&)> prepare_;
  /// Those to read, with users before the files that they use.
  std::vector<SourceFile*> files_;
  /// Each has a SourceFile::holds from this.
  std::unordered_set<SourceFile*> held_;
  /// How many of `files_`, from the back, are composed or need not be.
  std::size_t composed_ = 0;
  Round next_;
  std::unique_ptr<Composition> composition_;
  /// The images, configurations and templates that nothing else may hold yet.
  std::vector<std::shared_ptr<const void>> kept_;
  std::shared_ptr<std::atomic<bool>> cancelled_ = std::make_shared<std::atomic<bool>>(false);
  std::shared_ptr<std::atomic<std::size_t>> filesRead_ = std::make_shared<std::atomic<std::size_t>>(0);
  Task<Round> round_;
};

}  // namespace diorama
