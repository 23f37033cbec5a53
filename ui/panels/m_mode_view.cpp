#include "ui/panels/m_mode_view.hpp"

#include <QMouseEvent>
#include <QPainter>

#include "core/document/new_layers.hpp"
#include "ui/theme.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {
namespace {

QImage in_window(const Image& image, Interval window) {
  const SampleView view = image.view();
  const bool colour = image.metadata().colour && image.channels() >= 3;
  QImage picture(image.size().x, image.size().y, QImage::Format_RGB32);
  for (std::int64_t i = 0; i < image.size().count(); ++i) {
    const auto tone = [&](int channel) {
      const double share = (view.at(i, colour ? channel : 0) - window.low) / (window.high - window.low);
      return share > 0 ? static_cast<int>(255 * std::min(share, 1.0)) : 0;
    };
    const Voxel at = image.size().voxel(i);
    picture.setPixel(at.x, at.y, qRgb(tone(0), tone(1), tone(2)));
  }
  return picture;
}

}  // namespace

MModeView::MModeView(Model& model) : model_(model) {
  setObjectName("M-mode");
  setToolTip(tooltip("Time runs to the right, and the ruler from its first end downwards. Click to go to a frame."));
  setMinimumHeight(110);
  hide();
  model.follow(Change::display, this, [this] { update(); });
}

void MModeView::show_image(Image image) {
  image_ = std::move(image);
  setVisible(!image_.empty());
  update();
}

void MModeView::open() {
  Image wide = image_;
  Geometry geometry;
  geometry.to_world.axes[0].x = std::max(1.0, std::round(1.5 * wide.size().y / wide.size().x));
  wide.set_geometry(geometry);
  Context quiet;
  model_.make_current(model_.document.open(opened_layer({"M-mode of " + model_.cine()->name, wide}, quiet)));
}

void MModeView::paintEvent(QPaintEvent* /*event*/) {
  const Layer* cine = model_.cine();
  if (!cine || image_.empty()) return;
  QPainter painter(this);
  painter.setRenderHint(QPainter::SmoothPixmapTransform);
  painter.drawImage(rect(),
                    in_window(image_, cine->display.mix ? cine->display.mix->stretch[0] : cine->display.window));
  const double now = (cine->display.frame + 0.5) * width() / image_.size().x;
  painter.setPen(colours::amber);
  painter.drawLine(QPointF(now, 0), QPointF(now, height()));
}

void MModeView::mousePressEvent(QMouseEvent* event) {
  model_.show_frame(static_cast<int>(event->position().x() / width() * image_.size().x));
}

}  // namespace tessera::ui
