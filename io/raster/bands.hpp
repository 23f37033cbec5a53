#pragma once

#include "core/task/context.hpp"
#include "io/open.hpp"

namespace tessera::io::gdal {

/// One band of a file.
struct BandSource {
  std::string file;  ///< As GDAL names it.
  int number = 1;
  std::string name;
  int component = 0;  ///< For a band with a colour table: 1 to 3 for red, green and blue.
};

/// A file's bands without its alpha.
std::vector<BandSource> bands_in(const std::string& file, bool expand_palette);

/// The bands named or numbered (from 1) in `wanted`, in that order; all if it is empty.
std::vector<BandSource> choose_bands(const std::vector<BandSource>& all, const std::vector<std::string>& wanted);

/// Reads bands onto the grid of the finest of them. A pixel has data if a band's mask accepts it and no band is NaN.
Image read_bands(const std::vector<BandSource>& sources, Context& context);

}  // namespace tessera::io::gdal
