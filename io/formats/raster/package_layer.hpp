#pragma once

#include "io/formats/raster/feature_layer.hpp"
#include "io/formats/raster/spatial_index.hpp"

namespace tessera::io::gdal {

/// A layer of a GeoPackage whose rows go straight to SQLite. GDAL would build an object for each, even from a batch of
/// Arrow's, and on one thread. Here each thread fills a small database of its own, from which SQLite copies the rows as
/// they are. Other connections may use the file between calls.
class PackageLayer : public FeatureLayer {
 public:
  /// GDAL has made the layer, empty and with a field for each heading, and has closed the file.
  PackageLayer(const Path& staged, std::string name, std::vector<LabelSheet::Heading> headings);

  void add(std::size_t features, const FeatureMaker& make, const std::stop_token& stop) override;
  /// Completes the spatial index and the figures of the layer, and signs it as Tessera's.
  void finish() override;

 private:
  struct Rows;
  /// `first` is the number of the first feature. The shapes are used up.
  Rows encoded(FeatureBatch& batch, std::int64_t first) const;
  void take(Rows& rows);

  std::string name_;
  Database package_;
  std::int32_t system_;     ///< The file's number for the coordinate system.
  std::string definition_;  ///< The statement that made the table.
  SpatialIndex index_;
  std::int64_t count_ = 0;
  std::uint64_t checksum_ = 0;
  OGREnvelope extent_;
};

}  // namespace tessera::io::gdal
