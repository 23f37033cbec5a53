#include "ui/dialogs/preferences_dialog.hpp"

#include <QFormLayout>

#include "ui/dialogs/dialogs.hpp"
#include "ui/theme.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

/// Its first item stands for no choice.
QComboBox* preference_choice(const char* name, const QStringList& items, const QString& chosen, const QString& help) {
  QComboBox* box = make_choice(items, help);
  box->setObjectName(name);
  box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  box->setCurrentText(chosen);
  return box;
}

QString preference_in(const QComboBox* box) { return box->currentIndex() > 0 ? box->currentText() : QString(); }

}  // namespace

void ask_for_preferences(Model& model, QWidget* window) {
  const Preferences& now = model.preferences();
  QComboBox* device = preference_choice("device", {"Both at first, then the faster", "CPU", "GPU", "Both"}, now.device,
                                        "Where tasks run until you choose otherwise in the panel.");
  QComboBox* size = preference_choice("text size", {"As the desktop has it", "8", "9", "10", "11", "12", "14"},
                                      QString::number(now.font_size), "In points.");
  QComboBox* ct =
      preference_choice("ct window", QStringList("The file's window, or soft tissue") + window_presets().keys(),
                        now.ct_window, "The window that a CT opens in.");
  QCheckBox* suv = make_check("Open PET in SUV", "Turn it into standardised uptake values, where its tags allow.");
  QCheckBox* anonymous = make_check("Hide the patient's identity", "In the views, the chooser and the PDF.");
  suv->setChecked(now.pet_in_suv);
  anonymous->setChecked(now.anonymous);
  auto* choices = new QWidget;
  auto* form = flush_layout<QFormLayout>(choices);
  form->addRow("Tasks run on", device);
  form->addRow("Text size", size);
  form->addRow("A CT opens in", ct);
  form->addRow(suv);
  form->addRow(anonymous);
  for (int row = 2; row < form->rowCount(); ++row) form->setRowVisible(row, !model.shows_map());
  ask_with(window, "Preferences", {choices}, [=, &model] {
    const int size_before = model.preferences().font_size;
    model.set_preferences({preference_in(device), preference_in(ct), preference_in(size).toInt(), suv->isChecked(),
                           anonymous->isChecked()});
    if (model.preferences().font_size != size_before) apply_theme();
  });
}

}  // namespace tessera::ui
