#include "ui/panels/presets.hpp"

#include <QLineEdit>
#include <QMenu>

#include "ui/dialogs/dialogs.hpp"
#include "ui/preferences.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

bool takes_presets(const Layer& layer) {
  const auto& metadata = layer.image.metadata();
  const bool may_be_ct = !metadata.raster && metadata.modality != "MR" && metadata.modality != "US";
  return may_be_ct && layer.display.colour_map < ColourMap::diverging;
}

QPushButton* make_preset_button(const std::function<Interval()>& current, const std::function<void(Interval)>& chosen) {
  QPushButton* button = make_button("Preset", "Windows for CT, in Hounsfield units.");
  auto* menu = new QMenu(button);
  button->setMenu(menu);
  QObject::connect(menu, &QMenu::aboutToShow, menu, [=] {
    menu->clear();
    auto* removing = new QMenu("Delete", menu);
    const QMap<QString, Interval> presets = window_presets();
    for (const auto& [name, window] : presets.asKeyValueRange()) {
      const QString title = QString(name).replace("&", "&&");
      menu->addAction(QString("%1\t%2 to %3").arg(title).arg(window.low).arg(window.high),
                      [chosen, window] { chosen(window); });
      removing->addAction(title, [name, rest = presets]() mutable {
        rest.remove(name);
        set_window_presets(rest);
      });
    }
    menu->addSeparator();
    menu->addAction("Keep this window as...", [=] {
      auto* name = new QLineEdit;
      ask_with(button, "Keep this window",
               {make_paragraph("Its name. An existing preset of that name is replaced."), name}, [=] {
                 QMap<QString, Interval> all = presets;
                 all[name->text()] = current();
                 if (!name->text().isEmpty()) set_window_presets(all);
               });
    });
    menu->addMenu(removing);
  });
  return button;
}

}  // namespace tessera::ui
