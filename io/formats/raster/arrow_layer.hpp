#pragma once

#include <ogr_api.h>

#include "io/formats/raster/feature_layer.hpp"

namespace tessera::io::gdal {

/// A layer of any of GDAL's drivers, which is fed in batches of Arrow's C data interface.
class ArrowLayer : public FeatureLayer {
 public:
  /// The layer has a field for each heading, though perhaps under a shorter name, and must outlive this.
  ArrowLayer(OGRLayerH layer, std::vector<LabelSheet::Heading> headings);

  void add(std::size_t features, const FeatureMaker& make, const std::stop_token& stop) override;

 private:
  OGRLayerH layer_;
  std::vector<std::string> names_;  ///< Of the fields, and then of the shapes.
};

}  // namespace tessera::io::gdal
