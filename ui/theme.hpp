#pragma once

#include <QColor>
#include <QIcon>

namespace tessera::ui {

/// The colours of resources/theme.qss, for widgets that paint themselves.
namespace colours {
constexpr QColor canvas(0x08, 0x09, 0x0B), well(0x13, 0x15, 0x19), panel(0x1B, 0x1E, 0x23), line(0x33, 0x38, 0x41);
constexpr QColor ink(0xE3, 0xE6, 0xEA), faint(0x98, 0xA0, 0xAC);
constexpr QColor blue(0x4C, 0x8D, 0xFF), green(0x3F, 0xC3, 0x80), amber(0xFF, 0xC2, 0x4B), red(0xF2, 0x59, 0x5F);
}  // namespace colours

/// Gives the whole application its look.
void apply_theme();

/// One of resources/icons, by its name without the ending.
QIcon icon(const char* name);

/// A small square of a label's colour.
QIcon swatch(QColor colour);

}  // namespace tessera::ui
