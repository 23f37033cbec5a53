#include "ui/tools/paint_limits.hpp"

#include "core/image/resample.hpp"
#include "ui/theme.hpp"

namespace tessera::ui {

PaintLimits::PaintLimits(Model& model)
    : model_(model),
      over_(make_choice({}, "Which voxels may change.")),
      in_range_(make_check("Range",
                           "Change only voxels whose values lie in a range, in the layer that was chosen last.",
                           [this](bool on) { show_range(on); })),
      low_(new NumberBox(-1e15, 1e15, "The lowest value.")),
      high_(new NumberBox(-1e15, 1e15, "The highest value.")) {
  over_->setObjectName("paint over");
  over_->setMinimumContentsLength(10);
  over_->setFocusPolicy(Qt::TabFocus);
  low_->setObjectName("paint from");
  high_->setObjectName("paint to");
  auto* layout = flush_layout<QHBoxLayout>(this);
  layout->addWidget(make_row({over_, in_range_, low_, high_}));
  for (NumberBox* box : {low_, high_}) box->make_compact();
  show_range(false);
  model.follow(Change::labels | Change::current, this, [this] { list_labels(); });
}

Limits PaintLimits::limits() const {
  Limits limits{.values = model_.values()->id};
  if (over_->currentIndex() > 0) limits.over = over_->currentData().toUInt();
  if (in_range_->isChecked()) limits.range = Interval{low_->value(), high_->value()};
  return limits;
}

void PaintLimits::list_labels() {
  const Layer* layer = model_.assigned();
  const LabelStyles styles = layer ? layer->styles() : LabelStyles();
  const bool same_image =
      std::exchange(source_, model_.source_id()) == model_.source_id() || model_.source_id() == model_.successor;
  if (same_image && styles == listed_ && over_->count() > 0) return;
  if (!same_image) show_range(false);
  const QVariant chosen = same_image ? over_->currentData() : QVariant();
  listed_ = styles;
  over_->clear();
  over_->addItem("Anywhere", -1);
  over_->addItem("Unlabelled", 0);
  for (const auto& [label, style] : styles)
    over_->addItem(swatch(QColor(style.colour)), "Over " + qt(style.name), static_cast<int>(label));
  over_->setCurrentIndex(std::max(0, over_->findData(chosen)));
}

void PaintLimits::show_range(bool on) {
  in_range_->setChecked(on);
  for (NumberBox* box : {low_, high_}) box->setVisible(on);
  if (!on || !model_.source()) return;
  // It starts around the value at the crosshair.
  const Image image = model_.values()->shown_frame();
  const Interval window = model_.values()->display.window;
  const auto at = voxel_at(image, model_.navigation.cursor_world());
  const float value = at ? image.view().at(image.size().offset(*at)) : no_value;
  const double middle = has_value(value) ? value : (window.low + window.high) / 2;
  const double reach = (window.high - window.low) / 10;
  set_quietly(low_, rounded_within(middle - reach, window));
  set_quietly(high_, rounded_within(middle + reach, window));
}

}  // namespace tessera::ui
