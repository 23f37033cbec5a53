#pragma once

#include <gdal_priv.h>
#include <ogr_spatialref.h>
#include "io/formats/raster/raster.hpp"
#include "tests/io/files.hpp"

namespace tessera::test {

/// A raster for GDAL alone to write. Unless changed it has 10 m pixels in UTM zone 33.
struct RasterFile {
  Extent size{8, 6, 1};  ///< z counts the bands.
  GDALDataType type = GDT_Int16;
  std::function<double(Voxel)> value = [](Voxel at) { return 100 + 100 * at.z + 8 * at.y + at.x; };
  std::array<double, 6> transform{600000, 10, 0, 5300000, 0, -10};
  int epsg = 32633;
  std::function<void(GDALDataset&)> amend{};

  io::Path write(const io::Path& path, const char* driver = "GTiff", CSLConstList options = nullptr) const {
    io::is_raster(path);  // Starts GDAL.
    GDALDriverManager& drivers = *GetGDALDriverManager();
    const GDALDatasetUniquePtr held(drivers.GetDriverByName("MEM")->Create("", size.x, size.y, size.z, type, nullptr));
    OGRSpatialReference system;
    system.importFromEPSG(epsg);
    system.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    held->SetSpatialRef(&system);
    held->SetGeoTransform(std::array(transform).data());
    std::vector<double> values = values_of(image_of(SampleType::float64, size, value));
    REQUIRE(held->RasterIO(GF_Write, 0, 0, size.x, size.y, values.data(), size.x, size.y, GDT_Float64, size.z, nullptr,
                           0, 0, 0) == CE_None);
    if (amend) amend(*held);
    std::filesystem::create_directories(path.parent_path());
    const GDALDatasetUniquePtr file(
        drivers.GetDriverByName(driver)->CreateCopy(path.c_str(), held.get(), FALSE, options, nullptr, nullptr));
    REQUIRE(file != nullptr);
    return path;
  }
};

}  // namespace tessera::test
