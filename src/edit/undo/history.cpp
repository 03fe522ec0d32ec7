#include <algorithm>
#include <iterator>
#include <utility>

#include "edit/undo/replay.hpp"
#include "edit/workspace_state.hpp"
#include "world/sync.hpp"

namespace diorama {
namespace {

void countSteps(std::span<const FileStep> steps, bool entering) {
  for (const FileStep& step : steps) {
    if (const auto record = step.record.lock())
      record->steps = entering ? record->steps + 1 : record->steps - 1;
  }
}

void append(std::vector<FileStep>& to, std::vector<FileStep>& from) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

void pushStep(WorkspaceState& state, Step step) {
  for (const Step& undone : cutSteps(state, state.position)) countSteps(undone.files, false);
  if (state.mayMerge && !step.merge.empty() && !state.steps.empty() &&
      state.steps.back().merge == step.merge) {
    append(state.steps.back().files, step.files);
    return;
  }
  state.steps.push_back(std::move(step));
  state.position = state.steps.size();
  state.mayMerge = true;
}

}  // namespace

std::optional<FileStep> logSplices(WorkspaceState& state, SourceFile& file, Revision revision) {
  std::shared_ptr<DocumentUndo> splices = file.document->takeUndo();
  if (!splices) return std::nullopt;
  FileRecord& record = state.record(file);
  const TextLog::State before = record.log.state();
  record.log.add(splices);
  return FileStep{file.record, std::move(splices), std::exchange(record.revision, revision),
                  record.log.state(), before};
}

void addStep(WorkspaceState& state, Step step) {
  countSteps(step.files, true);
  if (state.transactions.empty()) {
    pushStep(state, std::move(step));
  } else {
    append(state.pending.files, step.files);
  }
}

std::vector<Step> cutSteps(WorkspaceState& state, std::size_t first) {
  const auto begin = state.steps.begin() + static_cast<std::ptrdiff_t>(first);
  std::vector<Step> cut(std::make_move_iterator(begin), std::make_move_iterator(state.steps.end()));
  state.steps.erase(begin, state.steps.end());
  return cut;
}

Result<> travel(WorkspaceState& state, bool forward) {
  const std::string verb = forward ? "redo" : "undo";
  if (!state.transactions.empty()) {
    return fail("bad-edit", "cannot " + verb + " inside a transaction; commit or cancel it first");
  }
  if (state.position == (forward ? state.steps.size() : 0)) {
    return fail("nothing-to-" + verb, "there is nothing to " + verb);
  }
  Step& step = state.steps[forward ? state.position : state.position - 1];
  Result<Replay> replay = Replay::plan(state, step.files);
  if (!replay) return fail(replay.error());
  const Result<std::function<void()>> finish = step.outside ? step.outside(forward) : std::function<void()>();
  if (!finish) return fail(finish.error());

  const std::vector<SourceFile*> changed = replay->play();
  state.position = forward ? state.position + 1 : state.position - 1;
  state.mayMerge = false;
  syncFiles(state.world.state(), changed);
  if (*finish) (*finish)();
  shareFiles(state, changed);
  state.notify();
  return {};
}

void pruneHistory(WorkspaceState& state) {
  std::erase_if(state.records, [](const auto& record) { return record.expired(); });
  const auto forgotten = [](const FileStep& step) { return step.record.expired(); };
  const auto spent = [&](const Step& step) {
    return !step.files.empty() && std::ranges::all_of(step.files, forgotten);
  };
  const auto done = std::span(state.steps).first(state.position);
  state.position -= static_cast<std::size_t>(std::ranges::count_if(done, spent));
  std::erase_if(state.steps, spent);
}

Result<> Workspace::undo() { return travel(*state_, false); }
Result<> Workspace::redo() { return travel(*state_, true); }
bool Workspace::canUndo() const { return !inTransaction() && state_->position > 0; }
bool Workspace::canRedo() const { return !inTransaction() && state_->position < state_->steps.size(); }
std::size_t Workspace::historyPosition() const { return state_->position; }

std::vector<std::string> Workspace::history() const {
  std::vector<std::string> labels;
  labels.reserve(state_->steps.size());
  for (const Step& step : state_->steps) labels.push_back(step.label);
  return labels;
}

Result<> Workspace::goTo(std::size_t position) {
  while (state_->position != position) {
    if (Result<> moved = travel(*state_, position > state_->position); !moved) return moved;
  }
  return {};
}

void Workspace::begin(std::string label, std::string merge) {
  if (!inTransaction()) state_->pending = {std::move(label), std::move(merge)};
  state_->transactions.push_back(state_->pending.files.size());
}

void Workspace::commit() {
  if (!inTransaction()) return;
  state_->transactions.pop_back();
  if (inTransaction() || state_->pending.files.empty()) return;
  pushStep(*state_, std::exchange(state_->pending, {}));
  state_->notify();
}

void Workspace::cancel() {
  if (!inTransaction()) return;
  const std::size_t first = state_->transactions.back();
  state_->transactions.pop_back();
  std::vector<FileStep>& done = state_->pending.files;
  Result<Replay> replay = Replay::plan(*state_, std::span(done).subspan(first), true);
  const std::vector<SourceFile*> changed = replay ? replay->play() : std::vector<SourceFile*>{};
  countSteps(std::span(done).subspan(first), false);
  done.resize(first);
  if (!changed.empty()) state_->show(changed);
}

bool Workspace::inTransaction() const { return !state_->transactions.empty(); }

Result<> Workspace::transaction(std::string label, const std::function<Result<>()>& body) {
  begin(std::move(label));
  Result<> result;
  try {
    result = body();
  } catch (...) {
    cancel();
    throw;
  }
  result ? commit() : cancel();
  return result;
}

void Workspace::endMerge() { state_->mayMerge = false; }

Result<> Scene::patch(std::span<const Edit> edits, std::size_t* failed) const {
  if (!*this) return closedScene();
  WorkspaceState& state = workspace_->state();
  const auto run = [&](std::size_t index) {
    Result<> result = edit(edits[index]).map([](const Edited& /*edited*/) {});
    if (!result && failed != nullptr) *failed = index;
    return result;
  };
  if (workspace_->inTransaction()) return editAll(edits, {}, failed).map([](const auto& /*edited*/) {});

  if (Result<> possible = edits.size() > 1 ? rehearseEdits(*this, state, edits, failed) : Result<>{};
      !possible)
    return possible;

  // How to roll back one op: the history's position before it, and the undone steps that it cut off.
  struct Mark {
    std::size_t position;
    std::optional<std::vector<Step>> cut;
  };
  std::vector<Mark> marks;
  const auto restore = [&](Mark& mark) {
    (void)workspace_->goTo(mark.position);
    if (!mark.cut) return;
    for (const Step& step : cutSteps(state, state.position)) countSteps(step.files, false);
    std::ranges::move(*mark.cut, std::back_inserter(state.steps));
  };
  Result<> result;
  for (std::size_t i = 0; result && i < edits.size(); ++i) {
    marks.push_back({state.position, std::nullopt});
    if (edits[i].op == Edit::Op::Undo || edits[i].op == Edit::Op::Redo) {
      result = run(i);
      continue;
    }
    marks.back().cut = cutSteps(state, state.position);
    result = run(i);
    if (state.position != marks.back().position) continue;
    restore(marks.back());
    marks.pop_back();
  }
  for (auto mark = marks.rbegin(); mark != marks.rend(); ++mark) {
    if (!result) {
      restore(*mark);
    } else if (mark->cut) {
      for (const Step& step : *mark->cut) countSteps(step.files, false);
    }
  }
  if (!result) state.notify();
  return result;
}

}  // namespace diorama
