#include "io/formats/raster/label_tiff.hpp"

#include <cpl_conv.h>

#include "core/labels/runs.hpp"
#include "io/formats/raster/class_raster.hpp"
#include "io/formats/raster/georeference.hpp"
#include "io/formats/raster/palette.hpp"
#include "io/formats/raster/watched_files.hpp"

namespace tessera::io {
namespace {

bool can_hold(GDALRasterBandH band, Label label) {
  int has_no_data = 0;
  const double no_data = GDALGetRasterNoDataValue(band, &has_no_data);
  const bool would_vanish = has_no_data != 0 && label != 0 && label == no_data;
  return !would_vanish && GDALAdjustValueToDataType(GDALGetRasterDataType(band), label, nullptr, nullptr) == label;
}

void fill_run(GDALRasterBandH band, const LabelRun& run, Label value) {
  const int width = GDALGetRasterBandXSize(band);
  std::vector<Label> values(run.count, value);
  gdal::require(GDALRasterIO(band, GF_Write, static_cast<int>(run.first % width), static_cast<int>(run.first / width),
                             run.count, 1, values.data(), run.count, 1, GDT_UInt32, 0, 0) == CE_None,
                "GDAL cannot take the edits");
}

/// Laid out and compressed much as `original` is.
void write_like(GDALDatasetH original, GDALDatasetH edited, const Path& path) {
  if (GDALGetMetadataItem(original, "LAYOUT", "IMAGE_STRUCTURE")) return gdal::write_optimised(edited, path);
  int block_width = 0;
  int block_height = 0;
  GDALGetBlockSize(GDALGetRasterBand(original, 1), &block_width, &block_height);
  const bool is_compressed = GDALGetMetadataItem(original, "COMPRESSION", "IMAGE_STRUCTURE") != nullptr;
  const std::array<const char*, 4> options{is_compressed ? "COMPRESS=DEFLATE" : "COMPRESS=NONE",
                                           block_width == GDALGetRasterXSize(original) ? "TILED=NO" : "TILED=YES",
                                           "BIGTIFF=IF_SAFER", nullptr};
  const CPLConfigOptionSetter no_side_file("GDAL_PAM_ENABLED", "NO", false);
  gdal::Dataset copy(GDALCreateCopy(GDALGetDriverByName("GTiff"), gdal::watched(path).c_str(), edited, FALSE,
                                    options.data(), nullptr, nullptr));
  gdal::require(copy != nullptr, "it cannot be written");
  gdal::finish(std::move(copy));
}

/// Palettes are filled up with black.
bool lacks_colour(GDALRasterBandH band, Label label) {
  GDALColorTableH palette = GDALGetRasterColorTable(band);
  const GDALColorEntry* entry = palette ? GDALGetColorEntry(palette, static_cast<int>(label)) : nullptr;
  return entry && entry->c1 + entry->c2 + entry->c3 == 0;
}

/// Gives the band each name and colour that `stored` lacks.
void describe_changes(GDALRasterBandH band, const Labels& stored, const Labels& labels) {
  const RunsByLabel before = runs_by_label(stored.image);
  std::set<Label> all;
  for (const auto& entry : runs_by_label(labels.image)) all.insert(entry.first);
  for (const auto& entry : labels.styles) all.insert(entry.first);
  for (const Label label : all) {
    const LabelStyle style = labels.style(label);
    const bool is_recoloured =
        style.colour != stored.style(label).colour || (!before.contains(label) && lacks_colour(band, label));
    if (is_recoloured || style.name != stored.style(label).name)
      gdal::describe_class(band, label, style.name, is_recoloured ? std::optional(style.colour) : std::nullopt);
  }
}

}  // namespace

bool write_label_tiff_like(const Path& example, const Labels& labels, const Path& file) {
  const gdal::Dataset original = gdal::open(example, GDAL_OF_RASTER);
  if (GDALGetRasterCount(original.get()) != 1) return false;
  GDALRasterBandH model = GDALGetRasterBand(original.get(), 1);
  const Runs runs = runs_of(labels.image);
  if (!std::ranges::all_of(runs, [&](const LabelRun& run) { return can_hold(model, run.label); })) return false;
  const Extent size = labels.image.size();
  const gdal::Dataset made = gdal::create("MEM", "", size.x, size.y, 1, GDALGetRasterDataType(model));
  gdal::place(made.get(), labels.image.geometry());
  GDALRasterBandH band = GDALGetRasterBand(made.get(), 1);
  int has_no_data = 0;
  const double no_data = GDALGetRasterNoDataValue(model, &has_no_data);
  if (has_no_data != 0) GDALSetRasterNoDataValue(band, no_data);
  GDALSetRasterColorTable(band, GDALGetRasterColorTable(model));
  for (const LabelRun& run : runs) fill_run(band, run, run.label);
  const LabelStyles of_palette = in_palette_of(example, {labels.image}).styles;
  describe_changes(band, {Image::zeros(SampleType::uint8, size), of_palette}, labels);
  Destination(file).write([&](const Path& staged) { write_like(original.get(), made.get(), staged); });
  return true;
}

bool edit_label_tiff(const Path& file, const Labels& stored, const Labels& labels) {
  const gdal::Dataset original = gdal::open(file, GDAL_OF_RASTER);
  if (GDALGetRasterCount(original.get()) != 1 || gdal::size_of(original.get()) != labels.image.size()) return false;
  const Runs changes = changes_between(stored.image, labels.image);
  const auto fits = [&](const LabelRun& run) { return can_hold(GDALGetRasterBand(original.get(), 1), run.label); };
  if (!std::ranges::all_of(changes, fits)) return false;
  const gdal::Dataset edited(
      GDALCreateCopy(GDALGetDriverByName("MEM"), "", original.get(), FALSE, nullptr, nullptr, nullptr));
  gdal::require(edited != nullptr, "it cannot be read");
  GDALRasterBandH band = GDALGetRasterBand(edited.get(), 1);
  for (const LabelRun& run : changes) {
    fill_run(band, run, run.label);
    if (GDALGetMaskFlags(band) == GMF_PER_DATASET) fill_run(GDALGetMaskBand(band), run, 255);
  }
  describe_changes(band, stored, labels);
  Destination(file).write([&](const Path& staged) { write_like(original.get(), edited.get(), staged); });
  return true;
}

}  // namespace tessera::io
