#include "ui/views/regions_bar.hpp"
#include "core/base/text.hpp"

namespace tessera::ui {
namespace {

constexpr int slider_steps = 1000;

const RegionTree& tree_of(const Layer* regions) { return *regions->as<RegionTree>(); }

}  // namespace

RegionsBar::RegionsBar(Model& model)
    : model_(model),
      slider_(make_slider(slider_steps, "Drag for larger or smaller regions. Labels made by hand stay as they are.",
                          [this](int step) { slide_to(step); })),
      count_(new NumberBox(1, 4e9, "The number of regions.", [this](double count) { cut_to(count); })),
      title_(make_label({}, "note")),
      level_(make_label()) {
  level_->setObjectName("level");
  level_->setMinimumWidth(fontMetrics().horizontalAdvance("888.8: 888,888 segments"));
  slider_->setObjectName("regions slider");

  count_->setObjectName("region count");
  count_->setDecimals(0);
  connect(slider_, &QSlider::sliderPressed, this, [this] { gesture_.emplace(model_.document, "Number of regions"); });
  connect(slider_, &QSlider::sliderReleased, this, [this] { gesture_.reset(); });
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins({});
  slider_->setMinimumWidth(170);
  layout->addWidget(title_);
  layout->addWidget(slider_, 1);
  layout->addWidget(count_);
  layout->addWidget(level_);
  hide();
  model.follow(Change::labels | Change::display | Change::current, this, [this] { refresh(); });
}

const Layer* RegionsBar::regions() const {
  return topmost(model_.family(), [](const Layer& layer) { return layer.is<RegionTree>() && layer.display.visible; });
}

void RegionsBar::refresh() {
  const Layer* layer = regions();
  setVisible(layer && tree_of(layer).hierarchy->levels.size() != 1);
  if (isHidden()) return;
  const std::vector<Level>& levels = tree_of(layer).hierarchy->levels;
  const QSignalBlocker quiet(slider_);
  title_->setText(levels.empty() ? "Regions" : "Scale");
  count_->setVisible(levels.empty());
  level_->setVisible(!levels.empty());
  slider_->setMaximum(levels.empty() ? slider_steps : static_cast<int>(levels.size()) - 1);
  slider_->setSingleStep(levels.empty() ? 10 : 1);
  slider_->setPageStep(levels.empty() ? 50 : 1);
  if (const auto level = std::ranges::find(levels, tree_of(layer).grouping.chosen, &Level::cut);
      level != levels.end()) {
    slider_->setValue(static_cast<int>(level - levels.begin()));
    return level_->setText(qt(text("{:.4g}: {} segments", level->scale, count_text(level->cut->regions))));
  }
  const double count = tree_of(layer).grouping.chosen->regions;
  const double most = std::max(2.0, 1.0 * tree_of(layer).hierarchy->basins);
  set_quietly(count_, count);
  // Many places of the slider give one count when regions are few; it stays where the user put it.
  if (std::round(std::pow(most, 1.0 * slider_->value() / slider_steps)) != count) {
    set_quietly(slider_, qRound(slider_steps * std::log(count) / std::log(most)));
  }
}

void RegionsBar::slide_to(int step) {
  const Layer* layer = regions();
  if (!layer) return;
  if (!tree_of(layer).hierarchy->levels.empty()) return show_cut(tree_of(layer).hierarchy->levels[step].cut);
  cut_to(std::pow(tree_of(layer).hierarchy->basins, 1.0 * step / slider_steps));
}

void RegionsBar::cut_to(double count) {
  const Layer* layer = regions();
  if (!layer) return;
  auto cut =
      std::make_shared<const Cut>(cut_by_count(*tree_of(layer).hierarchy, static_cast<Label>(std::llround(count))));
  if (*cut == *tree_of(layer).grouping.chosen) return set_quietly(count_, cut->regions);
  show_cut(std::move(cut));
}

void RegionsBar::show_cut(std::shared_ptr<const Cut> cut) {
  const Layer* layer = regions();
  model_.regroup("Number of regions", layer->id, Grouping::of(std::move(cut), tree_of(layer).grouping.split));
}

}  // namespace tessera::ui
