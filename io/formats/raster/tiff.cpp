#include <cpl_conv.h>

#include "core/base/text.hpp"
#include "core/image/no_data.hpp"
#include "io/file/destination.hpp"
#include "io/formats/raster/raster.hpp"
#include "io/formats/raster/tiff_file.hpp"
#include "io/formats/raster/watched_files.hpp"

namespace tessera::io {
namespace gdal {

TiffFile::TiffFile(const Path& path, Extent size, const Geometry& geometry, const Image& like, bool labels,
                   bool append) {
  const Metadata& metadata = like.metadata();
  const bool colour = metadata.colour && like.channels() == 3;
  file_ = create(
      "GTiff", watched(path), size.x, size.y, like.channels(), type_of(like.type()),
      {size.x > 512 ? "TILED=YES" : "TILED=NO", "COMPRESS=DEFLATE", "ZLEVEL=3", "BIGTIFF=IF_SAFER",
       size == like.size() ? "SPARSE_OK=NO" : "SPARSE_OK=YES", colour ? "PHOTOMETRIC=RGB" : "PHOTOMETRIC=MINISBLACK",
       append ? "APPEND_SUBDATASET=YES" : "APPEND_SUBDATASET=NO"});
  place(file_.get(), geometry);
  for (int channel = 0; channel < like.channels(); ++channel) {
    GDALRasterBandH band = GDALGetRasterBand(file_.get(), channel + 1);
    if (labels || !is_integer(like.type())) GDALSetRasterNoDataValue(band, labels ? 0 : NAN);
    if (!labels && !metadata.unit.empty()) GDALSetRasterUnitType(band, metadata.unit.c_str());
    if (channel < std::ssize(metadata.band_names)) GDALSetDescription(band, metadata.band_names[channel].c_str());
    if (channel < std::ssize(metadata.wavelengths) && metadata.wavelengths[channel] > 0)
      GDALSetMetadataItem(band, "CENTRAL_WAVELENGTH_UM", text("{}", metadata.wavelengths[channel] / 1000).c_str(),
                          "IMAGERY");
  }
}

void TiffFile::write(const Image& part, Voxel corner) {
  const Extent size = part.size();
  const std::int64_t sample = sample_size(part.type());
  const std::int64_t pixel = sample * part.channels();
  // A row of tiles at a time, so that GDAL's cache holds it until all its bands are there.
  for (int top = 0, rows = 0; top < size.y; top += rows) {
    rows = std::min(256 - (corner.y + top) % 256, size.y - top);
    auto* first = const_cast<std::byte*>(part.bytes().data()) + pixel * size.offset({0, top, 0});
    require(GDALDatasetRasterIOEx(file_.get(), GF_Write, corner.x, corner.y + top, size.x, rows, first, size.x, rows,
                                  type_of(part.type()), part.channels(), nullptr, pixel, pixel * size.x, sample,
                                  nullptr) == CE_None,
            "it cannot be written");
  }
}

void TiffFile::write_mask(const Image& validity, Voxel corner) {
  const Extent size = validity.size();
  require(
      GDALCreateDatasetMaskBand(file_.get(), GMF_PER_DATASET) == CE_None &&
          GDALRasterIO(GDALGetMaskBand(GDALGetRasterBand(file_.get(), 1)), GF_Write, corner.x, corner.y, size.x, size.y,
                       const_cast<std::byte*>(validity.bytes().data()), size.x, size.y, GDT_Byte, 0, 0) == CE_None,
      "its mask cannot be written");
}

}  // namespace gdal

void write_tiff(const Image& image, bool labels, const Destination& to, const RasterWindow* scene) {
  // Whole numbers keep their type under a mask, but only a file of one page can have one.
  const bool as_nan = !labels && (!is_integer(image.type()) || image.frames() > 1);
  const Image stored = as_nan ? with_gaps_as_nan(image) : image;
  if (image.size().z > 1) throw FileError(to.path(), "a TIFF cannot keep a volume's geometry; write .nii.gz instead");
  gdal::start();
  const CPLConfigOptionSetter no_side_file("GDAL_PAM_ENABLED", "NO", false);
  const RasterWindow whole = scene ? *scene : RasterWindow{image.size(), image.geometry()};
  to.write([&](const Path& staged) {
    for (int frame = 0; frame < image.frames(); ++frame) {
      const Image page = stored.frame(frame);
      gdal::TiffFile file(staged, whole.size, whole.geometry, page, labels, frame > 0);
      file.write(page, whole.corner);
      if (page.validity() && frame == 0) file.write_mask(*page.validity(), whole.corner);
      file.finish();
    }
  });
}

}  // namespace tessera::io
