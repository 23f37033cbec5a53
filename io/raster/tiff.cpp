#include <cpl_conv.h>

#include "io/atomic_file.hpp"
#include "io/raster/georeference.hpp"
#include "io/raster/raster.hpp"

namespace tessera::io {
namespace {

void write_page(const Image& image, bool labels, bool append, const Path& path) {
  const Extent size = image.size();
  const Metadata& metadata = image.metadata();
  const bool colour = metadata.colour && image.channels() == 3;
  gdal::Dataset file = gdal::create("GTiff", std::filesystem::absolute(path), size.x, size.y, image.channels(),
                                    gdal::type_of(image.type()),
                                    {size.x > 512 ? "TILED=YES" : "TILED=NO", "COMPRESS=DEFLATE", "ZLEVEL=3",
                                     "BIGTIFF=IF_SAFER", colour ? "PHOTOMETRIC=RGB" : "PHOTOMETRIC=MINISBLACK",
                                     append ? "APPEND_SUBDATASET=YES" : "APPEND_SUBDATASET=NO"});
  if (image.geometry().space == Space::map) {
    GDALSetGeoTransform(file.get(), gdal::geotransform_of(image.geometry()).data());
    GDALSetSpatialRef(file.get(), gdal::crs_of(image.geometry()).get());
  }
  for (int channel = 0; channel < image.channels(); ++channel) {
    GDALRasterBandH band = GDALGetRasterBand(file.get(), channel + 1);
    if (labels || !is_integer(image.type())) GDALSetRasterNoDataValue(band, labels ? 0 : NAN);
    if (channel < std::ssize(metadata.band_names)) GDALSetDescription(band, metadata.band_names[channel].c_str());
  }
  gdal::require(GDALDatasetCopyWholeRaster(gdal::wrap(image).get(), file.get(), nullptr, nullptr, nullptr) == CE_None,
                "it cannot be written");
  if (image.validity() && !append) {
    gdal::require(GDALCreateDatasetMaskBand(file.get(), GMF_PER_DATASET) == CE_None, "its mask cannot be written");
    const gdal::Dataset validity = gdal::wrap(*image.validity());
    gdal::require(GDALRasterBandCopyWholeRaster(GDALGetRasterBand(validity.get(), 1),
                                                GDALGetMaskBand(GDALGetRasterBand(file.get(), 1)), nullptr, nullptr,
                                                nullptr) == CE_None,
                  "its mask cannot be written");
  }
  gdal::finish(std::move(file));
}

}  // namespace

void write_tiff(const Image& image, bool labels, const Path& path) {
  if (image.size().z > 1) throw FileError(path, "a TIFF cannot keep a volume's geometry; write .nii.gz instead");
  gdal::start();
  const CPLConfigOptionSetter no_side_file("GDAL_PAM_ENABLED", "NO", false);
  write_atomically(path, [&](const Path& temporary) {
    for (int frame = 0; frame < image.frames(); ++frame) write_page(image.frame(frame), labels, frame > 0, temporary);
  });
}

}  // namespace tessera::io
