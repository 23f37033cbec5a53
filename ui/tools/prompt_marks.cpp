#include "ui/tools/prompt_marks.hpp"

#include <QPainter>

#include "ui/theme.hpp"

namespace tessera::ui {
namespace {

/// The two axes that lie in a slice.
std::array<int, 2> axes_within(int across) { return {across == 0 ? 1 : 0, across == 2 ? 1 : 2}; }

/// From places in a slice, counted from the outer edge of its first voxel, to the view.
QTransform slice_to_view(const PromptSlice& in, const SliceView& view, const Image& grid) {
  const std::array axes = axes_within(in.axis);
  const SliceViewState sight = view.sight();
  const auto position = [&](double first, double second) {
    Vec3 index;
    index[in.axis] = in.slice;
    index[axes[0]] = first - 0.5;
    index[axes[1]] = second - 0.5;
    return sight.position_of(grid.geometry().to_world(index));
  };
  const QPointF origin = position(0, 0);
  const QPointF along = position(1, 0) - origin;
  const QPointF down = position(0, 1) - origin;
  return {along.x(), along.y(), down.x(), down.y(), origin.x(), origin.y()};
}

/// The edges between set pixels and others, joined along rows and columns.
QList<QLineF> border_of(const QImage& mask) {
  const auto is_set = [&](int x, int y) { return mask.valid(x, y) && mask.constScanLine(y)[x] != 0; };
  QList<QLineF> lines;
  std::vector<qsizetype> open_down(mask.width() + 1, -1);
  for (int y = 0; y <= mask.height(); ++y) {
    qsizetype open_along = -1;
    for (int x = 0; x <= mask.width(); ++x) {
      const auto extend = [&](qsizetype& open, bool is_edge, QPointF to) {
        if (is_edge && open < 0) lines.append({QPointF(x, y), to});
        open = !is_edge ? -1 : open < 0 ? lines.size() - 1 : open;
        if (is_edge) lines[open].setP2(to);
      };
      const bool own = is_set(x, y);
      extend(open_along, own != is_set(x, y - 1), QPointF(x + 1, y));
      extend(open_down[x], own != is_set(x - 1, y), QPointF(x, y + 1));
    }
  }
  return lines;
}

}  // namespace

PromptSlice PromptSlice::shown(const Model& model, int axis) {
  const Layer* values = same_grid(model.values()->image, model.source()->image) ? model.values() : model.source();
  return {values->id, values->display.frame, axis, model.navigation.cursor()[axis]};
}

Arguments PromptMarks::arguments(const Model& model) const {
  const Layer& layer = *model.document.find(in.layer);
  Arguments all{
      {"point", points}, {"box", boxes}, {"across", std::string(1, "ijk"[in.axis])}, {"start-frame", in.frame}};
  const bool is_grey = layer.image.channels() == 1;
  const bool is_set = layer.image.metadata().modality == "CT" || layer.display.window != default_window(layer.image);
  if (is_grey && is_set) all.set("range", layer.display.window);
  return all;
}

Request PromptMarks::request(const Model& model, const std::string& through) const {
  const Layer& layer = *model.document.find(in.layer);
  Request own{{{layer.name, layer.image}}, arguments(model), {.preview = through == "none", .first_frame_number = 1}};
  own.arguments.set("through", through);
  return own;
}

void PromptMarks::draw(QPainter& painter, const SliceView& view, const Image& grid) const {
  const QTransform to_view = slice_to_view(in, view, grid);
  const auto place = [&, axes = axes_within(in.axis)](Vec3 at) {
    return to_view.map(QPointF(at[axes[0]], at[axes[1]]));
  };
  painter.setBrush(Qt::NoBrush);
  for (const Prompt& box : boxes) {
    const std::array axes = axes_within(in.axis);
    const Vec3 high = box.high.value_or(box.low);
    const QPolygonF corners = to_view.map(
        QPolygonF(QRectF(QPointF(box.low[axes[0]], box.low[axes[1]]), QPointF(high[axes[0]], high[axes[1]]))));
    for (const QPen& pen : {QPen(QColor(0, 0, 0, 160), 2.5), QPen(colours::ink, 1, Qt::DashLine)}) {
      painter.setPen(pen);
      painter.drawPolygon(corners);
    }
  }
  for (const Prompt& point : points) {
    const QPointF middle = place(point.low + Vec3{0.5, 0.5, 0.5});
    painter.setPen(QPen(Qt::black, 1));
    painter.setBrush(point.excludes ? colours::red : colours::ink);
    painter.drawEllipse(middle, 5.5, 5.5);
    painter.setPen(QPen(Qt::black, 1.5));
    painter.drawLine(middle - QPointF(2.5, 0), middle + QPointF(2.5, 0));
    if (!point.excludes) painter.drawLine(middle - QPointF(0, 2.5), middle + QPointF(0, 2.5));
  }
}

PromptOutline::PromptOutline(PromptMarks marks, const Image& part, const Image& grid) : marks_(std::move(marks)) {
  const std::array axes = axes_within(marks_.in.axis);
  const Box box{nearest_voxel(grid.geometry().to_world.inverse()(part.geometry().to_world({}))), part.size()};
  corner_ = {box.corner[axes[0]], box.corner[axes[1]]};
  fill_ = QImage(box.size[axes[0]], box.size[axes[1]], QImage::Format_Indexed8);
  fill_.fill(0);
  for (LabelRun run : runs_of(part)) {
    const Voxel first = box.size.voxel(run.first);
    std::fill_n(fill_.scanLine(first[axes[1]]) + first[axes[0]], run.count, 1);
    run.first = grid.size().offset(box.outer(first));
    runs_.push_back(run);
  }
  border_ = border_of(fill_);
}

void PromptOutline::draw(QPainter& painter, const SliceView& view, const Image& grid, QColor colour, bool taken) const {
  painter.save();
  painter.setTransform(QTransform::fromTranslate(corner_.x(), corner_.y()) * slice_to_view(marks_.in, view, grid),
                       true);
  painter.setRenderHint(QPainter::Antialiasing, false);
  fill_.setColorTable({0, qRgba(colour.red(), colour.green(), colour.blue(), taken ? 90 : 40)});
  painter.drawImage(0, 0, fill_);
  QPen pen(colour, taken ? 2 : 1);
  pen.setCosmetic(true);
  painter.setPen(pen);
  painter.drawLines(border_);
  painter.restore();
}

}  // namespace tessera::ui
