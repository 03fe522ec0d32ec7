/// Line icons, drawn at whatever size and pixel density is asked for.
#pragma once

#include <QColor>
#include <QIcon>
#include <cstdint>
#include <diorama/world_types.hpp>

#include "base/theme.hpp"

class QPainter;
class QRectF;

namespace diorama::editor {

enum class Icon : std::uint8_t {
  Select,
  Move,
  Rotate,
  Scale,
  Globe,
  Magnet,
  Grid,
  Play,
  Pause,
  Step,
  Stop,
  Plus,
  Cross,
  Undo,
  Redo,
  Save,
  Folder,
  Search,
  Eye,
  EyeShut,
  Lock,
  Unlock,
  Right,
  Down,
  Group,
  Mesh,
  Model,
  Prefab,
  Light,
  Camera,
  Script,
  Warning,
  Error,
  Target,
  Stamp,
  Tiles,
  Scatter,
  Surface,
  Vertex,
  Route,
  Collider
};

void paintIcon(QPainter& painter, Icon icon, const QRectF& box, const QColor& color);
QIcon makeIcon(Icon icon, const QColor& color = colors::kText);

Icon sourceIcon(Source source);
QColor sourceColor(Source source);

}  // namespace diorama::editor
