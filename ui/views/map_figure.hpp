#pragma once

#include <QImage>
#include <QPainter>

#include "core/document/legend.hpp"
#include "core/view/slice_plane.hpp"

namespace tessera::ui {

/// A map for print, on a white A4 page: title, grid, legend with areas, scale bar and north arrow. Any thread may draw
/// it.
class MapFigure {
 public:
  struct Contents {
    QString title;
    std::vector<Layer> layers;        ///< In drawing order. The last is the one that the legend is of.
    std::optional<Rectangle> part{};  ///< In the pixels of the first, unless it is to be whole.
    std::vector<PastRun> runs{};
    QString font;
  };

  explicit MapFigure(Contents contents);

  /// At 300 dots to the inch.
  QImage picture() const;
  /// Its words and lines stay sharp at any size.
  void print(QIODevice& pdf) const;

 private:
  /// These are in tenths of a millimetre.
  void draw(QPainter& painter) const;
  QPointF place_of(Vec3 world) const;
  void draw_map(QPainter& painter) const;
  void draw_grid(QPainter& painter) const;
  /// These two return where they end.
  double draw_classes(QPainter& painter, const QRectF& area) const;
  double draw_ramp(QPainter& painter, const QRectF& area) const;
  void draw_scale_bar(QPainter& painter, QPointF start, double room) const;
  void draw_north_arrow(QPainter& painter, QPointF tip) const;
  void use_font(QPainter& painter, int size, bool bold = false) const;

  const Geometry& geometry() const { return contents_.layers.front().image.geometry(); }

  Contents contents_;
  std::optional<Legend> legend_;
  Interval east_, north_;  ///< What the frame shows, in the map's coordinates.
  /// How long a unit of each of those is on the ground, in the middle. They are 1 without a known system.
  double east_metres_ = 1, north_metres_ = 1;
  QRectF frame_;
};

}  // namespace tessera::ui
