// Compression on all threads, against the zlib within GDAL.
#include <cpl_vsi.h>
#include <gdal_priv.h>

#include "core/samples/landscape.hpp"
#include "io/file/gzip/speculation.hpp"
#include "io/formats/raster/raster.hpp"
#include "tests/io/files.hpp"

namespace tessera::test {
namespace {

/// Stretches of noise, of one value, and of what came shortly before.
std::string mixed_bytes(std::size_t count, int seed) {
  Random random(seed);
  std::string bytes(100, 'a');
  while (bytes.size() < count) {
    const int kind = random.below(3);
    const std::size_t back = kind == 0 ? 1 : 1 + random.below(static_cast<int>(std::min(bytes.size(), 40'000UL)));
    for (int left = random.below(400); left > 0; --left)
      bytes += kind == 2 ? static_cast<char>(random.below(200)) : bytes[bytes.size() - back];
  }
  return bytes;
}

std::string gzipped(const std::string& bytes, const io::Path& path) {
  VSILFILE* file = VSIFOpenL(("/vsigzip/" + path.string()).c_str(), "wb");
  REQUIRE(VSIFWriteL(bytes.data(), 1, bytes.size(), file) == bytes.size());
  VSIFCloseL(file);
  return read_text(path);
}

}  // namespace

TEST_CASE("a gzip file of another program's is unpacked in stretches, or not at all") {
  const TemporaryFolder folder;
  const int seed = GENERATE(1, 2);
  const std::string bytes = mixed_bytes(seed == 1 ? 9'000'000 : 3000, seed);
  const std::string packed = gzipped(bytes, folder / "a.gz");
  constexpr std::size_t header = 352;
  std::string rest(bytes.size() - header, 0);
  const auto unpacks = [&](const std::string& file) {
    write_text(folder / "b.gz", file);
    return io::unpack_speculatively(folder / "b.gz", header, std::as_writable_bytes(std::span(rest)));
  };
  REQUIRE(unpacks(packed));
  CHECK((rest == bytes.substr(header)));

  CHECK_FALSE(unpacks(gzipped(bytes.substr(0, 1000), folder / "a.gz") + gzipped(bytes.substr(1000), folder / "a.gz")));
  CHECK_FALSE(unpacks(packed.substr(0, packed.size() / 2) + packed.substr(packed.size() - 8)));
  Random random(seed);
  for (int i = 0; i < 10; ++i) {
    std::string damaged = packed;
    damaged[10 + random.below(static_cast<int>(packed.size()) - 20)] ^= 0x10;
    CHECK((!unpacks(damaged) || rest == bytes.substr(header)));
  }
}

TEST_CASE("GDAL reads every sample of a GeoTIFF, whatever its type and however its blocks are filled") {
  const auto type = static_cast<SampleType>(GENERATE(range(0, 8)));
  const Extent size = GENERATE(Extent{1, 1, 1}, Extent{3, 700, 1}, Extent{1100, 2, 1}, Extent{531, 517, 2});
  Random random(static_cast<int>(type));
  const Image image = image_of(
      type, size, [&](Voxel) { return random.between(0, 127); }, landscape_phantom({1, 1, 1}).image.geometry());
  const TemporaryFolder folder;
  io::write_tiff(image.slices_as_frames(), false, folder / "a.tif");
  std::vector<double> values(size.count());
  for (int page = 0; page < size.z; ++page) {
    const std::string name = text("GTIFF_DIR:{}:{}", page + 1, (folder / "a.tif").string());
    const GDALDatasetUniquePtr file(GDALDataset::Open(name.c_str(), GDAL_OF_RASTER));
    REQUIRE(file->GetRasterBand(1)->RasterIO(GF_Read, 0, 0, size.x, size.y, &values[size.offset({0, 0, page})], size.x,
                                             size.y, GDT_Float64, 0, 0) == CE_None);
  }
  CHECK((values == values_of(image)));
}

}  // namespace tessera::test
