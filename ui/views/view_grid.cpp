#include "ui/views/view_grid.hpp"
#include "ui/views/attribute_card.hpp"

namespace tessera::ui {

ViewGrid::ViewGrid(Model& model, const ToolHolder& tools)
    : model_(model), grid_(new QGridLayout(this)), volume_(new VolumeView(model, tools)) {
  grid_->setContentsMargins({});
  grid_->setSpacing(2);
  const auto adopt = [this](auto* view, QWidget* maximises) {
    view->setParent(this);
    view->hide();
    view->double_clicked.listen(this, [this, maximises] { toggle_maximised(maximises); });
  };
  for (int i = 0; i < 3; ++i) {
    slices_[i] = new SliceView(model, tools, orientations[i]);
    beside_[i] = new SliceView(model, tools, orientations[i], true);
    for (SliceView* view : {slices_[i], beside_[i]}) adopt(view, slices_[i]);
  }
  adopt(volume_, volume_);
  new AttributeCard(model, this);
  model.redraw.listen(this, [this] { arrange(); });
}

void ViewGrid::fit() {
  for (SliceView* view : slices_) view->fit();
  volume_->fit();
}

void ViewGrid::set_arrangement(int arrangement) {
  maximised_ = choices()[std::clamp(arrangement, 0, 4)];
  arrange();
}

int ViewGrid::arrangement() const {
  const auto all = choices();
  return static_cast<int>(std::ranges::find(all, maximised_) - all.begin());
}

std::array<QWidget*, 5> ViewGrid::choices() const { return {nullptr, slices_[0], slices_[1], slices_[2], volume_}; }

void ViewGrid::toggle_maximised(QWidget* view) {
  if (!model_.source() || model_.source()->image.size().z == 1) return;
  maximised_ = maximised_ ? nullptr : view;
  arrange();
}

std::vector<QWidget*> ViewGrid::views_on_show() const {
  std::vector<QWidget*> views;
  for (const Cell& cell : cells_) views.push_back(cell.view);
  return views;
}

std::vector<ViewGrid::Cell> ViewGrid::wanted_cells() const {
  const bool paired = std::ranges::any_of(model_.shown(), [](const Layer* layer) {
    return layer->display.visible && layer->display.overlay == Overlay::beside;
  });
  QWidget* only = model_.source()->image.size().z == 1 ? slices_[0] : maximised_;
  if (!paired && !only) return {{slices_[0], 0, 0}, {volume_, 0, 1}, {slices_[1], 1, 0}, {slices_[2], 1, 1}};
  if (!paired || only == volume_) return {{only, 0, 0}};
  std::vector<Cell> cells;
  for (int i = 0; i < 3; ++i) {
    if (only == slices_[i]) return {{slices_[i], 0, 0}, {beside_[i], 0, 1}};
    cells.insert(cells.end(), {{slices_[i], 0, i}, {beside_[i], 1, i}});
  }
  return cells;
}

void ViewGrid::arrange() {
  if (!model_.source()) return;
  const std::vector<Cell> wanted = wanted_cells();
  if (wanted == cells_) return;
  for (const auto& [view, row, column] : std::exchange(cells_, wanted)) {
    grid_->removeWidget(view);
    grid_->setRowStretch(row, 0);
    grid_->setColumnStretch(column, 0);
    if (std::ranges::count(wanted, view, &Cell::view) == 0) view->hide();
  }
  for (const auto& [view, row, column] : wanted) {
    grid_->addWidget(view, row, column);
    grid_->setRowStretch(row, 1);
    grid_->setColumnStretch(column, 1);
    view->show();
  }
}

}  // namespace tessera::ui
