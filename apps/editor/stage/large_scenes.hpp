/// When the window turns to a large scene, work that takes a pass over its file waits for the first picture.
#pragma once

#include <QFileInfo>

#include "base/convert.hpp"
#include "stage/stage.hpp"

namespace diorama::editor {

inline constexpr int kAfterFirstPictureMilliseconds = 200;

inline bool isLargeScene(const Stage& stage) {
  constexpr qint64 kLeastBytes = 256 << 10;
  return QFileInfo(qt(stage.path())).size() >= kLeastBytes;
}

}  // namespace diorama::editor
