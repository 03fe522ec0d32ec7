/// Rotations as the editor writes them.
#pragma once

#include "stage/node_edits.hpp"

namespace diorama::editor {

/// Rounded `eulerAngles`, in which a half turn is always 180 and never -180.
inline Value tidyAngles(Quat rotation) {
  Value angles = tidy(toEuler(rotation), 2);
  for (Value& angle : angles.editItems()) {
    if (angle.asNumber() == -180) angle = Value(180.0);
  }
  return angles;
}

}  // namespace diorama::editor
