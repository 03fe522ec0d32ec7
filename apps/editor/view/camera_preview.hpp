/// A small picture of what a camera node sees, in the corner of a viewport.
#pragma once

#include "view/scene_view.hpp"

namespace diorama::editor {

class CameraPreview : public SceneView {
 public:
  explicit CameraPreview(QWidget* viewport);

  NodeId camera() const { return camera_; }
  /// Also fits it to the viewport's size. A null camera hides it.
  void showCamera(NodeId camera);
  View view() const override;

 protected:
  bool gameHasInput() const override { return false; }

  std::vector<DVec3> viewpoints() const override { return {view().exactPosition()}; }

 private:
  NodeId camera_;
};

}  // namespace diorama::editor
