#include "ui/panels/curve_panel.hpp"

#include <ranges>

#include "core/base/text.hpp"
#include "core/document/curves.hpp"
#include "core/document/picture_quality.hpp"
#include "core/document/placement.hpp"
#include "core/image/m_mode.hpp"

namespace tessera::ui {

CurvePanel::CurvePanel(Model& model)
    : model_(model),
      place_(make_choice(
          {"At the crosshair", "In each ellipse", "Under each label", "Size of each label", "M-mode along a ruler"},
          "Where the values are taken. An ellipse or a label gives their mean.", [this](int) { refresh(); })),
      plot_(new Plot),
      m_mode_(new MModeView(model)),
      remark_(make_paragraph()),
      save_(make_button("Export the curves...", "Save them all as CSV.",
                        [this] { table_wanted(NamedData("curves", curves_)); })),
      open_(make_button("Open as an image", "Show the M-mode large, where it can be exported.",
                        [this] { m_mode_->open(); })) {
  open_->hide();
  plot_->clicked.listen(this, [this](int frame) { model_.show_frame(frame); });
  place_->setObjectName("curve of");
  plot_->setObjectName("curves");
  auto* layout = new QVBoxLayout(this);
  for (QWidget* widget : std::array<QWidget*, 4>{place_, plot_, m_mode_, remark_})
    layout->addWidget(widget, widget == m_mode_ ? 9 : 0);
  layout->addStretch(1);
  layout->addWidget(make_row({nullptr, save_, open_}));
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
  if ((basis.place == Place::labels || basis.place == Place::sizes) && model_.labels()) {
    basis.labels = model_.labels()->id;
    basis.frames = model_.labels()->as<Labelling>()->frames;
  }
  if (std::exchange(basis_, basis) == basis) return mark_frame();
  jobs_.cancel();
  save_->setEnabled(false);
  save_->setVisible(basis.place != Place::ruler);
  open_->hide();
  m_mode_->hide();
  if (cine->link() && basis.place != Place::crosshair)
    return show_curves({}, "A linked study has a curve only at the crosshair.");
  if (basis.place == Place::sizes) return show_sizes(*cine);
  if (basis.place == Place::ruler) return show_m_mode(*cine);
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
    return curves_of_labels(image, labels_in_all_frames(layer), context.stop);
  };
}

void CurvePanel::show_sizes(const Layer& cine) {
  const LabelFrames* frames = basis_.frames.get();
  if (!frames || frames->count() != cine.image.frames()) return show_curves({});
  const Labels names = labels_of(*model_.labels());
  const Table sizes = size_curves(*frames, names, cine.image, 1);
  if (frames->labels().empty()) return show_curves({});
  const auto keys = std::views::keys(frames->keys);
  const std::string first = names.style(*frames->labels().begin()).name;
  show_curves(
      sizes,
      qt(first + ": " +
         Contraction::of(sizes.columns.at(sizes.places).values, {keys.begin(), keys.end()}).words(names.image, 1) +
         "."));
}

void CurvePanel::show_m_mode(const Layer& cine) {
  const Measurement* ruler = last_ruler(*model_.source());
  if (!ruler) return show_curves({});
  jobs_.start([this, image = cine.image, ends = ruler->points](Context&) {
    return [this, picture = m_mode(image, ends[0], ends[1]), along = distance_in(image, ends[0], ends[1])] {
      show_curves({}, qt(text("Down: the last ruler, {:.3g} {}. Across: {} frames.", along.amount, along.unit,
                              picture.size().x)));
      m_mode_->show_image(picture);
      open_->show();
    };
  });
}

void CurvePanel::show_curves(Table curves, const QString& remark) {
  curves_ = std::move(curves);
  const auto count = std::ssize(curves_.columns) - curves_.places;
  const std::array hints{"The crosshair lies outside this image.", "Draw an ellipse (0).", "Make or add some labels.",
                         "Track some labels, or give them their own shape in each frame.",
                         "Draw a line with the ruler."};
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
  Table marked = curves_;
  marked.mark = curves_.columns[0].values[cine->display.frame];
  plot_->show_curve(std::move(marked), Plot::Scale::shared);
}

}  // namespace tessera::ui
