#pragma once

#include <string>
#include <vector>

#include "core/image/image.hpp"
#include "io/file/path.hpp"

namespace tessera::io::gdal {

/// One band of a file.
struct BandSource {
  std::string file;  ///< As GDAL names it.
  int number = 1;
  std::string name;
  int component = 0;      ///< For a band with a colour table: 1 to 3 for red, green and blue.
  bool alpha = false;     ///< It masks the file's other bands, unless it is chosen as data.
  double wavelength = 0;  ///< In nm, if it is known.
};

using BandSources = std::vector<BandSource>;

/// A file's bands, with any alpha last.
BandSources bands_in(const std::string& file, bool expand_palette);

/// Adds a file's bands before any alpha. A lone band with no name of its own gets `name`, or that of its file.
void append_bands(BandSources& all, const std::string& file, const std::string& name);
void append_bands(BandSources& all, const std::vector<Path>& files);

/// Gives bands the wavelengths that their names stand for, if those are Sentinel-2's, or if `scene` is the name of a
/// Landsat or Sentinel-2 product. B4 alone is red on one satellite and infrared on another.
void add_satellite_wavelengths(BandSources& bands, const std::string& scene = {});

/// An image of one pixel with their names and wavelengths.
Image described(const BandSources& bands);

/// The bands named, numbered from 1, or called by their part of the spectrum in `wanted`, in that order; all but alpha
/// if it is empty. `10-50` is a range.
BandSources choose_bands(const BandSources& all, const std::vector<std::string>& wanted);

}  // namespace tessera::io::gdal
