// Planes with dates as the frames of one image.
#pragma once

#include "io/formats/raster/gdal.hpp"
#include "io/formats/raster/planes.hpp"

namespace tessera::io::gdal {

struct DatedPlane {
  Day day = 0;
  std::string name;  ///< For messages.
  Plane plane;
};

struct DatedPlanes {
  std::vector<DatedPlane> dates;
  BandSources offered;  ///< Those of any one date.
  std::vector<std::string> warnings{};
  std::optional<double> no_data{};  ///< In place of the options'.
};

/// As GDAL's standard item gives it.
std::optional<Day> acquisition_date(GDALDatasetH dataset);
void set_acquisition_date(GDALDatasetH dataset, Day day);

/// The frames, in the order given, on the grid that most of them have; a warning names any that are resampled onto it.
/// Unless bands are chosen, those that only served to mask clouds are left out. Throws Error, naming it, for a date
/// whose bands or units are not those of the others.
ImageEntry series_from(const Path& path, std::string name, DatedPlanes given, const OpenOptions& options);

/// Which of some images has the grid that most of them have; of equally many, the first.
std::size_t commonest_grid(const std::vector<Image>& outlines);

}  // namespace tessera::io::gdal
