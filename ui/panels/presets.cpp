#include "ui/panels/presets.hpp"
#include <QLineEdit>
#include <QMenu>
#include <QSettings>
#include "ui/dialogs/dialogs.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

/// Each name's black and white value.
QVariantMap presets() {
  const QVariantMap usual{{"Abdomen", QPointF(-160, 240)}, {"Angiography", QPointF(0, 600)},
                          {"Bone", QPointF(-500, 1300)},   {"Brain", QPointF(0, 80)},
                          {"Liver", QPointF(-15, 135)},    {"Lung", QPointF(-1350, 150)}};
  return QSettings().value("presets", usual).toMap();
}

/// An invalid window deletes it.
void set_preset(const QString& name, const QVariant& window) {
  QVariantMap all = presets();
  window.isValid() ? void(all[name] = window) : void(all.remove(name));
  QSettings().setValue("presets", all);
}

}  // namespace

QPushButton* make_preset_button(const std::function<Interval()>& current, const std::function<void(Interval)>& chosen) {
  QPushButton* button = make_button("Preset", "Windows for CT, in Hounsfield units.");
  auto* menu = new QMenu(button);
  button->setMenu(menu);
  QObject::connect(menu, &QMenu::aboutToShow, menu, [=] {
    menu->clear();
    auto* removing = new QMenu("Delete", menu);
    for (const auto& [name, value] : presets().asKeyValueRange()) {
      const QString title = QString(name).replace("&", "&&");
      const QPointF window = value.toPointF();
      menu->addAction(QString("%1\t%2 to %3").arg(title).arg(window.x()).arg(window.y()),
                      [=] { chosen({window.x(), window.y()}); });
      removing->addAction(title, [name] { set_preset(name, {}); });
    }
    menu->addSeparator();
    menu->addAction("Keep this window as...", [=] {
      auto* name = new QLineEdit;
      ask_with(button, "Keep this window",
               {make_paragraph("Its name. An existing preset of that name is replaced."), name}, [=] {
                 if (!name->text().isEmpty()) set_preset(name->text(), QPointF(current().low, current().high));
               });
    });
    menu->addMenu(removing);
  });
  return button;
}

}  // namespace tessera::ui
