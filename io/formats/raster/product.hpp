// Satellite products, which come as a file for each band.
#pragma once

#include <map>

#include "io/formats/raster/planes.hpp"

namespace tessera::io::gdal {

/// The band files of one scene, by their bands. A band may be there at several resolutions.
using SceneFiles = std::multimap<std::string, std::string>;

/// Sorts the band files among `files`, which are named as GDAL names them, by their scene: what their names have before
/// the band, after their folder if that has no date.
std::map<std::string, SceneFiles> scenes_among(const std::vector<std::string>& files);

/// All files in a folder or an archive and below, as GDAL names them.
std::vector<std::string> files_below(const Path& path);

struct ProductBands {
  BandSources offered;  ///< With any that mark clouds last.
  Planes planes;        ///< One, with the product's warnings.
  std::optional<double> no_data;
};

/// Unless bands are chosen it has those of the finest resolution.
ProductBands product_bands(const SceneFiles& scene, const OpenOptions& options);

}  // namespace tessera::io::gdal
