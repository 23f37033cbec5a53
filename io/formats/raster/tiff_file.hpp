#pragma once

#include "io/formats/raster/georeference.hpp"

namespace tessera::io::gdal {

/// A page of a GeoTIFF that is written in parts. What is never written takes no room, and has no data.
class TiffFile {
 public:
  /// `like` gives the sample type and the bands. With `labels`, 0 is declared as no data.
  TiffFile(const Path& path, Extent size, const Geometry& geometry, const Image& like, bool labels,
           bool append = false);

  GDALDatasetH dataset() const { return file_.get(); }
  void write(const Image& part, Voxel corner);
  /// The same for its validity, as the file's mask.
  void write_mask(const Image& validity, Voxel corner);
  void finish() { gdal::finish(std::move(file_)); }

 private:
  Dataset file_;
};

}  // namespace tessera::io::gdal
