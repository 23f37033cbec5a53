#include "io/formats/raster/feature_layer.hpp"

#include <algorithm>
#include <bit>

namespace tessera::io::gdal {

namespace {

static_assert(std::endian::native == std::endian::little);

void append_count(std::string& wkb, std::size_t count) {
  const auto word = static_cast<std::uint32_t>(count);
  wkb.append(reinterpret_cast<const char*>(&word), sizeof word);
}

void append_heading(std::string& wkb, OGRwkbGeometryType type, std::size_t members) {
  wkb += static_cast<char>(wkbNDR);
  append_count(wkb, type);
  append_count(wkb, members);
}

}  // namespace

void FeatureBatch::add_shape(const std::vector<Rings>& polygons, bool as_polygon) {
  std::string& wkb = shapes.emplace_back();
  OGREnvelope& box = boxes.emplace_back();
  if (!as_polygon) append_heading(wkb, wkbMultiPolygon, polygons.size());
  for (const Rings& rings : polygons) {
    append_heading(wkb, wkbPolygon, rings.size());
    for (const Line& ring : rings) {
      append_count(wkb, ring.size());
      wkb.append(reinterpret_cast<const char*>(ring.data()), std::span(ring).size_bytes());
    }
    for (const auto [x, y] : rings.at(0)) box.Merge(x, y);
  }
}

void FeatureBatch::add_shape(OGRGeometryH shape) {
  std::string& wkb = shapes.emplace_back(OGR_G_WkbSizeEx(shape), 0);
  OGR_G_ExportToIsoWkb(shape, wkbNDR, reinterpret_cast<unsigned char*>(wkb.data()));
  OGR_G_GetEnvelope(shape, &boxes.emplace_back());
}

std::int64_t FeatureLayer::batch_size(std::int64_t step) const {
  constexpr std::int64_t most_cells = 1 << 16;
  const std::int64_t features = std::min<std::int64_t>(most_cells / (std::ssize(headings_) + 1), 1024);
  return std::max<std::int64_t>(features / step, 1) * step;
}

}  // namespace tessera::io::gdal
