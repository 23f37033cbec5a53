#include "ui/views/view_grid.hpp"

#include <QMouseEvent>

#include "ui/views/attribute_card.hpp"

namespace tessera::ui {

ViewGrid::ViewGrid(Model& model, const ToolHolder& tools)
    : model_(model), grid_(new QGridLayout(this)), volume_(new VolumeView(model, tools)) {
  grid_->setContentsMargins({});
  grid_->setSpacing(4);
  setObjectName("views");
  setMouseTracking(true);
  const auto adopt = [this](auto* view, QWidget* maximises) {
    view->setParent(this);
    view->setCursor(Qt::ArrowCursor);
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
    view->show();
  }
  stretch();
}

void ViewGrid::set_shares(QPointF shares) {
  shares_ = {std::clamp(shares.x(), 0.1, 0.9), std::clamp(shares.y(), 0.1, 0.9)};
  stretch();
}

void ViewGrid::stretch() {
  // Two pictures that are compared keep one size.
  const bool is_paired = std::ranges::any_of(beside_, [](const QWidget* view) { return !view->isHidden(); });
  const auto part = [&](int place, double share) {
    return is_paired ? 1 : qRound(1000 * (place == 0 ? share : 1 - share));
  };
  for (const auto& [view, row, column] : cells_) {
    grid_->setRowStretch(row, part(row, shares_.y()));
    grid_->setColumnStretch(column, part(column, shares_.x()));
  }
}

Qt::Orientations ViewGrid::gap_at(QPointF position) const {
  Qt::Orientations gap;
  if (cells_.size() != 4) return gap;
  const QRect first = cells_[0].view->geometry();
  gap.setFlag(Qt::Horizontal, std::abs(position.x() - first.right() - 2) < 8);
  gap.setFlag(Qt::Vertical, std::abs(position.y() - first.bottom() - 2) < 8);
  return gap;
}

void ViewGrid::mousePressEvent(QMouseEvent* event) { dragged_ = gap_at(event->position()); }

void ViewGrid::mouseMoveEvent(QMouseEvent* event) {
  const QPointF at = event->position();
  if (event->buttons() == Qt::NoButton) {
    const std::array cursors{Qt::ArrowCursor, Qt::SplitHCursor, Qt::SplitVCursor, Qt::SizeAllCursor};
    return setCursor(cursors.at(gap_at(at).toInt()));
  }
  set_shares({dragged_.testFlag(Qt::Horizontal) ? at.x() / width() : shares_.x(),
              dragged_.testFlag(Qt::Vertical) ? at.y() / height() : shares_.y()});
}

void ViewGrid::mouseDoubleClickEvent(QMouseEvent* /*event*/) { set_shares({0.5, 0.5}); }

}  // namespace tessera::ui
