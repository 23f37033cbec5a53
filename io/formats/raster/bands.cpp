#include "io/formats/raster/bands.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/image/clear.hpp"
#include "core/image/no_data.hpp"
#include "core/image/stack.hpp"
#include "io/formats/common/planes.hpp"
#include "io/formats/raster/band_file.hpp"
#include "io/formats/raster/class_raster.hpp"
#include "io/formats/raster/georeference.hpp"
#include "io/formats/raster/product_scaling.hpp"

namespace tessera::io::gdal {
namespace {

/// The smallest of ours that holds all of GDAL's.
SampleType sample_type_for(GDALDataType type) {
  for (int i = 0; i < static_cast<int>(SampleType::float64); ++i) {
    const auto candidate = static_cast<SampleType>(i);
    if (!GDALDataTypeIsConversionLossy(type, type_of(candidate))) return candidate;
  }
  return SampleType::float64;
}

/// Reads a band's share of some rows of a grid of `size`.
void read_rows(GDALRasterBandH band, Extent size, int row, int rows, void* to, GDALDataType type, int step) {
  const int width = GDALGetRasterBandXSize(band);
  const int height = GDALGetRasterBandYSize(band);
  GDALRasterIOExtraArg window{};
  INIT_RASTERIO_EXTRA_ARG(window);
  window.bFloatingPointWindowValidity = height != size.y;
  window.dfXSize = width;
  window.dfYOff = 1.0 * row * height / size.y;
  window.dfYSize = 1.0 * rows * height / size.y;
  const int first = static_cast<int>(window.dfYOff);
  const int end = std::min(height, static_cast<int>(std::ceil(window.dfYOff + window.dfYSize)));
  require(GDALRasterIOEx(band, GF_Read, 0, first, width, end - first, to, size.x, rows, type, step,
                         std::int64_t{step} * size.x, &window) == CE_None,
          "its pixels cannot be read");
}

void read_palette_rows(GDALRasterBandH band, int component, Extent size, int row, int rows, std::byte* to,
                       GDALDataType type, int step) {
  std::vector<std::int32_t> values(std::int64_t{size.x} * rows);
  read_rows(band, size, row, rows, values.data(), GDT_Int32, sizeof values[0]);
  for (std::int32_t& value : values) {
    const GDALColorEntry* colour = GDALGetColorEntry(GDALGetRasterColorTable(band), value);
    value = !colour ? 0 : component == 1 ? colour->c1 : component == 2 ? colour->c2 : colour->c3;
  }
  GDALCopyWords64(values.data(), GDT_Int32, sizeof values[0], to, type, step, std::ssize(values));
}

/// A band that is 0 where there is no data.
struct Mask {
  GDALRasterBandH band;
  bool alpha = false;
  std::uint8_t lowest = 255, highest = 0;  ///< Of what has been read.
};

/// The alpha bands that are not taken as data, and the masks that files have of their own.
std::vector<Mask> masks_of(const BandSources& sources, const BandFiles& files) {
  std::vector<Mask> masks;
  const auto add = [&](GDALRasterBandH band, bool alpha) {
    if (std::ranges::count(masks, band, &Mask::band) == 0) masks.push_back({band, alpha});
  };
  for (const auto& [name, file] : files) {
    if (std::ranges::count(sources, name, &BandSource::file) == 0) continue;
    for (int number = 1; number <= GDALGetRasterCount(file.dataset.get()); ++number) {
      GDALRasterBandH band = GDALGetRasterBand(file.dataset.get(), number);
      const auto source = std::ranges::find_if(
          sources, [&](const BandSource& one) { return one.file == name && one.number == number; });
      if (source == sources.end()) {
        if (GDALGetRasterColorInterpretation(band) == GCI_AlphaBand) add(band, true);
        continue;
      }
      const int flags = GDALGetMaskFlags(band);
      // A palette's no-data value is an index, which the colours no longer show.
      const bool by_value = flags == GMF_NODATA && source->component == 0;
      if ((flags & (GMF_ALL_VALID | GMF_ALPHA)) == 0 && !by_value) add(GDALGetMaskBand(band), false);
    }
  }
  return masks;
}

void mask_rows(Mask& mask, Extent size, int row, int rows, std::span<std::uint8_t> valid) {
  std::vector<std::uint8_t> levels(valid.size());
  read_rows(mask.band, size, row, rows, levels.data(), GDT_Byte, 1);
  std::ranges::transform(levels, valid, valid.begin(), [](int level, int before) { return level != 0 ? before : 0; });
  mask.lowest = std::min(mask.lowest, std::ranges::min(levels));
  mask.highest = std::max(mask.highest, std::ranges::max(levels));
}

/// The band's own, or else its product's.
Scaling scaling_of(GDALRasterBandH band, const BandSource& source) {
  const Scaling own{GDALGetRasterScale(band, nullptr), GDALGetRasterOffset(band, nullptr),
                    GDALDataTypeIsInteger(GDALGetRasterDataType(band)) != 0};
  if (source.component > 0 || own.scale == 0 || !std::isfinite(own.scale + own.offset)) return {};
  const bool as_delivered = own.scale == 1 && own.offset == 0 && own.whole;
  return as_delivered ? product_scaling(source.file).value_or(own) : own;
}

/// All but what the pixels must tell. It is taken before any file is warped, which forgets it.
Metadata metadata_of(const BandSources& sources, const BandFiles& files) {
  Metadata metadata;
  metadata.raster = true;
  std::set<std::string> units;
  bool scaled = false;
  for (const BandSource& source : sources) {
    GDALRasterBandH band = files.at(source.file).band(source.number);
    const Scaling& scaling = metadata.scalings.emplace_back(scaling_of(band, source));
    scaled = scaled || scaling.scale != 1 || scaling.offset != 0;
    metadata.band_names.push_back(source.name);
    metadata.wavelengths.push_back(source.wavelength);
    units.insert(GDALGetRasterUnitType(band));
  }
  if (!scaled) metadata.scalings.clear();
  if (std::ranges::max(metadata.wavelengths) == 0) metadata.wavelengths.clear();
  if (sources.size() == 1) metadata.segments = classes_of(files.at(sources[0].file).band(sources[0].number));
  if (units.size() == 1) metadata.unit = *units.begin();
  std::vector<std::string> read;
  for (const auto& entry : files)
    std::ranges::move(strings_of(GDALGetFileList(entry.second.dataset.get())), std::back_inserter(read));
  metadata.files = std::make_shared<const std::vector<std::string>>(std::move(read));
  return metadata;
}

std::optional<double> declared_no_data(GDALRasterBandH band, const BandSource& source) {
  int declared = 0;
  const double value = GDALGetRasterNoDataValue(band, &declared);
  return declared != 0 && source.component == 0 && !std::isnan(value) ? std::optional(value) : std::nullopt;
}

/// The dataset that has all the bands as they are, on the grid, or null. It can unpack each block once for all of them,
/// on all threads and past GDAL's cache.
GDALDatasetH sole_dataset(const BandSources& sources, const std::vector<GDALRasterBandH>& bands, Extent grid) {
  GDALDatasetH dataset = GDALGetBandDataset(bands[0]);
  for (std::size_t i = 0; i < bands.size(); ++i) {
    if (sources[i].component > 0 || GDALGetBandDataset(bands[i]) != dataset) return nullptr;
  }
  return size_of(dataset) == grid ? dataset : nullptr;
}

/// Reads some rows of all bands into their place in an image.
void read_band_rows(const BandSources& sources, const std::vector<GDALRasterBandH>& bands, int row, int rows,
                    Image& image) {
  const Extent size = image.size();
  const GDALDataType type = type_of(image.type());
  const int sample = sample_size(image.type());
  const int step = sample * image.channels();
  std::byte* to = &image.writable_bytes()[size.offset({0, row}) * step];
  if (GDALDatasetH dataset = sole_dataset(sources, bands, size)) {
    std::vector<int> numbers;
    for (const BandSource& source : sources) numbers.push_back(source.number);
    return require(
        GDALDatasetRasterIOEx(dataset, GF_Read, 0, row, size.x, rows, to, size.x, rows, type, image.channels(),
                              numbers.data(), step, std::int64_t{step} * size.x, sample, nullptr) == CE_None,
        "its pixels cannot be read");
  }
  for (std::size_t i = 0; i < bands.size(); ++i, to += sample) {
    if (sources[i].component > 0) {
      read_palette_rows(bands[i], sources[i].component, size, row, rows, to, type, step);
    } else {
      read_rows(bands[i], size, row, rows, to, type, step);
    }
  }
}

SampleType stored_type(const BandSources& sources, const std::vector<GDALRasterBandH>& bands) {
  GDALDataType stored = GDT_Unknown;
  for (std::size_t i = 0; i < bands.size(); ++i)
    stored = GDALDataTypeUnion(stored, sources[i].component > 0 ? GDT_Byte : GDALGetRasterDataType(bands[i]));
  return sample_type_for(stored);
}

/// The numbers as they are stored, valid where all masks accept them.
Image read_stored(const BandSources& sources, const std::vector<GDALRasterBandH>& bands, const BandFile& grid,
                  std::vector<Mask>& masks, Context& context) {
  const Extent size = grid.size;
  const SampleType type = stored_type(sources, bands);
  const int step = sample_size(type) * static_cast<int>(bands.size());
  require_memory(static_cast<std::int64_t>(std::min(1e18, 1.0 * size.x * size.y * (step + 1))),
                 "open fewer bands, or work on a part with --roi");
  Image image(type, size, grid.geometry, static_cast<int>(bands.size()));
  Image validity(SampleType::uint8, masks.empty() ? Extent{1, 1, 1} : size, grid.geometry);
  const auto valid = validity.writable<std::uint8_t>();
  std::ranges::fill(valid, 1);
  int block_width = 0;
  int block_rows = 0;
  GDALGetBlockSize(bands[0], &block_width, &block_rows);
  // Whatever is read in several calls must stay in GDAL's cache between them.
  const int at_once = masks.empty() && sole_dataset(sources, bands, size) ? 1024 : 256;
  for (int row = 0, rows = block_rows * ceil_div(at_once, block_rows); row < size.y; row += rows) {
    context.report("Reading", 1.0 * row / size.y);
    rows = std::min(rows, size.y - row);
    read_band_rows(sources, bands, row, rows, image);
    for (Mask& mask : masks)
      mask_rows(mask, size, row, rows, valid.subspan(size.offset({0, row}), std::int64_t{size.x} * rows));
  }
  if (std::ranges::find(valid, 0) != valid.end()) image.set_validity(std::move(validity));
  return image;
}

std::vector<std::string> warnings_about(const Geometry& geometry, const std::vector<Mask>& masks, std::size_t bands) {
  std::vector<std::string> warnings;
  if (geometry.sensor) {
    warnings.emplace_back(
        "It is placed only by control points or RPCs. GeoTIFF results keep those, but polygons do not, and lengths are "
        "in pixels; rectify it first to measure on the ground.");
  }
  // Nothing is lost with an alpha that is opaque throughout.
  if (std::ranges::any_of(
          masks, [](const Mask& mask) { return mask.alpha && (mask.lowest != mask.highest || mask.lowest == 0); })) {
    warnings.push_back(
        text("Its alpha band is left out of the {} opened, and pixels where it is 0 have no data. If it is data, such "
             "as infrared, choose it with --bands.",
             bands));
  }
  return warnings;
}

BandFiles files_of(const Plane& plane) {
  BandFiles files;
  for (const BandSources* sources : {&plane.bands, &plane.flags}) {
    for (const BandSource& source : *sources) files.try_emplace(source.file, source.file);
  }
  if (!plane.grid_file.empty()) files.try_emplace(plane.grid_file, plane.grid_file);
  return files;
}

std::string grid_among(const BandFiles& files, const Plane& plane) {
  if (!plane.grid_file.empty()) return plane.grid_file;
  std::string finest = plane.bands.at(0).file;
  for (const BandSource& source : plane.bands) {
    if (files.at(source.file).pixel_area() < 0.99 * files.at(finest).pixel_area()) finest = source.file;
  }
  return finest;
}

std::vector<GDALRasterBandH> handles_of(const BandSources& sources, const BandFiles& files) {
  std::vector<GDALRasterBandH> bands;
  for (const BandSource& source : sources) bands.push_back(files.at(source.file).band(source.number));
  return bands;
}

/// Takes the channels from `first` on out of an image, and returns them.
Image split_off(Image& image, int first) {
  std::vector<int> channels(image.channels());
  std::iota(channels.begin(), channels.end(), 0);
  const Image rest = with_channels(image, {channels.begin() + first, channels.end()});
  image = with_channels(image, {channels.begin(), channels.begin() + first});
  return rest;
}

/// A scene that was asked for by itself is of no use with nothing left of it.
Image without_clouds(const Image& image, const Plane& plane, const Image& flags, bool is_alone) {
  Image clear = only_where(image, plane.clear, flags);
  if (!plane.by_default || !plane.grid_file.empty() || clear.validity() == image.validity()) return clear;
  const auto count = [](const Image& one) {
    return one.size().count() - (one.validity() ? std::ranges::count(one.validity()->samples<std::uint8_t>(), 0) : 0);
  };
  const std::int64_t left = count(clear);
  if (left == count(image)) return clear;
  const bool keeps_all = is_alone && left == 0;
  if (keeps_all) clear = image;
  clear.metadata().warnings.push_back(
      keeps_all
          ? text("All of it is cloud or shadow by its {}, and so none is masked.", plane.flags[0].name)
          : text("Its clouds and shadows have no data, by its {}. To keep them, give --clear 1.", plane.flags[0].name));
  return clear;
}

}  // namespace

std::string grid_file_of(const Plane& plane) { return grid_among(files_of(plane), plane); }

Image outline_of(const Plane& plane) {
  const BandFiles files = files_of(plane);
  const BandFile& grid = files.at(grid_among(files, plane));
  Metadata metadata = metadata_of(plane.bands, files);
  BandSources all = plane.bands;
  all.insert(all.end(), plane.flags.begin(), plane.flags.end());
  SampleType type = stored_type(all, handles_of(all, files));
  const auto is_warped = [&](const auto& file) {
    return !file.second.covers_same(grid) && !file.second.is_in_step_with(grid);
  };
  if (type != SampleType::float64 && (!metadata.scalings.empty() || std::ranges::any_of(files, is_warped)))
    type = SampleType::float32;
  Image outline = Image::deferred(type, grid.size, grid.geometry, static_cast<int>(plane.bands.size()));
  outline.metadata() = std::move(metadata);
  return outline;
}

Image read_bands(const Plane& plane, std::optional<double> no_data, Context& context,
                 const std::optional<ReadRegion>& part) {
  BandFiles files = files_of(plane);
  Metadata metadata = metadata_of(plane.bands, files);
  const std::vector<Scaling> of_flags =
      plane.flags.empty() ? std::vector<Scaling>() : metadata_of(plane.flags, files).scalings;
  BandFile& grid = files.at(grid_among(files, plane));
  if (part)
    metadata.window_in =
        std::make_shared<const RasterWindow>(grid.size, grid.geometry, part->box.corner, part->size != part->box.size);
  unite(files, grid, part);
  std::vector<std::optional<double>> declared;
  for (const BandSource& source : plane.bands) {
    const bool of_product = !metadata.scalings.empty() && metadata.scalings[declared.size()].of_product;
    declared.push_back(declared_no_data(files.at(source.file).band(source.number), source));
    if (of_product && !declared.back()) declared.back() = 0;
  }
  // The flags may well lie in the same blocks, which are then unpacked once.
  BandSources sources = plane.bands;
  sources.insert(sources.end(), plane.flags.begin(), plane.flags.end());
  std::vector<Mask> masks = masks_of(sources, files);
  Image image = read_stored(sources, handles_of(sources, files), grid, masks, context);
  const Image flags = plane.flags.empty() ? Image::deferred(SampleType::uint8, grid.size)
                                          : split_off(image, static_cast<int>(plane.bands.size()));
  const bool any_declared = std::ranges::any_of(declared, [](const auto& value) { return value.has_value(); });
  if (any_declared || !is_integer(image.type())) image = with_no_data(std::move(image), declared);
  if (no_data) image = with_no_data(std::move(image), *no_data);
  if (!metadata.scalings.empty()) image = rescaled(image, metadata.scalings);
  metadata.colour =
      image.type() == SampleType::uint8 && metadata.band_names == std::vector<std::string>{"red", "green", "blue"};
  metadata.warnings = warnings_about(grid.geometry, masks, plane.bands.size());
  metadata.no_data = image.metadata().no_data;
  image.metadata() = std::move(metadata);
  if (plane.clear.empty()) return image;
  return without_clouds(image, plane, of_flags.empty() ? flags : rescaled(flags, of_flags), !part);
}

}  // namespace tessera::io::gdal
