#include "edit/undo/replay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <diorama/merge.hpp>
#include <utility>

#include "assets/content_pool.hpp"
#include "core/text.hpp"

namespace diorama {
namespace {

/// Whether each step starts from the very state that the one before it leaves.
bool splicesFit(TextLog::State state, std::span<FileStep* const> steps) {
  return std::ranges::all_of(steps, [&](const FileStep* step) {
    return step->splices && std::exchange(state, step->to) == step->from;
  });
}

void playSplices(FileRecord& record, FileStep& step) {
  Document& document = *record.file->document;
  document.undo(*step.splices);
  step.splices = document.takeUndo();
  record.log.add(step.splices, step.to);
  std::swap(step.revision, record.revision);
}

void playMerged(FileRecord& record, std::string text) {
  const bool isOnDisk = hashOf(text) == record.file->digest;
  (void)record.file->document->assign(std::move(text));
  if (auto reverse = record.file->document->takeUndo()) record.log.add(std::move(reverse));
  record.revision = newRevision();
  if (isOnDisk) record.saved = record.revision;
}

}  // namespace

Result<std::string> replayOnLaterText(const std::string& path, std::string from, std::string to,
                                      std::string current, bool force) {
  if (current == from) return to;
  if (current == to || from == to) return current;
  Result<MergedScene> merged = mergeScenes({std::move(from), path}, {std::move(current), path},
                                           {std::move(to), path}, OnConflict::TakeOurs);
  if (!merged) return fail(merged.error());
  for (const Conflict& conflict : merged->conflicts) {
    if (force || conflict.kind == Conflict::Kind::Field) continue;
    return fail(
        "later-work",
        fmt::format("this would destroy later work on {}, from another tab or from the disk, so nothing "
                    "was changed; take that work back first",
                    quote(conflict.address)),
        {path});
  }
  return std::move(merged->bytes);
}

Result<Replay> Replay::plan(WorkspaceState& state, std::span<FileStep> steps, bool force) {
  Replay replay;
  replay.steps_ = steps;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    FileRecord* record = step->record.lock().get();
    if (record == nullptr) continue;
    auto file = std::ranges::find(replay.files_, record, &OfFile::record);
    if (file == replay.files_.end()) file = replay.files_.insert(file, {record});
    file->steps.push_back(&*step);
    if (step->disk) file->disk = diskVersionOf(state, *record->file);
  }
  for (OfFile& file : replay.files_) {
    if (splicesFit(file.record->log.state(), file.steps)) continue;
    if (Result<> planned = planMerge(file, force); !planned) return fail(planned.error());
  }
  return replay;
}

Result<> Replay::planMerge(OfFile& file, bool force) {
  Document& document = *file.record->file->document;
  const auto textAt = [&](TextLog::State state) { return *file.record->log.textAt(document, state); };
  Result<std::string> text = document.bytes();
  // Steps with nobody else's change between them, such as those of a drag, are merged as one.
  for (std::size_t first = 0, end = 1; text && first < file.steps.size(); ++end) {
    if (end < file.steps.size() && file.steps[end]->from == file.steps[end - 1]->to) continue;
    text = replayOnLaterText(document.path(), textAt(file.steps[first]->from),
                             textAt(file.steps[end - 1]->to), std::move(*text), force);
    first = end;
  }
  return text.map([&](std::string& merged) { file.merged = std::move(merged); });
}

std::vector<SourceFile*> Replay::play() {
  std::vector<SourceFile*> changed;
  for (OfFile& file : files_) {
    FileRecord& record = *file.record;
    for (FileStep* step : file.steps) {
      if (file.merged) {
        step->splices = nullptr;
      } else {
        playSplices(record, *step);
      }
      std::swap(step->from, step->to);
      if (!step->disk) continue;
      std::swap(*step->disk, *file.disk);
      record.file->digest = file.disk->digest;
      record.savedText = file.disk->text;
    }
    if (file.merged) playMerged(record, std::move(*file.merged));
    changed.push_back(record.file);
  }
  std::ranges::reverse(steps_);
  return changed;
}

}  // namespace diorama
