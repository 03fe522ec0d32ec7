#include "stage/recovery.hpp"

#include <QDir>
#include <QFile>
#include <QFileInfo>
#include <QStandardPaths>
#include <QUuid>
#include <QtGlobal>
#include <optional>

#include "base/convert.hpp"
#include "stage/open_conflicts.hpp"

namespace diorama::editor {
namespace {

constexpr int kRecoveryMilliseconds = 700;

QDir recoveryFolder() {
  const QString path = QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/unsaved";
  QDir().mkpath(path);
  return {path};
}

std::optional<UnsavedWork> readRecord(const QFileInfo& file) {
  const auto record = diskFiles()->read(file.filePath().toStdString()).and_then([](const std::string& text) {
    return Value::parse(text);
  });
  if (!record || (*record)["texts"].members().empty()) return std::nullopt;
  UnsavedWork work{file.filePath(), (*record)["scene"].asString(), file.lastModified(), {}};
  for (const auto& [path, text] : (*record)["texts"].members()) {
    const Value* base = (*record)["bases"].find(path);
    work.texts.push_back({path, text.asString(), base ? std::optional(base->asString()) : std::nullopt});
  }
  work.conflicts = (*record)["conflicts"];
  return work;
}

}  // namespace

Recovery::Recovery(Stage& stage)
    : stage_(stage),
      record_(recoveryFolder().filePath(QUuid::createUuid().toString(QUuid::Id128) + ".json")),
      lock_(record_ + ".lock"),
      writeSoon_(kRecoveryMilliseconds, [this] { stage_.inGesture() ? writeSoon_.restart() : write(); }),
      changed_(stage.changed.listen([this](const StageChanges& changes) {
        if (changes.edited) writeSoon_.start();
      })),
      conflictsChanged_(stage.conflictsChanged.listen([this] { writeSoon_.start(); })) {}

Recovery::~Recovery() {
  if (writing_.valid()) writing_.wait();
  QFile::remove(record_);
}

void Recovery::write() {
  if (writing_.valid()) writing_.wait();
  Value texts = Value::Object{};
  Value bases = Value::Object{};
  for (const std::string& path : stage_.workspace().unsaved()) {
    if (auto text = stage_.workspace().text(path)) texts.set(absolutePath(path), std::move(*text));
    if (auto base = stage_.workspace().savedText(path)) bases.set(absolutePath(path), std::move(*base));
  }
  const OpenConflicts* conflicts = stage_.conflicts();
  if (conflicts != nullptr && conflicts->holdsUnsavedSide()) {
    const std::string path = absolutePath(stage_.path());
    texts.set(path, conflicts->textWithUnsavedSides());
    bases.set(path, stage_.workspace().savedText(stage_.path()).value_or(""));
  }
  if (texts.members().empty()) return (void)QFile::remove(record_);
  if (!lock_.isLocked()) lock_.tryLock();
  Value record = Value::Object{{"scene", stage_.path()}};
  record.set("texts", std::move(texts));
  record.set("bases", std::move(bases));
  if (conflicts != nullptr) record.set("conflicts", conflicts->record());
  writing_ = std::async(std::launch::async, [this, record = std::move(record)] {
    const auto written = writeFile(record_.toStdString(), record.text());
    if (!written) qWarning("%s", written.error().text().c_str());
  });
}

void Recovery::flush() {
  write();
  if (writing_.valid()) writing_.wait();
}

std::vector<UnsavedWork> Recovery::abandoned() {
  std::vector<UnsavedWork> found;
  for (const QFileInfo& file : recoveryFolder().entryInfoList({"*.json"}, QDir::Files, QDir::Time)) {
    auto claim = std::make_shared<QLockFile>(file.filePath() + ".lock");
    claim->setStaleLockTime(0);
    if (!claim->tryLock()) continue;
    std::optional<UnsavedWork> work = readRecord(file);
    if (!work) continue;
    work->claim = std::move(claim);
    found.push_back(std::move(*work));
  }
  return found;
}

void Recovery::discard(const UnsavedWork& work) { QFile::remove(work.record); }

}  // namespace diorama::editor
