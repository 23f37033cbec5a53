#include "ui/panels/side_tabs.hpp"

#include <QTabBar>
#include <QTabWidget>

#include "core/document/picture_quality.hpp"
#include "ui/panels/curve_panel.hpp"
#include "ui/panels/label_panel.hpp"
#include "ui/panels/lesion_panels.hpp"
#include "ui/panels/object_panel.hpp"
#include "ui/panels/point_panel.hpp"
#include "ui/panels/quality_panels.hpp"
#include "ui/panels/records.hpp"
#include "ui/panels/spectrum_panel.hpp"

namespace tessera::ui {

QWidget* make_side_tabs(Model& model, Exports& exports, Recipes& recipes, Reviewing& reviewing, Measuring& measuring,
                        Checking& checking, const QList<QAction*>& label_actions) {
  auto* tabs = new QTabWidget;
  tabs->setObjectName("tables");
  tabs->setDocumentMode(true);
  tabs->tabBar()->setDrawBase(false);
  const auto add_while = [&](QWidget* page, const char* title, const std::function<bool()>& wanted,
                             bool comes_forward = false) {
    const int tab = tabs->addTab(page, title);
    model.follow(Change::current | Change::display | Change::marks, tabs, [=] {
      if (tabs->isTabVisible(tab) == wanted()) return;
      const bool was_forward = tabs->currentIndex() == tab;
      tabs->setTabVisible(tab, wanted());
      if (comes_forward && (wanted() || was_forward)) tabs->setCurrentIndex(wanted() ? tab : 0);
    });
  };
  tabs->addTab(new LabelPanel(
                   model, [&] { exports.ask(model.labels(), Exports::First::label_table); }, label_actions),
               "Labels");
  add_while(
      make_candidate_panel(model, reviewing, exports), "Candidates", [&] { return reviewing.candidates() != nullptr; },
      true);
  add_while(
      make_lesion_panel(model, measuring, exports), "Lesions",
      [&] { return model.source() && model.source()->marks().lesions; }, true);
  add_while(make_point_panel(model, checking, exports), "Points", [&] { return checking.sample() != nullptr; }, true);
  add_while(new ObjectPanel(model, [&](const Layer* layer) { exports.ask(layer); }), "Objects",
            [&] { return layer_with_attributes(model) != nullptr; });
  add_while(make_spectrum_panel(model), "Spectrum", [&] { return has_spectrum(model); });
  add_while(
      make_quality_panel(model, exports), "Quality",
      [&] { return model.source() && model.source()->marks().recording; }, true);
  add_while(make_measurement_list(model, [&] { exports.ask(model.source(), Exports::First::measurements); }),
            "Measurements", [&] { return model.source() && !model.source()->marks().measurements.empty(); });
  add_while(make_profile_panel(model, exports), "Profile",
            [&] { return model.source() && last_ruler(*model.source()); });
  auto* curves = new CurvePanel(model);
  curves->table_wanted.listen(tabs, [&](const NamedData& table) { exports.ask(table); });
  add_while(curves, "Curves", [&] { return model.cine() != nullptr; });
  tabs->addTab(make_history_list(model, [&] { recipes.copy_as_python(); }, [&] { recipes.ask_to_save(); }), "History");
  return tabs;
}

}  // namespace tessera::ui
