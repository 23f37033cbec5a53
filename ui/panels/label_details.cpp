#include "ui/panels/label_details.hpp"

#include <QGridLayout>

#include "core/base/text.hpp"
#include "core/labels/details.hpp"
#include "core/labels/layering.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

std::string details_text(const Layer& layer, Label label, const std::stop_token& stop) {
  const auto inside = [label, shown = layer.shown()](Label stored) { return shown(stored) == label; };
  const RunsByLabel covered = covered_shapes(layer.image);
  const Runs runs =
      covered.contains(label) ? covered.at(label) : runs_where(layer.image, inside, layer_sums(layer).of(label));
  if (runs.empty()) return {};
  const LabelDetails details = details_of(runs, layer.statistics().of.image, stop);
  const std::string unit = voxel_sides(layer.image).unit;
  std::string words = text("Longest {} {:.4g} {}", layer.image.geometry().space == Space::map ? "span" : "diameter",
                           details.diameter, unit);
  if (!std::isnan(details.surface)) words += text(", surface {} {}²", count_text(std::llround(details.surface)), unit);
  if (!std::isnan(details.long_axis))
    words += text("\nAxial axes {:.1f} × {:.1f} mm", details.long_axis, details.short_axis);
  const std::string name = layer.style(label).name;
  if (std::isnan(details.median)) return name + "\n" + words;
  if (!std::isnan(details.peak)) words = text("Peak in 1 mL {:.5g}\n{}", details.peak, words);
  return text("{}: {:.5g} to {:.5g}, median {:.5g}\n{}", name, details.minimum, details.maximum, details.median, words);
}

}  // namespace

LabelDetailsView::LabelDetailsView(Model& model)
    : model_(model), measured_(make_paragraph()), details_(make_paragraph({}, "")) {
  measured_->setObjectName("measured on");
  details_->setObjectName("label details");
  auto* menu = new QMenu(this);
  connect(menu, &QMenu::aboutToShow, this, [this, menu] { list_images(*menu); });
  QPushButton* change = make_button("Measure on", "Take the values from another layer, or from the frame on show.");
  change->setProperty("role", "narrow");
  change->setMenu(menu);
  auto* layout = flush_layout<QGridLayout>(this);
  layout->addWidget(details_, 0, 0, 1, 2);
  layout->addWidget(measured_, 1, 0);
  layout->addWidget(change, 1, 1);
  layout->setColumnStretch(0, 1);
  for (Jobs* jobs : {&detailing_, &measuring_}) model.report_failures(*jobs, "Not measured: ");
  model.follow(Change::labels | Change::current | Change::display | Change::selection | Change::history, this,
               [this] { refresh(); });
}

void LabelDetailsView::refresh() {
  const Layer* layer = model_.labels();
  setVisible(layer != nullptr);
  const std::string unit = layer ? layer->statistics().of.image.metadata().value_unit() : "";
  show_text(measured_,
            layer ? qt("Values of " + layer->statistics().of.title() + (unit.empty() ? "" : ", in " + unit)) : "");
  const Selection& selected = model_.highlight().selected;
  Subject subject;
  if (layer && selected.size() == 1 && selected.begin()->layer == layer->id && !model_.document.in_gesture()) {
    const auto* tree = layer->as<RegionTree>();
    subject = {*selected.begin(), layer->as<Labelling>()->statistics, tree ? tree->grouping.cut : nullptr};
  }
  if (std::exchange(subject_, subject) == subject) return;
  show_details({});
  detailing_.cancel();
  if (!subject.pick) return;
  detailing_.start([this, copy = *layer, label = subject.pick->label](Context& context) {
    return [this, words = qt(details_text(copy, label, context.stop))] { show_details(words); };
  });
}

void LabelDetailsView::show_details(const QString& words) {
  show_text(details_, words);
  // A short panel would otherwise squeeze lines that wrap. The old minimum would count in the new one.
  details_->setMinimumHeight(0);
  details_->setMinimumHeight(std::max(0, details_->heightForWidth(width())));
}

void LabelDetailsView::list_images(QMenu& menu) {
  menu.clear();
  for (const Layer* layer : model_.family()) {
    if (!layer->is<Intensities>() || layer->link()) continue;
    menu.addAction(qt(measured_on(*layer).title()).replace("&", "&&"), this, [this, id = layer->id] {
      if (model_.document.find(id) && model_.labels()) measure_on(*model_.document.find(id));
    });
  }
}

void LabelDetailsView::measure_on(const Layer& image) {
  measuring_.start([this, layer = *model_.labels(), on = measured_on(image)](Context& context) mutable {
    const auto before = layer.as<Labelling>()->statistics;
    measure_layer(layer, on, context.stop);
    return [this, before, id = layer.id, after = layer.as<Labelling>()->statistics] {
      const Layer* now = model_.document.find(id);
      if (!now || now->as<Labelling>()->statistics != before || model_.document.in_gesture())
        return model_.said(Severity::warning,
                           "The labels were changed while they were measured. Choose the layer again.");
      model_.document.set("Measure on " + after->of.name, id, &Labelling::statistics, after);
    };
  });
}

}  // namespace tessera::ui
