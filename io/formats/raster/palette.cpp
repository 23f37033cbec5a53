#include "io/formats/raster/palette.hpp"

#include "core/labels/label_sums.hpp"
#include "io/formats/raster/gdal.hpp"

namespace tessera::io {
namespace {

bool can_be_seen(const GDALColorEntry& entry, int label) {
  constexpr short darkest = 48;
  const bool is_of_ramp = entry.c1 == label && entry.c2 == label && entry.c3 == label;
  return entry.c4 > 0 && !is_of_ramp && std::max({entry.c1, entry.c2, entry.c3}) >= darkest;
}

}  // namespace

Labels in_palette_of(const Path& file, Labels labels) {
  if (!has_any_extension(file, {".tif", ".tiff", ".png"})) return labels;
  const gdal::Dataset dataset = gdal::open(file, GDAL_OF_RASTER);
  if (GDALGetRasterCount(dataset.get()) != 1) return labels;
  GDALColorTableH palette = GDALGetRasterColorTable(GDALGetRasterBand(dataset.get(), 1));
  if (!palette) return labels;
  for (const Label label : labels_present(sum_labels(labels.image, labels.image))) {
    const GDALColorEntry* entry = GDALGetColorEntry(palette, static_cast<int>(label));
    if (!entry || !can_be_seen(*entry, static_cast<int>(label))) continue;
    LabelStyle style = labels.style(label);
    style.colour = entry->c1 << 16 | entry->c2 << 8 | entry->c3;
    labels.styles.emplace(label, style);
  }
  return labels;
}

}  // namespace tessera::io
