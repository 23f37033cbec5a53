#include "io/formats/raster/class_raster.hpp"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal_alg.h>
#include <charconv>

#include "core/base/text.hpp"
#include "core/labels/label_sums.hpp"
#include "io/file/destination.hpp"
#include "io/formats/raster/class_maps.hpp"
#include "io/formats/raster/qgis_style.hpp"
#include "io/formats/raster/tiff_file.hpp"
#include "io/formats/raster/watched_files.hpp"

namespace tessera::io {
namespace gdal {
namespace {

constexpr std::string_view class_item = "CLASS_";

GDALColorEntry entry_for(Colour colour) {
  const auto part = [&](int shift) { return static_cast<short>(colour >> shift & 255); };
  return {part(16), part(8), part(0), 255};
}

void set_attribute_table(GDALRasterBandH band, const LabelStyles& legend) {
  const Owned<GDALRasterAttributeTableH, GDALDestroyRasterAttributeTable> table(GDALCreateRasterAttributeTable());
  GDALRATCreateColumn(table.get(), "class", GFT_Integer, GFU_MinMax);
  GDALRATCreateColumn(table.get(), "name", GFT_String, GFU_Name);
  for (const auto& [title, use] : {std::pair("red", GFU_Red), {"green", GFU_Green}, {"blue", GFU_Blue}})
    GDALRATCreateColumn(table.get(), title, GFT_Integer, use);
  for (int row = 0; const auto& [number, style] : legend) {
    const GDALColorEntry colour = entry_for(style.colour);
    GDALRATSetValueAsInt(table.get(), row, 0, static_cast<int>(number));
    GDALRATSetValueAsString(table.get(), row, 1, style.name.c_str());
    for (int column = 2; const short part : {colour.c1, colour.c2, colour.c3})
      GDALRATSetValueAsInt(table.get(), row, column++, part);
    ++row;
  }
  GDALSetDefaultRAT(band, table.get());
}

}  // namespace

void describe_class(GDALRasterBandH band, Label number, const std::string& name, std::optional<Colour> colour) {
  GDALSetMetadataItem(band, text("{}{}", class_item, number).c_str(), name.c_str(), nullptr);
  GDALColorTableH palette = GDALGetRasterColorTable(band);
  if (!colour || !palette) return;
  const GDALColorEntry entry = entry_for(*colour);
  GDALSetColorEntry(palette, static_cast<int>(number), &entry);
}

void describe_classes(GDALRasterBandH band, const LabelStyles& legend) {
  for (const auto& [number, style] : legend) describe_class(band, number, style.name, {});
  set_attribute_table(band, legend);
  // TIFF has palettes of 8 and 16 bits only.
  const int bits = GDALGetDataTypeSizeBits(GDALGetRasterDataType(band));
  if (bits > 16) return;
  const Owned<GDALColorTableH, GDALDestroyColorTable> palette(GDALCreateColorTable(GPI_RGB));
  for (int number = 0; number < 1 << bits; ++number) {
    const GDALColorEntry entry = number == 0 ? GDALColorEntry{0, 0, 0, 0} : entry_for(style_of(legend, number).colour);
    GDALSetColorEntry(palette.get(), number, &entry);
  }
  GDALSetRasterColorTable(band, palette.get());
}

std::vector<SegmentName> classes_of(GDALRasterBandH band) {
  std::vector<SegmentName> classes;
  GDALColorTableH palette = GDALGetRasterColorTable(band);
  for (const std::string& item : strings_of(CSLDuplicate(GDALGetMetadata(band, nullptr)))) {
    if (!item.starts_with(class_item)) continue;
    Label number = 0;
    const char* end = std::from_chars(item.data() + class_item.size(), item.data() + item.size(), number).ptr;
    if (*end != '=' || number == 0) continue;
    SegmentName& one = classes.emplace_back(number, end + 1);
    if (const GDALColorEntry* entry = palette ? GDALGetColorEntry(palette, static_cast<int>(number)) : nullptr)
      one.colour = entry->c1 << 16 | entry->c2 << 8 | entry->c3;
  }
  std::ranges::sort(classes, {}, &SegmentName::label);
  return classes;
}

void write_optimised(GDALDatasetH classes, const Path& path) {
  const CPLConfigOptionSetter no_side_file("GDAL_PAM_ENABLED", "NO", false);
  // The overviews pass through a file of their own.
  const CPLConfigOptionSetter quick_overviews("COG_TMP_COMPRESSION", "PACKBITS", false);
  const std::array<const char*, 5> options{"COMPRESS=DEFLATE", "LEVEL=3", "RESAMPLING=NEAREST", "BIGTIFF=IF_SAFER",
                                           nullptr};
  Dataset copy(GDALCreateCopy(GDALGetDriverByName("COG"), watched(path).c_str(), classes, FALSE, options.data(),
                              nullptr, nullptr));
  require(copy != nullptr, "it cannot be written");
  finish(std::move(copy));
}

}  // namespace gdal

namespace {

/// The named classes, and any others that there are. A style draws only those that it lists.
LabelStyles legend_of(const Labels& classes) {
  LabelStyles legend = classes.styles;
  for (const Label label : labels_present(sum_labels(classes.image, classes.image)))
    legend[label] = classes.style(label);
  return legend;
}

}  // namespace

void write_class_tiff(const Labels& classes, const Destination& to, const RasterWindow* scene) {
  gdal::start();
  const auto write_raster = [&](const Path& staged) {
    if (scene) {
      const CPLConfigOptionSetter no_side_file("GDAL_PAM_ENABLED", "NO", false);
      gdal::TiffFile file(staged, scene->size, scene->geometry, classes.image, true);
      gdal::describe_classes(GDALGetRasterBand(file.dataset(), 1), classes.styles);
      file.write(classes.image, scene->corner);
      return file.finish();
    }
    const gdal::Dataset held = gdal::wrap(classes.image);
    GDALSetRasterNoDataValue(GDALGetRasterBand(held.get(), 1), 0);
    gdal::describe_classes(GDALGetRasterBand(held.get(), 1), classes.styles);
    gdal::write_optimised(held.get(), staged);
  };
  to.together([&](const Destination& raster) {
    raster.write(write_raster);
    gdal::write_raster_style(raster, legend_of(classes));
  });
}

Image without_small_patches(const Image& labels, double least_area) {
  if (labels.size().z > 1) throw Error("a smallest area is for 2D labels; tidy --min-size does that for a volume");
  const auto pixel = voxel_measure(labels);
  const double pixels =
      std::ceil(least_area * (labels.geometry().ground ? 1e4 : 1) / (pixel ? pixel->amount : 1) - 1e-9);
  Image sieved = labels;
  sieved.writable_bytes();
  const gdal::Dataset from = gdal::wrap(labels);
  const gdal::Dataset to = gdal::wrap(sieved);
  // As its own mask, so that where there is no label counts as no neighbour.
  GDALRasterBandH band = GDALGetRasterBand(from.get(), 1);
  gdal::require(
      GDALSieveFilter(band, band, GDALGetRasterBand(to.get(), 1), static_cast<int>(std::clamp(pixels, 1.0, 2e9)), 4,
                      nullptr, nullptr, nullptr) == CE_None,
      "its small patches cannot be removed");
  sieved.metadata().attributes = nullptr;
  sieved.metadata().covered = nullptr;
  return sieved;
}

}  // namespace tessera::io
