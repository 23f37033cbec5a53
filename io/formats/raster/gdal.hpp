#pragma once

#include <gdal.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>

#include <memory>
#include <string>
#include <vector>

#include "io/file/path.hpp"

// GDAL's handles and errors, for the files of this folder.
namespace tessera::io::gdal {

template <auto Release>
struct Releaser {
  void operator()(auto* handle) const { Release(handle); }
};
template <class Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

using Dataset = Owned<GDALDatasetH, GDALClose>;
using Crs = Owned<OGRSpatialReferenceH, OSRRelease>;
using Feature = Owned<OGRFeatureH, OGR_F_Destroy>;
using Shape = Owned<OGRGeometryH, OGR_G_DestroyGeometry>;
using Transformation = Owned<OGRCoordinateTransformationH, OCTDestroyCoordinateTransformation>;

/// Sets GDAL up on the first call: its data files, no printing, and no way to the network.
void start();

/// Throws an Error with GDAL's last message, or else with `otherwise`.
void require(bool success, const std::string& otherwise);

/// `kind` is GDAL_OF_RASTER or GDAL_OF_VECTOR.
Dataset open(const std::string& name, unsigned kind, std::vector<const char*> options = {});

/// The short name of the driver that knows the file, or nothing.
std::string driver_for(const Path& path, unsigned kind);

/// An empty dataset of the driver's format. The name of a file must be a `watched` one.
Dataset create(const char* driver, const std::string& name, int width = 0, int height = 0, int bands = 0,
               GDALDataType type = GDT_Unknown, std::vector<const char*> options = {});

void add_field(OGRLayerH layer, const std::string& name, OGRFieldType type);

/// Closes a dataset that was written to, and throws if that fails.
void finish(Dataset dataset);

/// Takes over one of GDAL's lists.
std::vector<std::string> strings_of(char** list);

}  // namespace tessera::io::gdal
