#pragma once

#include <gdal_priv.h>
#include <ogrsf_frmts.h>

#include <catch2/catch_test_macros.hpp>
#include <vector>

#include "io/formats/raster/raster.hpp"

namespace tessera::test {

/// The first layer of a vector file, read by GDAL alone.
inline std::vector<OGRFeatureUniquePtr> features_of(const io::Path& path) {
  io::is_raster(path);  // Starts GDAL.
  const GDALDatasetUniquePtr file(GDALDataset::Open(path.c_str(), GDAL_OF_VECTOR));
  REQUIRE(file != nullptr);
  std::vector<OGRFeatureUniquePtr> features;
  while (OGRFeature* feature = file->GetLayer(0)->GetNextFeature()) features.emplace_back(feature);
  return features;
}

/// The area that valid polygons cover, in the units of their coordinates.
inline double valid_area(const std::vector<OGRFeatureUniquePtr>& features) {
  double area = 0;
  for (const auto& feature : features) {
    if (feature->GetGeometryRef()->IsValid() != 0) area += OGR_G_Area(OGRGeometry::ToHandle(feature->GetGeometryRef()));
  }
  return area;
}

}  // namespace tessera::test
