#include "ui/workflows/measuring.hpp"

#include "core/document/lesion_visits.hpp"
#include "core/labels/lesions.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

Measuring::Measuring(Model& model) : model_(model) {
  measure =
      make_action(this, "Measure the lesions (RECIST)", "Shift+B",
                  "Lay calipers on each connected part of the labels: its long and short axis in the axial plane.",
                  [this] { start(); });
  model.report_failures(jobs_, "Not measured: ");
  model.follow(Change::current, this, [this] { measure->setEnabled(model_.source() != nullptr); });
}

void Measuring::start() {
  const auto follow_up = model_.follow_up();
  if (follow_up && follow_up->sheet.has_two_visits) return pairing_wanted();
  const Layer* chosen = model_.labels();
  if (!chosen || !can_hold_lesions(*chosen)) chosen = lesion_labels_of(model_.document, model_.source_id());
  if (!chosen)
    return model_.said(Severity::warning,
                       "There are no labels to measure. Outline the lesions with Strokes (D), and "
                       "accept them with Return.");
  jobs_.start([this, labels = *chosen, scan = model_.source()->image](Context&) {
    Lesions lesions = Lesions::in(labels_of(labels), scan);
    const std::size_t specks = lesions.drop_specks();
    return [this, labels, specks, visit = lesions.visit()] {
      if (!model_.document.find(labels.source)) return;
      place_calipers(model_.document, labels, visit);
      if (specks > 0) model_.said(Severity::warning, qt(specks_remark(specks)));
      if (labels.source != model_.source_id() || visit.calipers.empty()) return;
      model_.navigation.go_to((visit.calipers[0].points[0] + visit.calipers[0].points[1]) * 0.5);
      model_.said(Severity::hint, "The Diameters tool (B) moves the calipers' ends.");
    };
  });
}

}  // namespace tessera::ui
