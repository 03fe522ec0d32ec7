/// Writes a game's input to a file as it plays, so that a crash keeps all that led up to it.
#pragma once

#include <QFile>
#include <diorama/game.hpp>

namespace diorama::editor {

class Recorder {
 public:
  Recorder(Game& game, const QString& path) : game_(game), file_(path) {}

  /// Replaces the file, unless that holds anything but an earlier recording.
  Result<> start();
  /// Notes the last frame, so that a replay is as long as the run.
  Result<> finish();

 private:
  void write(const std::string& line);
  Result<> outcome() const;

  Game& game_;
  QFile file_;
  Subscription lines_;
  bool failed_ = false;
};

}  // namespace diorama::editor
