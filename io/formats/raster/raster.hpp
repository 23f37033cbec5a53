#pragma once

#include <array>
#include <optional>

#include "core/labels/label_sheet.hpp"
#include "io/file/destination.hpp"
#include "io/formats/common/image_entry.hpp"

// Rasters and polygons, through GDAL.
namespace tessera::io {

bool is_raster(const Path& path);
bool is_vector(const Path& path);
/// Those that have shapes. Throws Error if there are none.
std::vector<VectorLayer> vector_layers(const Path& path);

/// The samples that an ENVI or ESRI .hdr file describes, if it is one.
std::optional<Path> raster_behind_header(const Path& header);

/// A raster file, with the bands of `options.stack` after its own. The pages of a TIFF are frames or slices, and each
/// variable of a netCDF or HDF5 file is an image.
std::vector<ImageEntry> find_rasters(const Path& path, const OpenOptions& options);

/// Whether it is that of a zip, or of a tar that may be gzipped.
bool is_archive_name(const Path& path);

/// The band files of a satellite product in a folder, a zip or a tar, or beside Landsat's MTL file, as one image.
/// Unless bands are chosen it has those of the finest resolution.
std::optional<ImageEntry> find_product(const Path& path, const OpenOptions& options);

/// The maps or whole products among a folder's `files` as frames in the order of their dates, if they are of one place
/// on several dates. The files of one date are its bands if most dates have several. A warning names each that has no
/// date or lies elsewhere, and is left out.
std::optional<ImageEntry> find_series(const Path& folder, const std::vector<Path>& files, const OpenOptions& options);

/// The pictures of a folder as one image: its frames in natural order, or its tiles if their places differ.
std::optional<ImageEntry> find_pictures(const Path& folder, const OpenOptions& options);

/// The layers of a vector file. Their `read_on` draws the features on an image, numbered from 1 in the file's order,
/// with their fields as attributes. Those of a map of classes that Tessera wrote get their classes' numbers. A field
/// `name` names them. It throws Error if none lies on the image, unless that is a window of a scene.
std::vector<ImageEntry> find_features(const Path& path, const OpenOptions& options);

/// The pixels of `like` around all features of a layer, if any lie there.
std::optional<Box> box_of_features(const Path& path, const VectorLayer& layer, const Image& like);

/// Frames become pages. With `labels`, 0 is declared as no data. With a `scene`, the image is a window of it, and the
/// file has its whole grid.
void write_tiff(const Image& image, bool labels, const Destination& to, const RasterWindow* scene = nullptr);

/// How outlines are made fit for a map.
struct Generalisation {
  bool dissolve = false;  ///< A feature for each patch of a class, and not one for each label.
  double simplify = 0;    ///< In the unit of `voxel_sides`: about how far an outline may move.
  bool smooth = false;
};

/// Does something else with the sheet of a layer, while its polygons are being written.
using SheetUser = std::function<void(std::size_t layer, const LabelSheet&)>;

/// A GeoPackage, GeoParquet, GeoJSON or Shapefile, by the name's ending, with a feature for each label and the columns
/// of `LabelSheet`. Only a GeoPackage takes more than one layer: `name`, `name_2` and so on. There the user's layers
/// stay, and one of them under a name that is needed is an Error.
void write_polygons(const std::vector<Labels>& layers, const Image& image, const Destination& to,
                    const std::stop_token& stop = {}, const std::string& name = "segments", Generalisation how = {},
                    const SheetUser& meanwhile = {});

struct MapFacts {
  std::optional<int> epsg;
  std::array<double, 6> geotransform;
};
MapFacts map_facts(const Geometry& geometry);

/// The geometry that a file with this geotransform and system, which may be empty, would have.
Geometry map_geometry(std::array<double, 6> geotransform, const std::string& crs, Extent size);

}  // namespace tessera::io
