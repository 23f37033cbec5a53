#pragma once

#include "io/formats/raster/bands.hpp"

namespace tessera::io::gdal {

/// GDAL takes a relative name with a colon for one of its own.
inline std::string name_for(const Path& path) { return std::filesystem::absolute(path).lexically_normal().string(); }

/// The bands that the options choose among those offered, or else the `usual` ones, or else all, with their condition
/// for clear pixels.
Plane plane_from(const BandSources& offered, const OpenOptions& options, const BandSources& usual = {});

/// The 2D planes of one image, by frame and then by slice.
struct Planes {
  std::vector<Plane> planes;
  int slices = 1;
  Vec3 voxel_mm{};  ///< Only if there are several slices.
  std::vector<std::string> warnings{};
};

/// The image that the planes make. `path` is for messages, and `offered` are all bands that could have been chosen.
ImageEntry found_from(const Path& path, std::string name, const BandSources& offered, Planes planes,
                      std::optional<double> no_data);

}  // namespace tessera::io::gdal
