#include "ui/views/figure.hpp"

#include "core/cpu/memory.hpp"
#include "ui/theme.hpp"
#include "ui/views/slice_view.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::ui {

Figure::Figure(const Model& model, const std::vector<QWidget*>& views, const Dressing& dressing)
    : dressing_(dressing), font_(views.at(0)->font()) {
  for (const Layer* layer : model.shown()) layers_.push_back(*layer);
  for (const Layer* layer : model.neighbours()) neighbours_.push_back(*layer);
  for (const Layer* layer : model.labels_beside()) labels_beside_.push_back(*layer);
  for (QWidget* view : views) {
    Tile& tile = tiles_.emplace_back(view->geometry());
    bounds_ |= tile.place;
    if (auto* volume = dynamic_cast<VolumeView*>(view)) {
      photographer_ = volume->photographer();
    } else {
      tile.sight = dynamic_cast<const SliceView&>(*view).sight();
      tile.sight->family.clear();
      tile.sight->neighbours.clear();
    }
  }
}

void Figure::show_frame(LayerId cine, int frame) {
  std::ranges::find(layers_, cine, &Layer::id)->display.frame = frame;
}

QImage Figure::draw(int width, Context& context, double radians) const {
  const double density = 1.0 * width / bounds_.width();
  const QSize size(width, std::max(1, qRound(bounds_.height() * density)));
  require_memory(std::int64_t{16} * size.width() * size.height(), "choose a smaller width");
  QImage figure(size, QImage::Format_RGB32);
  figure.fill(colours::canvas);
  QPainter painter(&figure);
  painter.setFont(font_);
  painter.setRenderHint(QPainter::Antialiasing);
  for (const auto& [place, sight] : tiles_) {
    context.check();
    painter.resetTransform();
    painter.translate((place.topLeft() - bounds_.topLeft()) * density);
    painter.setClipRect(QRect({}, place.size() * density));
    if (sight) {
      draw_slice(painter, *sight, density);
    } else {
      painter.drawImage(0, 0, photographer_(layers_, radians, place.size() * density, context));
    }
  }
  return figure;
}

void Figure::draw_slice(QPainter& painter, SliceViewState sight, double density) const {
  for (const Layer& layer : layers_) sight.family.push_back(&layer);
  for (const Layer& layer : sight.beside ? labels_beside_ : neighbours_) sight.neighbours.push_back(&layer);
  painter.drawImage(0, 0, as_qimage(render_slice(sight.drawn(), sight.viewport(density))));
  painter.scale(density, density);
  annotate(painter, sight, dressing_);
}

}  // namespace tessera::ui
