#include "ui/views/view_grid.hpp"
#include "ui/panels/attribute_card.hpp"

namespace tessera::ui {

ViewGrid::ViewGrid(Model& model, Toolbox& tools)
    : model_(model), grid_(new QGridLayout(this)), volume_(new VolumeView(model)) {
  grid_->setContentsMargins({});
  grid_->setSpacing(2);
  for (int i = 0; i < 3; ++i) {
    SliceView* view = slices_[i] = new SliceView(model, tools, static_cast<Orientation>(i));
    view->double_clicked.listen(this, [this, view] { toggle_maximised(view); });
    grid_->addWidget(view, i > 0 ? 1 : 0, i == 2 ? 1 : 0);
  }
  volume_->double_clicked.listen(this, [this] { toggle_maximised(volume_); });
  grid_->addWidget(volume_, 0, 1);
  new AttributeCard(model, this);
  model.changed.listen(this, [this] { arrange(); });
}

void ViewGrid::fit() {
  for (SliceView* view : slices_) view->fit();
  volume_->fit();
}

void ViewGrid::toggle_maximised(QWidget* view) {
  if (!model_.source() || model_.source()->image.size().z == 1) return;
  maximised_ = maximised_ ? nullptr : view;
  arrange();
}

void ViewGrid::arrange() {
  if (!model_.source()) return;
  const QWidget* only = model_.source()->image.size().z == 1 ? slices_[0] : maximised_;
  for (QWidget* view : std::array<QWidget*, 4>{slices_[0], slices_[1], slices_[2], volume_}) {
    view->setVisible(!only || view == only);
  }
  for (const int i : {0, 1}) {
    grid_->setRowStretch(i, only ? 0 : 1);
    grid_->setColumnStretch(i, only ? 0 : 1);
  }
}

}  // namespace tessera::ui
