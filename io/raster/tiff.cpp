#include <cpl_conv.h>

#include "core/image/no_data.hpp"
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
  gdal::place(file.get(), image.geometry());
  for (int channel = 0; channel < image.channels(); ++channel) {
    GDALRasterBandH band = GDALGetRasterBand(file.get(), channel + 1);
    if (labels || !is_integer(image.type())) GDALSetRasterNoDataValue(band, labels ? 0 : NAN);
    if (!labels && !metadata.unit.empty()) GDALSetRasterUnitType(band, metadata.unit.c_str());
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
  // Whole numbers keep their type under a mask, but only a file of one page can have one.
  const bool as_nan = !labels && (!is_integer(image.type()) || image.frames() > 1);
  const Image stored = as_nan ? with_gaps_as_nan(image) : image;
  if (image.size().z > 1) throw FileError(path, "a TIFF cannot keep a volume's geometry; write .nii.gz instead");
  gdal::start();
  const CPLConfigOptionSetter no_side_file("GDAL_PAM_ENABLED", "NO", false);
  write_atomically(path, [&](const Path& temporary) {
    for (int frame = 0; frame < image.frames(); ++frame) write_page(stored.frame(frame), labels, frame > 0, temporary);
  });
}

}  // namespace tessera::io
