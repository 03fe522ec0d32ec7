/// The editor's colours and the look of its widgets.
#pragma once

#include <QColor>
#include <QString>
#include <array>

class QIcon;
class QLabel;
class QToolButton;

namespace diorama::editor {

namespace colors {
inline constexpr QColor kWindow{0x17, 0x19, 0x1e};
inline constexpr QColor kPanel{0x22, 0x25, 0x2c};
inline constexpr QColor kRaised{0x2e, 0x32, 0x3b};
inline constexpr QColor kText{0xdd, 0xe1, 0xe8};
inline constexpr QColor kDim{0x8d, 0x95, 0xa3};
inline constexpr QColor kFaint{0x59, 0x60, 0x6d};
inline constexpr QColor kAccent{0x5a, 0xa2, 0xff};
inline constexpr QColor kSelected{0x2c, 0x47, 0x6e};
/// Overridden values and warnings.
inline constexpr QColor kAmber{0xf2, 0xb3, 0x4c};
inline constexpr QColor kRed{0xf4, 0x62, 0x62};
inline constexpr QColor kGreen{0x7d, 0xd3, 0x5f};
inline constexpr QColor kViolet{0xb9, 0x83, 0xff};
/// X, Y and Z.
inline constexpr std::array<QColor, 3> kAxes{kRed, kGreen, kAccent};
}  // namespace colors

void applyTheme();

/// A flat button that shows an icon alone.
QToolButton* iconButton(const QIcon& icon, const QString& name, const QString& tip);
/// A label that shows its text as it is. The theme knows the roles "heading" and "detail".
QLabel* plainLabel(const QString& text, const char* role = "");

}  // namespace diorama::editor
