#include "window/recorder.hpp"

#include <QFileInfo>

namespace diorama::editor {

Result<> Recorder::start() {
  const std::string path = file_.fileName().toStdString();
  if (QFileInfo(file_).isFile()) {
    const auto isRecording = diskFiles()->read(path).and_then(
        [&](std::string&& text) { return Game().replayInput(std::move(text), path); });
    if (!isRecording)
      return fail("file-exists", "this file is no recording, so --record does not replace it; name another",
                  {path});
  }
  failed_ = !file_.open(QIODevice::WriteOnly | QIODevice::Truncate);
  lines_ = game_.recordInput([this](const std::string& line) { write(line); });
  return outcome();
}

void Recorder::write(const std::string& line) {
  failed_ = failed_ || file_.write(QByteArray::fromStdString(line + "\n")) < 0 || !file_.flush();
}

Result<> Recorder::finish() {
  lines_.reset();
  if (game_.framesPlayed() > 0) write(Value(Value::Object{{"frame", game_.framesPlayed() - 1}}).text());
  return outcome();
}

Result<> Recorder::outcome() const {
  if (!failed_) return {};
  return fail("write-failed", "the recording cannot be written: " + file_.errorString().toStdString(),
              {file_.fileName().toStdString()});
}

}  // namespace diorama::editor
