/// Changes to what the scene's own file declares: parameters, variant sets and their choices. Each is one
/// undo step. Those that take a window ask for what they need.
#pragma once

#include <string>

#include "stage/stage.hpp"

class QWidget;

namespace diorama::editor {

void addParameter(QWidget* window, Stage& stage);
void addVariantSet(QWidget* window, Stage& stage);
void addChoice(QWidget* window, Stage& stage, const std::string& set);
void describeParameter(QWidget* window, Stage& stage, const PrefabParameter& parameter);
void limitParameter(QWidget* window, Stage& stage, const PrefabParameter& parameter);
void makeDefaultChoice(Stage& stage, const std::string& set, const std::string& choice);
/// A parameter or a whole set. One that the file still uses is refused.
void deleteParameter(Stage& stage, const std::string& name);
void deleteChoice(Stage& stage, const std::string& set, const std::string& choice);
/// Removes the selected nodes in this choice, or with `others` in all the set's choices but this one.
void leaveSelectionOut(Stage& stage, const PrefabParameter& set, const std::string& choice, bool others);

}  // namespace diorama::editor
