#include <cpl_conv.h>
#include <unistd.h>

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/dates.hpp"
#include "core/image/no_data.hpp"
#include "io/file/destination.hpp"
#include "io/file/gzip/gzip.hpp"
#include "io/formats/raster/raster.hpp"
#include "io/formats/raster/series.hpp"
#include "io/formats/raster/tiff_file.hpp"
#include "io/formats/raster/watched_files.hpp"

namespace tessera::io {
namespace gdal {

namespace {

/// A narrow image is cut into strips instead of tiles.
constexpr int widest_untiled = 512, strip_rows = 32;

CPLConfigOptionSetter without_side_file() { return {"GDAL_PAM_ENABLED", "NO", false}; }

}  // namespace

TiffFile::TiffFile(const Path& path, Extent size, const Geometry& geometry, const Image& like, bool labels, int page)
    : path_(path),
      page_(page),
      size_(size),
      block_size_(size.x > widest_untiled ? Extent{block_rows, block_rows}
                                          : Extent{size.x, std::min(strip_rows, size.y)}),
      tiled_(size.x > widest_untiled) {
  const auto setting = without_side_file();
  const Metadata& metadata = like.metadata();
  const bool colour = metadata.colour && like.channels() == 3;
  description_ = create(
      "GTiff", watched(path), size.x, size.y, like.channels(), type_of(like.type()),
      {tiled_ ? "TILED=YES" : "TILED=NO", text("BLOCKYSIZE={}", block_size_.y).c_str(), "COMPRESS=DEFLATE",
       "BIGTIFF=IF_SAFER", "SPARSE_OK=YES", "INTERLEAVE=PIXEL", colour ? "PHOTOMETRIC=RGB" : "PHOTOMETRIC=MINISBLACK",
       page > 0 ? "APPEND_SUBDATASET=YES" : "APPEND_SUBDATASET=NO"});
  place(description_.get(), geometry);
  if (like.frames() == 1 && has_dates(like)) set_acquisition_date(description_.get(), metadata.frame_dates[0]);
  for (int channel = 0; channel < like.channels(); ++channel) {
    GDALRasterBandH band = GDALGetRasterBand(description_.get(), channel + 1);
    if (labels || !is_integer(like.type())) GDALSetRasterNoDataValue(band, labels ? 0 : NAN);
    if (!labels && !metadata.unit.empty()) GDALSetRasterUnitType(band, metadata.unit.c_str());
    if (channel < std::ssize(metadata.band_names)) GDALSetDescription(band, metadata.band_names[channel].c_str());
    if (channel < std::ssize(metadata.wavelengths) && metadata.wavelengths[channel] > 0)
      GDALSetMetadataItem(band, "CENTRAL_WAVELENGTH_UM", text("{}", metadata.wavelengths[channel] / 1000).c_str(),
                          "IMAGERY");
  }
}

void TiffFile::open_blocks() {
  const auto setting = without_side_file();
  gdal::finish(std::move(description_));
  const Owned<TIFFOpenOptions*, TIFFOpenOptionsFree> options(TIFFOpenOptionsAlloc());
  const auto ignore = [](TIFF*, void*, const char*, const char*, va_list) { return 1; };
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), ignore, nullptr);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), ignore, nullptr);
  blocks_.reset(TIFFOpenExt(path_.c_str(), "r+", options.get()));
  if (!blocks_ || TIFFSetDirectory(blocks_.get(), page_) == 0) throw Error("it cannot be written");
}

std::vector<std::uint8_t> TiffFile::packed_block(Voxel block, const Image& part, Voxel corner) const {
  const std::int64_t pixel = std::int64_t{sample_size(part.type())} * part.channels();
  // A tile is always whole, and the last strip is not.
  const Box box{block, {block_size_.x, tiled_ ? block_size_.y : std::min(block_size_.y, size_.y - block.y)}};
  thread_local std::vector<std::byte> samples;
  // A float with all bits set has no value.
  samples.assign(box.size.count() * pixel, is_integer(part.type()) ? std::byte{0} : std::byte{0xFF});
  const Box given{corner, part.size()};
  const int left = std::max(block.x, corner.x);
  const int width = std::min(block.x + box.size.x, corner.x + given.size.x) - left;
  const std::byte* from = part.bytes().data();
  for (Voxel at{left, std::max(block.y, corner.y)}; box.contains(at) && given.contains(at); ++at.y) {
    std::copy_n(from + pixel * given.size.offset(given.inner(at)), pixel * width,
                &samples[pixel * box.size.offset(box.inner(at))]);
  }
  return zlib_stream_of(samples);
}

void TiffFile::write(const Image& part, Voxel corner) {
  if (!blocks_) open_blocks();
  const Voxel first{corner.x / block_size_.x, corner.y / block_size_.y};
  const Box blocks{first,
                   {ceil_div(corner.x + part.size().x, block_size_.x) - first.x,
                    ceil_div(corner.y + part.size().y, block_size_.y) - first.y}};
  parallel_in_order(blocks.size.count(), 1, [&](std::int64_t i, std::int64_t /*end*/) -> InTurn {
    const Voxel block = blocks.outer(blocks.size.voxel(i));
    const std::uint32_t number = block.y * ceil_div(size_.x, block_size_.x) + block.x;
    return [this, number,
            packed = packed_block({block.x * block_size_.x, block.y * block_size_.y}, part, corner)]() mutable {
      const auto write_raw = tiled_ ? TIFFWriteRawTile : TIFFWriteRawStrip;
      errno = EIO;
      if (write_raw(blocks_.get(), number, packed.data(), std::ssize(packed)) < 0) throw last_system_error();
    };
  });
}

void TiffFile::finish() {
  if (!blocks_) open_blocks();
  errno = EIO;
  // Some file systems report a full disk only when a descriptor is closed.
  if (TIFFFlush(blocks_.get()) == 0 || close(dup(TIFFFileno(blocks_.get()))) != 0) throw last_system_error();
  blocks_.reset();
}

void TiffFile::write_mask(const Image& validity, Voxel corner) {
  const Extent size = validity.size();
  require(GDALCreateDatasetMaskBand(description_.get(), GMF_PER_DATASET) == CE_None &&
              GDALRasterIO(GDALGetMaskBand(GDALGetRasterBand(description_.get(), 1)), GF_Write, corner.x, corner.y,
                           size.x, size.y, const_cast<std::byte*>(validity.bytes().data()), size.x, size.y, GDT_Byte, 0,
                           0) == CE_None,
          "its mask cannot be written");
}

}  // namespace gdal

void write_tiff(const Image& image, bool labels, const Destination& to, const RasterWindow* scene) {
  // Whole numbers keep their type under a mask, but only a file of one page can have one.
  const bool as_nan = !labels && (!is_integer(image.type()) || image.frames() > 1);
  // A composite's seasons each have gaps of their own.
  const bool by_band = image.type() == SampleType::float32 && image.frames() == 1;
  const Image stored = as_nan ? with_gaps_as_nan(by_band ? with_gaps_by_band(image) : image) : image;
  if (image.size().z > 1) throw FileError(to.path(), "a TIFF cannot keep a volume's geometry; write .nii.gz instead");
  gdal::start();
  const RasterWindow whole = scene ? *scene : RasterWindow{image.size(), image.geometry()};
  to.write([&](const Path& staged) {
    for (int frame = 0; frame < image.frames(); ++frame) {
      const Image page = stored.frame(frame);
      gdal::TiffFile file(staged, whole.size, whole.geometry, page, labels, frame);
      if (page.validity() && frame == 0) file.write_mask(*page.validity(), whole.corner);
      file.write(page, whole.corner);
      file.finish();
    }
  });
}

}  // namespace tessera::io
