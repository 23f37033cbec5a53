#include "ui/panels/curve_panel.hpp"

#include "core/document/curves.hpp"
#include "core/document/placement.hpp"

namespace tessera::ui {

CurvePanel::CurvePanel(Model& model)
    : model_(model),
      place_(make_choice({"At the crosshair", "In each ellipse", "Under each label"},
                         "Where the values are taken. An ellipse or a label gives their mean.",
                         [this](int) { refresh(); })),
      plot_(new Plot),
      remark_(make_paragraph()),
      save_(make_button("Export the curves...", "Save them all as CSV.",
                        [this] { table_wanted(NamedData("curves", curves_)); })) {
  place_->setObjectName("curve of");
  plot_->setObjectName("curves");
  auto* layout = new QVBoxLayout(this);
  for (QWidget* widget : std::array<QWidget*, 3>{place_, plot_, remark_}) layout->addWidget(widget);
  layout->addStretch();
  layout->addWidget(make_row({nullptr, save_}));
  settled_.setSingleShot(true);
  connect(&settled_, &QTimer::timeout, this, &CurvePanel::refresh);
  model.redraw.listen(this, [this] {
    if (isVisible() && !settled_.isActive()) settled_.start(20);
  });
  model.follow(Change::history, this, [this] { refresh(); });
  jobs_.failed.listen(this, [this](const QString& cause) { show_curves({}, cause); });
}

void CurvePanel::showEvent(QShowEvent* /*event*/) { refresh(); }

void CurvePanel::refresh() {
  const Layer* cine = model_.cine();
  if (!isVisible() || !cine || model_.document.in_gesture()) return;
  Basis basis{static_cast<Place>(place_->currentIndex()), cine->id, 0, model_.document.edits()};
  if (basis.place == Place::crosshair) basis.crosshair = model_.navigation.cursor_world();
  if (basis.place == Place::labels && model_.labels()) basis.labels = model_.labels()->id;
  if (std::exchange(basis_, basis) == basis) return mark_frame();
  jobs_.cancel();
  save_->setEnabled(false);
  if (cine->link() && basis.place != Place::crosshair)
    return show_curves({}, "A linked study has a curve only at the crosshair.");
  jobs_.start([this, work = work_for(*cine)](Context& context) {
    return [this, curves = work(context)] { show_curves(curves); };
  });
}

std::function<Table(Context&)> CurvePanel::work_for(const Layer& cine) const {
  const Image image = cine.image;
  if (basis_.place == Place::crosshair)
    return
        [image, at = placement_of(cine, basis_.crosshair)(basis_.crosshair)](Context&) { return curve_at(image, at); };
  if (basis_.place == Place::ellipses) {
    return [image, readings = readings_of(model_.family())](Context&) { return curves_in_ellipses(image, readings); };
  }
  if (!model_.labels()) return [](Context&) { return Table(); };
  return [image, layer = *model_.labels()](Context& context) {
    return curves_of_labels(image, labels_of(layer), context.stop);
  };
}

void CurvePanel::show_curves(Table curves, const QString& remark) {
  curves_ = std::move(curves);
  const auto count = std::ssize(curves_.columns) - 1;
  const std::array hints{"The crosshair lies outside this image.", "Draw an ellipse (0).", "Make or add some labels."};
  QString words = remark.isEmpty() && count < 1 ? hints.at(static_cast<int>(basis_.place)) : remark;
  if (count > Plot::most_series)
    words = QString("The first %1 of %2 are plotted; the export has all.").arg(Plot::most_series).arg(count);
  show_text(remark_, words);
  save_->setEnabled(count > 0);
  mark_frame();
}

void CurvePanel::mark_frame() {
  const Layer* cine = model_.document.find(basis_.cine);
  if (!cine || curves_.columns.size() < 2 || curves_.rows() != static_cast<std::size_t>(cine->image.frames()))
    return plot_->hide();
  const auto plotted =
      std::span(curves_.columns).first(std::min<std::size_t>(curves_.columns.size(), Plot::most_series + 1));
  plot_->show_curve({{plotted.begin(), plotted.end()}, false, plotted[0].values[cine->display.frame]},
                    Plot::Scale::shared);
}

}  // namespace tessera::ui
