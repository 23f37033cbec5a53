#include "io/formats/raster/label_png.hpp"

#include <fstream>
#include <sstream>

#include "core/labels/label_style.hpp"
#include "io/formats/raster/georeference.hpp"
#include "io/formats/raster/watched_files.hpp"

namespace tessera::io {
namespace {

void copy_palette(const Path& from, GDALRasterBandH to) {
  const gdal::Dataset original = gdal::open(from, GDAL_OF_RASTER);
  GDALColorTableH palette = GDALGetRasterColorTable(GDALGetRasterBand(original.get(), 1));
  if (!palette) return;
  const gdal::Owned<GDALColorTableH, GDALDestroyColorTable> longer(GDALCloneColorTable(palette));
  // A palette of a few colours would have the numbers cut to as few bits.
  for (int label = GDALGetColorEntryCount(palette); label < 256; ++label) {
    const Colour colour = default_colour(label);
    const auto part = [&](int shift) { return static_cast<short>(colour >> shift & 255); };
    const GDALColorEntry entry{part(16), part(8), part(0), 255};
    GDALSetColorEntry(longer.get(), label, &entry);
  }
  GDALSetRasterColorTable(to, longer.get());
}

}  // namespace

void write_label_png(const Image& labels, const Path& like, const Destination& to) {
  gdal::start();
  const Extent size = labels.size();
  const GDALDataType type = gdal::type_of(labels.type());
  const gdal::Dataset plain = gdal::create("MEM", "", size.x, size.y, 1, type);
  GDALRasterBandH band = GDALGetRasterBand(plain.get(), 1);
  auto* samples = const_cast<std::byte*>(labels.bytes().data());
  gdal::require(GDALRasterIO(band, GF_Write, 0, 0, size.x, size.y, samples, size.x, size.y, type, 0, 0) == CE_None,
                "GDAL cannot take the image");
  if (type == GDT_Byte && !like.empty()) copy_palette(like, band);
  // GDAL keeps a PNG's place on the map in a side file, which goes with the file that is replaced.
  const Path side_file = to.path().string() + ".aux.xml";
  std::ostringstream side_text;
  side_text << std::ifstream(side_file).rdbuf();
  to.write([&](const Path& staged) {
    gdal::Dataset file(GDALCreateCopy(GDALGetDriverByName("PNG"), gdal::watched(staged).c_str(), plain.get(), TRUE,
                                      nullptr, nullptr, nullptr));
    gdal::require(file != nullptr, "it cannot be written as PNG");
    gdal::finish(std::move(file));
  });
  if (!side_text.view().empty()) write_file(side_file, {side_text.view()});
}

}  // namespace tessera::io
