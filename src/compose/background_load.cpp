#include "compose/background_load.hpp"

#include <algorithm>
#include <utility>

#include "core/paths.hpp"

namespace diorama {
namespace {

/// A smaller prefab is composed in less time than it takes to hand it to another thread and back.
constexpr std::size_t kFewestNodesToHandOver = 500;

bool isWorthHandingOver(const Configuration& configuration) {
  return configuration.file->document && configuration.measured && !configuration.composed &&
         configuration.nodeCount >= kFewestNodesToHandOver;
}

/// The configuration itself, unless one that it uses has to be composed first.
std::shared_ptr<Configuration> innermostToCompose(const std::shared_ptr<Configuration>& configuration) {
  for (const std::shared_ptr<Configuration>& inner : configuration->inner) {
    if (isWorthHandingOver(*inner)) return innermostToCompose(inner);
  }
  return configuration;
}

}  // namespace

BackgroundLoad::BackgroundLoad(Library& library, const std::string& path, bool isModel, Configure configure,
                               std::function<void(const Template&)> prepare)
    : BackgroundLoad(library, std::move(configure), std::move(prepare)) {
  want(library.file(normalPath(path), isModel));
}

BackgroundLoad::BackgroundLoad(Library& library, Configure configure,
                               std::function<void(const Template&)> prepare)
    : library_(library), configure_(std::move(configure)), prepare_(std::move(prepare)) {}

BackgroundLoad::~BackgroundLoad() {
  cancel();
  round_ = {};
  composition_.reset();
  for (SourceFile* file : held_) library_.letGo(*file);
}

bool BackgroundLoad::isIdle() const {
  return (!round_.valid() || round_.ready()) && (!composition_ || composition_->isIdle());
}

float BackgroundLoad::progress() const {
  constexpr float kShareOfReading = 0.8F;
  return (kShareOfReading * static_cast<float>(*filesRead_) +
          (1 - kShareOfReading) * static_cast<float>(composed_)) /
         static_cast<float>(files_.size());
}

bool BackgroundLoad::hold(SourceFile& file) {
  const bool isNew = held_.insert(&file).second;
  if (isNew) library_.hold(file);
  return isNew;
}

void BackgroundLoad::want(SourceFile& file) {
  if (!hold(file)) return;
  files_.push_back(&file);
  if (!file.isRead()) return next_.files.push_back({&file, file.path, file.isModel});
  ++*filesRead_;
  // The models of a prefab that has no template may have been released.
  if (file.document && !Library::isComposed(file)) wantUses(file, library_.distinctUsesOf(file));
}

void BackgroundLoad::wantUses(SourceFile& file, std::span<const std::shared_ptr<const InstanceFields>> uses) {
  for (const std::shared_ptr<const InstanceFields>& use : uses)
    want(*library_.link(file, use->kind, use->path).file);
}

void BackgroundLoad::wantImages(std::span<const FileField> files) {
  for (const FileField& file : files) {
    if (file.field->texture) {
      next_.imagePaths.push_back(file.path);
    } else if (const Result<Fields>& keys = library_.materialFile(file)) {
      wantImages(filesOf(*keys));
    }
  }
}

void BackgroundLoad::startRound() {
  round_ = Task<Round>([round = std::exchange(next_, {}), &assets = library_.assets(),
                        withCells = !library_.streams(), cancelled = cancelled_,
                        filesRead = filesRead_]() mutable {
    round.images.resize(round.imagePaths.size());
    parallelFor(round.files.size() + round.images.size(), [&](std::size_t index) {
      if (*cancelled) return;
      if (index < round.images.size()) {
        round.images[index] = assets.image(round.imagePaths[index]).value_or(nullptr);
        return;
      }
      Reading& reading = round.files[index - round.images.size()];
      reading.content = readContent(assets, reading.path, reading.isModel);
      ++*filesRead;
      if (!reading.content || !reading.content->document) return;
      reading.uses = distinctUsesIn(*reading.content->document, withCells);
      reading.paintFiles = paintFilesIn(*reading.content->document);
    });
    return std::move(round);
  });
}

void BackgroundLoad::takeRound() {
  Round round = round_.get();
  kept_.insert(kept_.end(), round.images.begin(), round.images.end());
  for (Reading& reading : round.files) {
    // An edit or another load may have come first.
    if (!reading.file->isRead()) Library::install(*reading.file, std::move(reading.content));
    if (!reading.file->document) continue;
    wantUses(*reading.file, reading.uses);
    wantImages(reading.paintFiles);
  }
}

bool BackgroundLoad::read(Deadline deadline) {
  while (round_.valid() || !next_.files.empty() || !next_.imagePaths.empty()) {
    if (!round_.valid()) startRound();
    if (deadline != kNoDeadline && !round_.ready()) return false;
    takeRound();
  }
  return true;
}

std::shared_ptr<Configuration> BackgroundLoad::nextToCompose() {
  const auto isDue = [&](const std::shared_ptr<Configuration>& configuration) {
    return configuration && isWorthHandingOver(*configuration) && library_.checkLimits(*configuration, true);
  };
  for (; composed_ + 1 < files_.size(); ++composed_) {
    SourceFile& file = *files_[files_.size() - 1 - composed_];
    if (!file.document || Library::isComposed(file)) continue;
    if (std::shared_ptr<Configuration> standard = configurationWith(library_, file, {}); isDue(standard))
      return standard;
  }
  const std::shared_ptr<Configuration> wanted = configure_ ? configure_() : nullptr;
  if (!isDue(wanted)) return nullptr;
  kept_.push_back(wanted);
  return innermostToCompose(wanted);
}

bool BackgroundLoad::compose(Deadline deadline) {
  while (true) {
    if (!composition_) {
      std::shared_ptr<Configuration> configuration = nextToCompose();
      if (!configuration) return true;
      hold(*configuration->file);
      kept_.push_back(configuration);
      composition_ = std::make_unique<Composition>(library_, std::move(configuration), prepare_);
    }
    if (!composition_->advance(deadline)) return false;
    // If a file has changed meanwhile there is no result, and the same configuration is tried again.
    kept_.push_back(std::exchange(composition_, nullptr)->finish());
  }
}

bool BackgroundLoad::advance(Deadline deadline) { return read(deadline) && compose(deadline); }

}  // namespace diorama
