#include "ui/theme.hpp"

#include <QApplication>
#include <QFile>
#include <QPainter>
#include <QPalette>

#include "ui/preferences.hpp"

namespace tessera::ui {

void apply_theme() {
  static const QFont desktop_font = QApplication::font();
  QFont font = desktop_font;
  if (const int points = Preferences::read().font_size; points > 0) font.setPointSize(points);
  QApplication::setFont(font);
  QApplication::setStyle("Fusion");
  QPalette palette(QColor(0x2C, 0x31, 0x3A), colours::panel);
  for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText}) {
    palette.setColor(role, colours::ink);
    palette.setColor(QPalette::Disabled, role, QColor(0x66, 0x6D, 0x78));
  }
  palette.setColor(QPalette::Base, colours::well);
  palette.setColor(QPalette::AlternateBase, colours::panel);
  palette.setColor(QPalette::PlaceholderText, colours::faint);
  palette.setColor(QPalette::Highlight, QColor(0x2B, 0x46, 0x73));
  palette.setColor(QPalette::Link, QColor(0x7F, 0xAD, 0xFF));
  QApplication::setPalette(palette);
  QApplication::setWindowIcon(icon("tessera"));
  if (QFile sheet(":/theme.qss"); sheet.open(QFile::ReadOnly)) qApp->setStyleSheet(sheet.readAll());
}

QIcon icon(const char* name) {
  QIcon drawn(QString(":/icons/%1.svg").arg(name));
  // The style's own disabled icon is hardly darker on a dark ground.
  QPixmap faded = drawn.pixmap(48, 48);
  QPainter painter(&faded);
  painter.setCompositionMode(QPainter::CompositionMode_DestinationIn);
  painter.fillRect(faded.rect(), QColor(0, 0, 0, 80));
  painter.end();
  drawn.addPixmap(faded, QIcon::Disabled);
  return drawn;
}

QIcon swatch(QColor colour) {
  QPixmap square(32, 32);
  square.fill(Qt::transparent);
  QPainter painter(&square);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(Qt::NoPen);
  painter.setBrush(colour);
  painter.drawRoundedRect(3, 3, 26, 26, 6, 6);
  return square;
}

}  // namespace tessera::ui
