#pragma once

#include "io/formats/raster/tiff_file.hpp"

namespace tessera::io::gdal {

/// A GeoTIFF of one band that is filled by strips from the top down. Rows are held back until no later strip can add to
/// them, so that each tile is compressed once.
class StripTiff {
 public:
  /// It has the grid of `scene`. All strips have the sample type and the width of `like`.
  StripTiff(const Path& path, const Image& scene, const Image& like);

  /// Takes the pixels of a strip where `kept`, which is uint32, has a label.
  void add(const Image& strip, Voxel corner, const Image& kept);
  /// No later strip starts above this row.
  void write_rows_above(int row);
  void finish();

 private:
  std::int64_t row_bytes() const { return std::int64_t{width_} * sample_size(type_); }
  int held_rows() const { return static_cast<int>(std::ssize(held_) / row_bytes()); }

  TiffFile file_;
  SampleType type_;
  int width_;
  Voxel corner_;  ///< Of what is held.
  std::vector<std::byte> held_;
};

}  // namespace tessera::io::gdal
