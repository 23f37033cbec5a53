#include "io/raster/bands.hpp"

#include <gdalwarper.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "io/raster/georeference.hpp"

namespace tessera::io::gdal {
namespace {

std::string lower(std::string words) {
  std::ranges::transform(words, words.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return words;
}

std::string name_of(GDALRasterBandH band) {
  if (const std::string description = GDALGetDescription(band); !description.empty()) return description;
  const GDALColorInterp role = GDALGetRasterColorInterpretation(band);
  return role > GCI_PaletteIndex ? lower(GDALGetColorInterpretationName(role)) : "";
}

struct File {
  Dataset dataset;
  Geometry geometry;
  Extent size;

  explicit File(const std::string& name)
      : dataset(open(name, GDAL_OF_RASTER)),
        geometry(geometry_of(dataset.get())),
        size{GDALGetRasterXSize(dataset.get()), GDALGetRasterYSize(dataset.get()), 1} {}

  double pixel_area() const {
    return geometry.ground ? geometry.ground->at(geometry.to_world.origin).area : geometry.pixel_area();
  }

  /// Whether both cover the same ground, so that reading at another size brings one onto the other's grid.
  bool covers_same(const File& other) const {
    if (geometry.space != Space::map || other.geometry.space != Space::map) return size == other.size;
    const Crs own_crs = crs_of(geometry), other_crs = crs_of(other.geometry);
    if (own_crs && other_crs && !OSRIsSame(own_crs.get(), other_crs.get())) return false;
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int i) {
      const auto corner = [&](const File& file) {
        return file.geometry.to_world({(i == 1) * file.size.x - 0.5, (i == 2) * file.size.y - 0.5});
      };
      return length(corner(*this) - corner(other)) < 0.01 * other.geometry.spacing().x;
    });
  }

  /// Afterwards the samples are floats, with NaN where the file does not reach.
  void warp_onto(const File& grid) {
    if (geometry.space != Space::map || grid.geometry.space != Space::map)
      throw Error("band files without georeferencing must have the same size");
    const int bands = GDALGetRasterCount(dataset.get());
    Dataset warped = create("MEM", "", grid.size.x, grid.size.y, bands, GDT_Float32);
    GDALSetGeoTransform(warped.get(), geotransform_of(grid.geometry).data());
    GDALSetSpatialRef(warped.get(), crs_of(grid.geometry).get());
    for (int band = 1; band <= bands; ++band) {
      GDALSetRasterNoDataValue(GDALGetRasterBand(warped.get(), band), NAN);
      GDALFillRaster(GDALGetRasterBand(warped.get(), band), NAN, 0);
    }
    require(GDALReprojectImage(dataset.get(), nullptr, warped.get(), nullptr, GRA_NearestNeighbour, 0, 0, nullptr,
                               nullptr, nullptr) == CE_None,
            "the band files cannot be brought onto one grid");
    dataset = std::move(warped);
    size = grid.size;
  }
};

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
  const int width = GDALGetRasterBandXSize(band), height = GDALGetRasterBandYSize(band);
  GDALRasterIOExtraArg window;
  INIT_RASTERIO_EXTRA_ARG(window);
  window.bFloatingPointWindowValidity = height != size.y;
  window.dfXSize = width;
  window.dfYOff = 1.0 * row * height / size.y;
  window.dfYSize = 1.0 * rows * height / size.y;
  const int first = static_cast<int>(window.dfYOff),
            end = std::min(height, static_cast<int>(std::ceil(window.dfYOff + window.dfYSize)));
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

void mark_valid_rows(const std::vector<GDALRasterBandH>& bands, const Image& image, int row, int rows,
                     std::span<std::uint8_t> valid) {
  const bool whole =
      std::ranges::any_of(bands, [](GDALRasterBandH band) { return GDALGetMaskFlags(band) == GMF_ALL_VALID; });
  std::ranges::fill(valid, whole ? 1 : 0);
  std::vector<std::uint8_t> mask(whole ? 0 : valid.size());
  for (std::size_t i = 0; i < bands.size() && !whole; ++i) {
    read_rows(GDALGetMaskBand(bands[i]), image.size(), row, rows, mask.data(), GDT_Byte, 1);
    std::ranges::transform(mask, valid, valid.begin(),
                           [](int accepted, int before) { return accepted != 0 ? 1 : before; });
  }
  for (int channel = 0; channel < image.channels() && !is_integer(image.type()); ++channel) {
    std::vector<float> values(valid.size());
    image.view().read(image.size().offset({0, row}), std::ssize(values), values.data(), channel);
    std::ranges::transform(values, valid, valid.begin(),
                           [](float value, int before) { return has_value(value) ? before : 0; });
  }
}

Metadata metadata_of(const std::vector<BandSource>& bands, const File& grid, SampleType type) {
  Metadata metadata;
  metadata.raster = true;
  for (const BandSource& band : bands) metadata.band_names.push_back(band.name);
  metadata.colour =
      type == SampleType::uint8 && metadata.band_names == std::vector<std::string>{"red", "green", "blue"};
  if (grid.geometry.space != Space::map && GDALGetGCPCount(grid.dataset.get()) > 0) {
    metadata.warnings.emplace_back(
        "It is placed only by control points, which results do not keep; rectify it first to keep its place.");
  }
  return metadata;
}

}  // namespace

std::vector<BandSource> bands_in(const std::string& file, bool expand_palette) {
  const Dataset dataset = open(file, GDAL_OF_RASTER);
  const int count = GDALGetRasterCount(dataset.get());
  std::vector<BandSource> bands;
  for (int number = 1; number <= count; ++number) {
    GDALRasterBandH band = GDALGetRasterBand(dataset.get(), number);
    if (GDALDataTypeIsComplex(GDALGetRasterDataType(band))) {
      bands.push_back({"DERIVED_SUBDATASET:AMPLITUDE:" + file, number, "amplitude"});
    } else if (expand_palette && count == 1 && GDALGetRasterColorTable(band)) {
      bands.insert(bands.end(), {{file, number, "red", 1}, {file, number, "green", 2}, {file, number, "blue", 3}});
    } else if (count == 1 || GDALGetRasterColorInterpretation(band) != GCI_AlphaBand) {
      bands.push_back({file, number, name_of(band)});
    }
  }
  if (bands.empty()) throw Error("it has no bands of its own; take one of its images out with gdal_translate");
  return bands;
}

std::vector<BandSource> choose_bands(const std::vector<BandSource>& all, const std::vector<std::string>& wanted) {
  std::vector<BandSource> chosen;
  std::string names;
  for (std::size_t i = 0; i < all.size(); ++i)
    names += text("{}{}{}", i > 0 ? ", " : "", i + 1, all[i].name.empty() ? "" : " (" + all[i].name + ")");
  for (const std::string& name : wanted) {
    const auto found = std::ranges::find_if(all, [&](const BandSource& band) {
      return lower(band.name) == lower(name) || text("{}", &band - all.data() + 1) == name;
    });
    if (found == all.end()) throw Error(text("there is no band {}; the bands are {}", name, names));
    chosen.push_back(*found);
  }
  return wanted.empty() ? all : chosen;
}

Image read_bands(const std::vector<BandSource>& sources, Context& context) {
  std::map<std::string, File> files;
  const File* grid = nullptr;
  for (const BandSource& source : sources) {
    const File& file = files.try_emplace(source.file, source.file).first->second;
    if (!grid || file.pixel_area() < 0.99 * grid->pixel_area()) grid = &file;
  }
  for (auto& [name, file] : files) {
    if (&file != grid && !file.covers_same(*grid)) file.warp_onto(*grid);
  }
  std::vector<GDALRasterBandH> bands;
  GDALDataType stored = GDT_Unknown;
  for (const BandSource& source : sources) {
    const GDALDataType own = GDALGetRasterDataType(
        bands.emplace_back(GDALGetRasterBand(files.at(source.file).dataset.get(), source.number)));
    stored = GDALDataTypeUnion(stored, source.component > 0 ? GDT_Byte : own);
  }
  const Extent size = grid->size;
  const SampleType type = sample_type_for(stored);
  const int step = sample_size(type) * static_cast<int>(bands.size());
  require_memory(static_cast<std::int64_t>(std::min(1e18, 1.0 * size.x * size.y * (step + 1))),
                 "open fewer bands, or cut a part out with gdal_translate");
  Image image(type, size, grid->geometry, static_cast<int>(bands.size())),
      validity(SampleType::uint8, size, grid->geometry);
  image.metadata() = metadata_of(sources, *grid, type);
  std::byte* bytes = image.writable_bytes().data();
  const auto valid = validity.writable<std::uint8_t>();
  int block_width = 0, block_rows = 0;
  GDALGetBlockSize(bands[0], &block_width, &block_rows);
  for (int row = 0, rows = block_rows * ceil_div(256, block_rows); row < size.y; row += rows) {
    context.report("Reading", 1.0 * row / size.y);
    rows = std::min(rows, size.y - row);
    for (std::size_t i = 0; i < bands.size(); ++i) {
      std::byte* to = bytes + size.offset({0, row}) * step + i * sample_size(type);
      const int component = sources[i].component;
      component > 0 ? read_palette_rows(bands[i], component, size, row, rows, to, type_of(type), step)
                    : read_rows(bands[i], size, row, rows, to, type_of(type), step);
    }
    mark_valid_rows(bands, image, row, rows, valid.subspan(size.offset({0, row}), std::int64_t{size.x} * rows));
  }
  if (std::ranges::find(valid, 0) != valid.end()) image.set_validity(std::move(validity));
  return image;
}

}  // namespace tessera::io::gdal
