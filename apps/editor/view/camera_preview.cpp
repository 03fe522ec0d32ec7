#include "view/camera_preview.hpp"

#include <QSize>
#include <QWidget>
#include <algorithm>
#include <utility>

namespace diorama::editor {

CameraPreview::CameraPreview(QWidget* viewport) : SceneView(viewport) {
  setObjectName("cameraPreview");
  setAccessibleName("Camera preview");
  setFocusPolicy(Qt::NoFocus);
  setAttribute(Qt::WA_TransparentForMouseEvents);
  setMinimumSize(1, 1);
}

void CameraPreview::showCamera(NodeId camera) {
  constexpr int kMargin = 12;
  if (std::exchange(camera_, camera) != camera) update();
  const QSize room = parentWidget()->size();
  const int wide = std::min({room.width() * 3 / 10, room.height() * 2 / 3, 480});
  const int high = wide * 9 / 16;
  setGeometry(room.width() - wide - kMargin, room.height() - high - kMargin, wide, high);
  setVisible(static_cast<bool>(camera));
}

View CameraPreview::view() const { return stage().world().view(camera_).value_or(View{}); }

}  // namespace diorama::editor
