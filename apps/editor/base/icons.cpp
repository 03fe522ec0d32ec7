#include "base/icons.hpp"

#include <QBrush>
#include <QIconEngine>
#include <QPainter>
#include <QPainterPath>
#include <QPen>
#include <QPixmap>
#include <QPointF>
#include <QRect>
#include <QRectF>
#include <QSize>
#include <algorithm>
#include <array>
#include <map>
#include <sstream>

namespace diorama::editor {
namespace {

/// Strokes on a grid of 16. M and L are points, Q a curve through a control point, Z closes a figure, O is an
/// ellipse by centre and radii, and a leading F fills.
const char* strokesOf(Icon icon) {
  switch (icon) {
    case Icon::Select:
      return "M 3.5 2 L 13 8 L 8.6 9.2 L 6.2 13.5 Z";
    case Icon::Move:
      return "M 8 1 L 8 15 M 1 8 L 15 8 M 6 3 L 8 1 L 10 3 M 6 13 L 8 15 L 10 13 M 3 6 L 1 8 L 3 10 "
             "M 13 6 L 15 8 L 13 10";
    case Icon::Rotate:
      return "M 13.4 9.5 Q 12.2 13.8 8 13.8 Q 2.6 13.4 2.3 8 Q 2.6 2.6 8 2.3 Q 11.5 2.3 13.5 5.8 "
             "M 13.8 2 L 13.6 6 L 9.8 5.8";
    case Icon::Scale:
      return "M 2 9 L 7 9 L 7 14 L 2 14 Z M 7 9 L 14 2 M 9.5 2 L 14 2 L 14 6.5";
    case Icon::Globe:
      return "O 8 8 6.3 6.3 O 8 8 2.7 6.3 M 1.8 8 L 14.2 8";
    case Icon::Magnet:
      return "M 2.5 2 L 6 2 L 6 8.5 Q 6 10.5 8 10.5 Q 10 10.5 10 8.5 L 10 2 L 13.5 2 L 13.5 8.5 "
             "Q 13.2 14 8 14 Q 2.8 14 2.5 8.5 Z M 2.5 5 L 6 5 M 10 5 L 13.5 5";
    case Icon::Grid:
      return "M 5.5 2 L 5.5 14 M 10.5 2 L 10.5 14 M 2 5.5 L 14 5.5 M 2 10.5 L 14 10.5";
    case Icon::Play:
      return "F M 4.5 2.8 L 13 8 L 4.5 13.2 Z";
    case Icon::Pause:
      return "F M 4 3 L 6 3 L 6 13 L 4 13 Z M 10 3 L 12 3 L 12 13 L 10 13 Z";
    case Icon::Step:
      return "F M 3 3.3 L 9.5 8 L 3 12.7 Z M 12 3 L 12.8 3 L 12.8 13 L 12 13 Z";
    case Icon::Stop:
      return "F M 3.7 3.7 L 12.3 3.7 L 12.3 12.3 L 3.7 12.3 Z";
    case Icon::Plus:
      return "M 8 3 L 8 13 M 3 8 L 13 8";
    case Icon::Cross:
      return "M 4 4 L 12 12 M 12 4 L 4 12";
    case Icon::Undo:
      return "M 5.5 2.5 L 2.5 5.5 L 5.5 8.5 M 2.5 5.5 L 9.5 5.5 Q 13.5 5.7 13.5 9.5 Q 13.5 13.3 9.5 13.5 L 6 "
             "13.5";
    case Icon::Redo:
      return "M 10.5 2.5 L 13.5 5.5 L 10.5 8.5 M 13.5 5.5 L 6.5 5.5 Q 2.5 5.7 2.5 9.5 Q 2.5 13.3 6.5 13.5 L "
             "10 13.5";
    case Icon::Save:
      return "M 2.5 2.5 L 11 2.5 L 13.5 5 L 13.5 13.5 L 2.5 13.5 Z M 5 2.5 L 5 5.5 L 9.5 5.5 "
             "M 5 13.5 L 5 9 L 11 9 L 11 13.5";
    case Icon::Folder:
      return "M 1.5 3 L 6 3 L 7.5 5 L 14.5 5 L 14.5 13 L 1.5 13 Z";
    case Icon::Search:
      return "O 7 7 4.3 4.3 M 10.3 10.3 L 14 14";
    case Icon::Eye:
      return "M 1.3 8 Q 8 -0.5 14.7 8 Q 8 16.5 1.3 8 O 8 8 1.7 1.7";
    case Icon::EyeShut:
      return "M 1.5 6.5 Q 8 13.5 14.5 6.5 M 8 10 L 8 12.5 M 4.3 8.9 L 3 11 M 11.7 8.9 L 13 11";
    case Icon::Lock:
      return "M 3.5 7.5 L 12.5 7.5 L 12.5 14 L 3.5 14 Z M 5.3 7.5 L 5.3 5 Q 5.5 2.2 8 2.2 Q 10.5 2.2 10.7 5 "
             "L 10.7 7.5";
    case Icon::Unlock:
      return "M 3.5 7.5 L 12.5 7.5 L 12.5 14 L 3.5 14 Z M 5.3 7.5 L 5.3 5 Q 5.5 2.2 8 2.2 Q 9.8 2.2 10.5 3.7";
    case Icon::Right:
      return "M 6 4 L 10 8 L 6 12";
    case Icon::Down:
      return "M 4 6 L 8 10 L 12 6";
    case Icon::Group:
      return "M 6 10 L 6 2.5 M 6 10 L 14 10 M 6 10 L 2 14";
    case Icon::Mesh:
      return "M 8 1.7 L 13.7 4.7 L 13.7 11.3 L 8 14.3 L 2.3 11.3 L 2.3 4.7 Z M 2.3 4.7 L 8 7.8 L 13.7 4.7 M "
             "8 7.8 L 8 14.3";
    case Icon::Model:
      return "M 8 1.7 L 14.5 11 L 8.5 14.3 L 1.5 11 Z M 8 1.7 L 8.5 14.3";
    case Icon::Prefab:
      return "M 8 2 L 14.3 5.2 L 8 8.4 L 1.7 5.2 Z M 1.7 8.2 L 8 11.4 L 14.3 8.2 M 1.7 11.2 L 8 14.4 L 14.3 "
             "11.2";
    case Icon::Light:
      return "O 8 8 2.7 2.7 M 8 1 L 8 2.7 M 8 13.3 L 8 15 M 1 8 L 2.7 8 M 13.3 8 L 15 8 M 3 3 L 4.2 4.2 "
             "M 11.8 11.8 L 13 13 M 3 13 L 4.2 11.8 M 11.8 4.2 L 13 3";
    case Icon::Camera:
      return "M 1.5 4 L 10.5 4 L 10.5 12 L 1.5 12 Z M 10.5 7 L 14.5 4.7 L 14.5 11.3 L 10.5 9";
    case Icon::Script:
      return "M 4.7 4.5 L 1.5 8 L 4.7 11.5 M 11.3 4.5 L 14.5 8 L 11.3 11.5 M 9.2 3 L 6.8 13";
    case Icon::Warning:
      return "M 8 2 L 14.7 13.7 L 1.3 13.7 Z M 8 6.3 L 8 9.5 M 8 11.6 L 8 11.7";
    case Icon::Error:
      return "O 8 8 6.2 6.2 M 5.7 5.7 L 10.3 10.3 M 10.3 5.7 L 5.7 10.3";
    case Icon::Target:
      return "O 8 8 4.5 4.5 M 8 1 L 8 5.5 M 8 10.5 L 8 15 M 1 8 L 5.5 8 M 10.5 8 L 15 8";
    case Icon::Stamp:
      return "O 8 3.8 2.2 2.2 M 7 6 L 6.5 9 M 9 6 L 9.5 9 M 3 9 L 13 9 L 13 11.7 L 3 11.7 Z M 3 14.2 L 13 "
             "14.2";
    case Icon::Tiles:
      return "M 2 2 L 8 2 L 8 14 L 2 14 Z M 2 8 L 14 8 L 14 14 L 8 14 M 12 2 L 12 6 M 10 4 L 14 4";
    case Icon::Scatter:
      return "F O 4 4 1 1 O 10.5 3 0.6 0.6 O 8 8.3 1 1 O 13.2 8 0.6 0.6 O 3 11 0.6 0.6 O 11 13 1 1";
    case Icon::Surface:
      return "M 1 14 L 15 9 M 4.7 10.5 L 2.8 5.3 L 8 3.4 L 9.9 8.6 Z M 11.3 5 L 14.5 3.8";
    case Icon::Vertex:
      return "O 8 8 1.8 1.8 M 1.5 8 L 6.2 8 M 8 9.8 L 8 14.5 M 9.3 6.7 L 13.5 2.5";
    case Icon::Route:
      return "O 3 13 1.6 1.6 O 13 3 1.6 1.6 M 4.6 13 L 10 13 Q 15 10.5 10 8 L 6 8 Q 1 5.5 6 3 L 11.4 3";
    case Icon::Collider:
      return "M 6 3 L 3 3 L 3 6 M 10 3 L 13 3 L 13 6 M 13 10 L 13 13 L 10 13 M 6 13 L 3 13 L 3 10 "
             "O 8 3 0.5 0.5 O 8 13 0.5 0.5 O 3 8 0.5 0.5 O 13 8 0.5 0.5";
  }
  return "";
}

QPainterPath pathOf(const char* strokes) {
  QPainterPath path;
  std::istringstream words(strokes);
  words.imbue(std::locale::classic());
  const auto point = [&] {
    QPointF read;
    words >> read.rx() >> read.ry();
    return read;
  };
  for (char command = 0; words >> command;) {
    if (command == 'M') path.moveTo(point());
    if (command == 'L') path.lineTo(point());
    if (command == 'Z') path.closeSubpath();
    if (command != 'Q' && command != 'O') continue;
    const QPointF first = point();
    const QPointF second = point();
    if (command == 'Q') path.quadTo(first, second);
    if (command == 'O') path.addEllipse(first, second.x(), second.y());
  }
  return path;
}

class LineIconEngine : public QIconEngine {
 public:
  LineIconEngine(Icon icon, const QColor& color) : icon_(icon), color_(color) {}

  void paint(QPainter* painter, const QRect& box, QIcon::Mode mode, QIcon::State) override {
    paintIcon(*painter, icon_, box, mode == QIcon::Disabled ? colors::kFaint : color_);
  }
  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap pixmap(size);
    if (pixmap.isNull()) return pixmap;
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    paint(&painter, pixmap.rect(), mode, state);
    return pixmap;
  }
  QIconEngine* clone() const override { return new LineIconEngine(icon_, color_); }

 private:
  Icon icon_;
  QColor color_;
};

}  // namespace

void paintIcon(QPainter& painter, Icon icon, const QRectF& box, const QColor& color) {
  static std::map<Icon, QPainterPath> paths;
  const char* strokes = strokesOf(icon);
  if (!paths.contains(icon)) paths[icon] = pathOf(strokes);
  const double scale = std::min(box.width(), box.height()) / 16;
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.translate(box.center());
  painter.scale(scale, scale);
  painter.translate(-8, -8);
  painter.setPen(QPen(color, 1.3, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  painter.setBrush(strokes[0] == 'F' ? QBrush(color) : QBrush());
  painter.drawPath(paths[icon]);
  painter.restore();
}

QIcon makeIcon(Icon icon, const QColor& color) { return QIcon(new LineIconEngine(icon, color)); }

Icon sourceIcon(Source source) {
  constexpr std::array kIcons{Icon::Group, Icon::Mesh,   Icon::Model, Icon::Prefab,
                              Icon::Light, Icon::Camera, Icon::Script};
  return kIcons.at(static_cast<std::size_t>(source));
}

QColor sourceColor(Source source) {
  constexpr std::array kColors{colors::kDim,
                               QColor(0xc3, 0xca, 0xd6),
                               QColor(0x5f, 0xd0, 0xc0),
                               colors::kAccent,
                               QColor(0xf5, 0xd8, 0x6b),
                               QColor(0xc3, 0x9b, 0xf5),
                               QColor(0xf2, 0x92, 0xb8)};
  return kColors.at(static_cast<std::size_t>(source));
}

}  // namespace diorama::editor
