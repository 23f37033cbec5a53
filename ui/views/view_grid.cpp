#include "ui/views/view_grid.hpp"
#include "ui/panels/attribute_card.hpp"

namespace tessera::ui {

ViewGrid::ViewGrid(Model& model, Toolbox& tools)
    : model_(model),
      grid_(new QGridLayout(this)),
      beside_(new SliceView(model, tools, Orientation::axial)),
      volume_(new VolumeView(model, tools)) {
  beside_->setObjectName("Beside");
  grid_->addWidget(beside_, 0, 2, 2, 1);
  grid_->setContentsMargins({});
  grid_->setSpacing(2);
  for (int i = 0; i < 3; ++i) {
    auto* view = new SliceView(model, tools, static_cast<Orientation>(i));
    slices_[i] = view;
    view->double_clicked.listen(this, [this, view] { toggle_maximised(view); });
    grid_->addWidget(view, i > 0 ? 1 : 0, i == 2 ? 1 : 0);
  }
  volume_->double_clicked.listen(this, [this] { toggle_maximised(volume_); });
  grid_->addWidget(volume_, 0, 1);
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

void ViewGrid::arrange() {
  if (!model_.source()) return;
  const bool paired = std::ranges::any_of(model_.shown(), [](const Layer* layer) {
    return layer->display.visible && layer->display.overlay == Overlay::beside;
  });
  QWidget* only = model_.source()->image.size().z == 1 ? slices_[0] : maximised_;
  if (paired && !dynamic_cast<SliceView*>(only)) only = slices_[0];
  beside_->follow(paired ? dynamic_cast<SliceView*>(only) : slices_[0]);
  beside_->setVisible(paired);
  for (QWidget* view : std::array<QWidget*, 4>{slices_[0], slices_[1], slices_[2], volume_}) {
    view->setVisible(!only || view == only);
  }
  grid_->setRowStretch(0, !only || only == slices_[0] || only == volume_ ? 1 : 0);
  grid_->setRowStretch(1, !only || only == slices_[1] || only == slices_[2] ? 1 : 0);
  grid_->setColumnStretch(0, !only || only == slices_[0] || only == slices_[1] ? 1 : 0);
  grid_->setColumnStretch(1, !only || only == slices_[2] || only == volume_ ? 1 : 0);
  grid_->setColumnStretch(2, paired ? 1 : 0);
}

}  // namespace tessera::ui
