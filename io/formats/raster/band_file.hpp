// The open files behind some bands, and bringing them onto one grid.
#pragma once

#include <forward_list>
#include <map>

#include "io/formats/common/image_entry.hpp"
#include "io/formats/raster/georeference.hpp"

namespace tessera::io::gdal {

struct BandFile {
  std::forward_list<Dataset>
      behind{};  ///< What `dataset` reads from, once that is a view: each closes before the next.
  Dataset dataset;
  Geometry geometry;
  Extent size;

  explicit BandFile(const std::string& name);

  GDALRasterBandH band(int number) const { return GDALGetRasterBand(dataset.get(), number); }
  double pixel_area() const;
  /// Whether both cover the same ground, so that reading at another size brings one onto the other's grid.
  bool covers_same(const BandFile& other) const;
  /// Whether it can be put on that grid with no change of its samples: it is only moved by whole pixels, and declares a
  /// value for where it does not reach.
  bool is_in_step_with(const BandFile& grid) const;

  /// Each of these puts a view in the dataset's place. This one is a part of a grid of `whole`, which covers the same
  /// ground; a reduced one comes from the overviews.
  void narrow_to(const ReadRegion& part, Extent whole);
  void move_onto(const BandFile& grid);
  /// Afterwards the samples are floats, with NaN where the file does not reach.
  void warp_onto(const BandFile& grid);

 private:
  /// As `gdal_translate` would with these flags.
  void translate(const std::string& words);
};

/// By their names.
using BandFiles = std::map<std::string, BandFile>;

/// Brings the files onto the grid of one of them, or onto a part of that.
void unite(BandFiles& files, BandFile& grid, const std::optional<ReadRegion>& part);

}  // namespace tessera::io::gdal
