#pragma once

#include <tiffio.h>

#include "io/formats/raster/georeference.hpp"

namespace tessera::io::gdal {

/// A page of a GeoTIFF that is written in parts. What is never written takes no room, and has no data.
///
/// GDAL describes the page. Its blocks are then packed on all threads and handed to libtiff, which is several times as
/// quick as GDAL's own packing.
class TiffFile {
 public:
  /// `like` gives the sample type and the bands. With `labels`, 0 is declared as no data. The earlier pages must be in
  /// the file.
  TiffFile(const Path& path, Extent size, const Geometry& geometry, const Image& like, bool labels, int page = 0);

  /// These two are for the time before the first `write`.
  GDALDatasetH dataset() const { return description_.get(); }
  /// Writes the validity of a part as the file's mask.
  void write_mask(const Image& validity, Voxel corner);

  /// No two parts may lie in one block. The rows of a block never reach across a multiple of `block_rows`.
  void write(const Image& part, Voxel corner);
  void finish();

  static constexpr int block_rows = 256;

 private:
  void open_blocks();
  /// The packed samples of the block at this corner.
  std::vector<std::uint8_t> packed_block(Voxel block, const Image& part, Voxel corner) const;

  Path path_;
  int page_;
  Extent size_, block_size_;
  bool tiled_;
  Dataset description_;
  Owned<TIFF*, TIFFClose> blocks_;
};

}  // namespace tessera::io::gdal
