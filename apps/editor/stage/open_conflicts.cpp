#include "stage/open_conflicts.hpp"

#include <QStringList>
#include <algorithm>
#include <memory>
#include <utility>

#include "base/convert.hpp"
#include "base/long_work.hpp"

namespace diorama::editor {

bool hasMarkers(const std::string& bytes) {
  return MarkedScene::sideOf(bytes, MarkedScene::Side::Ours).has_value();
}

std::optional<MarkedFile> readMarked(QWidget* window, const std::string& path) {
  std::string bytes = diskFiles()->read(path).value_or("");
  std::optional<MarkedFile> marked;
  if (!hasMarkers(bytes)) return marked;
  runLongWork(window, "Reading the conflicts of " + fileName(path) + "…", [&] {
    if (Result<MarkedScene> scene = MarkedScene::parse(bytes, path))
      marked = MarkedFile{std::move(bytes), std::move(*scene)};
  });
  return marked;
}

Result<OpenedGame> openMarked(QWidget* window, const Launch& launch, const std::string& path,
                              const MarkedFile& marked) {
  Result<OpenedGame> opened = openGame(window, launch, path, marked.scene.text(MarkedScene::Side::Ours));
  if (!opened) return opened;
  Workspace& workspace = opened->game->workspace();
  workspace.keep(path);
  if (workspace.savedText(path) != marked.bytes)
    return fail("changed-on-disk", "this file changed while it was being opened; open it again", {path});
  return opened;
}

OpenConflicts::OpenConflicts(Stage& stage, MarkedFile marked, Source source)
    : stage_(stage),
      markedBytes_(std::move(marked.bytes)),
      marked_(std::move(marked.scene)),
      source_(source),
      shown_(size(), Side::Ours) {}

Value OpenConflicts::record() const {
  Value settled = Value::Array(size());
  for (const auto& [conflict, side] : accepted_) {
    if (isSettled(conflict))
      settled.editItems()[conflict] = !side ? "edited" : side == Side::Ours ? "ours" : "theirs";
  }
  return Value::Object{
      {"marked", markedBytes_}, {"onDisk", source_ == Source::Markers}, {"settled", settled}};
}

void OpenConflicts::recover(Stage& stage, const Value& record) {
  const std::string& bytes = record["marked"].asString();
  Result<MarkedScene> scene = MarkedScene::parse(bytes, stage.path());
  if (!scene) return;
  const Source source = record["onDisk"].asBool() ? Source::Markers : Source::Disk;
  auto earlier = std::make_unique<OpenConflicts>(stage, MarkedFile{bytes, std::move(*scene)}, source);
  for (std::size_t conflict = 0; conflict < earlier->size(); ++conflict) {
    const std::string& side = record["settled"][conflict].asString();
    if (side.empty()) continue;
    earlier->accepted_[conflict] =
        side == "edited" ? std::nullopt : std::optional(side == "ours" ? Side::Ours : Side::Theirs);
  }
  if (OpenConflicts* present = stage.conflicts()) {
    present->keepSettled(*earlier);
    stage.conflictsChanged();
  } else if (earlier->holdsUnsavedSide()) {
    stage.setConflicts(std::move(earlier));
  }
}

QString OpenConflicts::subject(std::size_t conflict) const {
  QStringList names;
  for (const Difference& difference : differences(conflict)) {
    names << (qt(difference.address == "/" ? "" : difference.address) + " " + qt(difference.field)).trimmed();
  }
  names.removeDuplicates();
  return names.isEmpty() ? "comments or layout" : names.join(", ");
}

std::vector<NodeId> OpenConflicts::nodes(std::size_t conflict) const {
  std::vector<NodeId> found;
  for (const Difference& difference : differences(conflict)) {
    if (difference.address == "/") continue;
    NodeId node = nodeOrItsCell(stage_.world(), difference.address);
    if (!node && difference.kind == Difference::Kind::Renamed && difference.before)
      node = stage_.world().find(difference.before->asString());
    if (node) found.push_back(node);
  }
  return found;
}

std::optional<OpenConflicts::Side> OpenConflicts::shown(std::size_t conflict) const {
  const Workspace& workspace = stage_.workspace();
  if (!stage_.game().leftFirstLevel() &&
      std::exchange(version_, workspace.version()) != workspace.version()) {
    if (auto sides = marked_.sidesIn(stage_.scene().text())) shown_ = std::move(*sides);
  }
  return shown_[conflict];
}

Result<> OpenConflicts::take(std::size_t conflict, Side side) {
  return marked_.take(stage_.scene().text(), conflict, side).and_then([&](std::string&& text) {
    return stage_.scene().setText(std::move(text));
  });
}

Result<> OpenConflicts::checkTyped(std::size_t conflict, Side side) const {
  if (source_ == Source::Disk) {
    const auto saved = marked_.sidesIn(stage_.workspace().savedText(stage_.path()).value_or(""));
    if (saved && !(*saved)[conflict])
      return fail("conflict", subject(conflict).toStdString() + " changed on disk again; settle it by itself",
                  {stage_.path()});
  }
  return marked_.take(stage_.scene().text(), conflict, side).map([](const std::string& /*unused*/) {});
}

void OpenConflicts::show(std::size_t conflict, Side side) {
  if (shown(conflict) == side) return;
  stage_.returnToEdited();
  if (stage_.change((side == Side::Ours ? "Take our " : "Take their ") + subject(conflict).toStdString(),
                    [&] { return take(conflict, side); }))
    accepted_.erase(conflict);
  stage_.conflictsChanged();
}

void OpenConflicts::settle(std::size_t conflict) {
  accepted_[conflict] = shown(conflict);
  stage_.conflictsChanged();
  stage_.becameIdle();
}

void OpenConflicts::settleRest(Side side) {
  stage_.returnToEdited();
  std::vector<std::size_t> rest;
  std::map<std::size_t, QString> typed;
  for (std::size_t conflict = 0; conflict < size(); ++conflict) {
    if (isSettled(conflict)) continue;
    rest.push_back(conflict);
    if (!shown(conflict)) typed[conflict] = subject(conflict);
  }
  const bool taken =
      stage_.change(side == Side::Ours ? "Take our side" : "Take their side", [&]() -> Result<> {
        for (const std::size_t conflict : rest) {
          Result<> done = typed.contains(conflict) ? checkTyped(conflict, side) : take(conflict, side);
          if (!done) return done;
        }
        return {};
      });
  if (!taken) return;
  for (const std::size_t conflict : rest) accepted_[conflict] = shown(conflict);
  QStringList kept;
  for (const auto& [conflict, name] : typed) kept << name;
  if (!kept.isEmpty()) stage_.notice("Settled as edited: " + kept.join(", ") + ".");
  stage_.conflictsChanged();
  stage_.becameIdle();
}

void OpenConflicts::keepSettled(const OpenConflicts& earlier) {
  std::vector<bool> matched(size());
  for (std::size_t old = 0; old < earlier.size(); ++old) {
    for (std::size_t conflict = 0; conflict < size(); ++conflict) {
      if (matched[conflict] || !std::ranges::equal(differences(conflict), earlier.differences(old), {},
                                                   &Difference::toJson, &Difference::toJson))
        continue;
      matched[conflict] = true;
      if (earlier.accepted_.contains(old)) accepted_[conflict] = earlier.accepted_.at(old);
      break;
    }
  }
}

bool OpenConflicts::isSettled(std::size_t conflict) const {
  const auto accepted = accepted_.find(conflict);
  return accepted != accepted_.end() && accepted->second == shown(conflict);
}

std::size_t OpenConflicts::unsettled() const {
  std::size_t count = 0;
  for (std::size_t conflict = 0; conflict < size(); ++conflict) count += isSettled(conflict) ? 0 : 1;
  return count;
}

bool OpenConflicts::untouched() const {
  return source_ == Source::Markers && accepted_.empty() && !stage_.inGesture() &&
         stage_.scene().text() == marked_.text(Side::Ours);
}

std::string OpenConflicts::textWithUnsavedSides() const {
  std::string text = stage_.workspace().text(stage_.path()).value_or("");
  for (std::size_t conflict = 0; source_ == Source::Disk && conflict < size(); ++conflict) {
    if (!isSettled(conflict) && shown(conflict) == Side::Theirs)
      text = marked_.take(text, conflict, Side::Ours).value_or(text);
  }
  return text;
}

Result<std::string> OpenConflicts::withoutEdits() const {
  Result<std::string> text = marked_.text(Side::Ours);
  for (std::size_t conflict = 0; text && conflict < size(); ++conflict) {
    if (shown(conflict) == Side::Theirs) text = marked_.take(*text, conflict, Side::Theirs);
  }
  return text;
}

Diagnostics OpenConflicts::problems() const {
  Diagnostics problems;
  for (std::size_t conflict = 0; conflict < size(); ++conflict) {
    if (isSettled(conflict)) continue;
    const std::vector<NodeId> involved = nodes(conflict);
    const bool isOwn = !involved.empty() && stage_.world().origin(involved[0].instance()) == Origin::File;
    problems.push_back({Severity::Error, "conflict",
                        isOwn ? stage_.world().location(involved[0].instance()) : Location{stage_.path()},
                        "the two sides of a merge disagree about " + subject(conflict).toStdString() +
                            "; settle it in the list below the viewport"});
  }
  return problems;
}

}  // namespace diorama::editor
