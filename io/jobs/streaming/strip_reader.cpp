#include "io/jobs/streaming/strip_reader.hpp"

#include <algorithm>
#include <utility>

#include "core/image/crop.hpp"

namespace tessera::io {

Box StripReader::box_of_rows(int top, int rows) const {
  return {scene_.box.outer({0, top, 0}), {scene_.box.size.x, rows, 1}};
}

Image StripReader::take(int top, int rows, Context& context) {
  const Box box = box_of_rows(top, rows);
  Image ahead = std::exchange(ahead_, {});
  if (ahead.empty() || top < ahead_top_ || top + rows > ahead_top_ + ahead.size().y) {
    ahead = {};
    return scene_.found.read_part({box}, context);
  }
  Image strip = cropped(ahead, {{0, top - ahead_top_, 0}, box.size});
  RasterWindow window = *ahead.metadata().window_in;
  window.corner = box.corner;
  // From the scene's own, so that the last digits do not depend on how the strip was read.
  Geometry geometry = window.geometry;
  geometry.to_world.origin = geometry.to_world(centre_of(box.corner));
  strip.set_geometry(geometry);
  strip.metadata() = ahead.metadata();
  strip.metadata().window_in = std::make_shared<const RasterWindow>(window);
  return strip;
}

void StripReader::read_after(int top, int rows, Context& context) {
  const int height = scene_.box.size.y;
  if (top + rows >= height) return;
  ahead_top_ = top + rows - std::min(std::max(rows / 8, 256), rows / 2);
  ahead_ = scene_.found.read_part({box_of_rows(ahead_top_, std::min(top + 2 * rows, height) - ahead_top_)}, context);
}

}  // namespace tessera::io
