#pragma once

#include <array>
#include <optional>

#include "core/document/layer.hpp"
#include "io/open.hpp"

// Rasters and polygons, through GDAL.
namespace tessera::io {

bool is_raster(const Path& path);
bool is_vector(const Path& path);

/// A raster file, with the bands of `options.stack` after its own. The pages of a TIFF are frames.
Found find_raster(const Path& path, const OpenOptions& options);

/// The band files of a satellite product in a folder or a zip, as one image. Unless bands are chosen it has those of
/// the finest resolution.
std::optional<Found> find_product(const Path& path, const OpenOptions& options);

/// The PNG or TIFF files of a folder, in natural order, as the frames of one image.
std::optional<Found> find_frames(const Path& folder, const OpenOptions& options);

/// Polygons drawn onto the grid of `like`, numbered from 1 in the file's order.
Image read_polygons(const Path& path, const Image& like);

/// Frames become pages. With `labels`, 0 is declared as no data.
void write_tiff(const Image& image, bool labels, const Path& path);

/// A GeoPackage, GeoJSON or Shapefile, by the name's ending, with a feature for each label and the measures of
/// core/labels/attributes.hpp. Only a GeoPackage takes more than one layer.
void write_polygons(const std::vector<Layer>& layers, const Image& image, const Path& path,
                    const std::stop_token& stop = {});

struct MapFacts {
  std::optional<int> epsg;
  std::array<double, 6> geotransform;
};
MapFacts map_facts(const Geometry& geometry);

}  // namespace tessera::io
