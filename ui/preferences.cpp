#include "ui/preferences.hpp"

#include <QPointF>
#include <QSettings>

namespace tessera::ui {

Preferences Preferences::read() {
  const QSettings settings;
  return {settings.value("device").toString(), settings.value("ct window").toString(),
          settings.value("font size").toInt(), settings.value("suv", true).toBool(),
          settings.value("anonymous").toBool()};
}

void Preferences::write() const {
  QSettings settings;
  settings.setValue("device", device);
  settings.setValue("ct window", ct_window);
  settings.setValue("font size", font_size);
  settings.setValue("suv", pet_in_suv);
  settings.setValue("anonymous", anonymous);
}

QMap<QString, Interval> window_presets() {
  const QVariantMap usual{{"Abdomen", QPointF(-160, 240)}, {"Angiography", QPointF(0, 600)},
                          {"Bone", QPointF(-500, 1300)},   {"Brain", QPointF(0, 80)},
                          {"Liver", QPointF(-15, 135)},    {"Lung", QPointF(-1350, 150)}};
  const QVariantMap stored = QSettings().value("presets", usual).toMap();
  QMap<QString, Interval> presets;
  for (const auto& [name, value] : stored.asKeyValueRange())
    presets[name] = {value.toPointF().x(), value.toPointF().y()};
  return presets;
}

void set_window_presets(const QMap<QString, Interval>& presets) {
  QVariantMap stored;
  for (const auto& [name, window] : presets.asKeyValueRange()) stored[name] = QPointF(window.low, window.high);
  QSettings().setValue("presets", stored);
}

}  // namespace tessera::ui
