#include <cpl_vsi.h>
#include <cstring>
#include "io/export/save.hpp"
#include "io/gzip.hpp"
#include "io/nifti/nifti.hpp"
#include "tests/io/files.hpp"

namespace tessera::test {

namespace {

template <class T>
void poke(std::string& bytes, std::size_t place, T value) {
  std::memcpy(&bytes[place], &value, sizeof value);
}

}  // namespace

TEST_CASE("label names and colours survive NRRD, MetaImage and NIfTI") {
  const TemporaryFolder folder;
  const io::Path path = folder / GENERATE("a.seg.nrrd", "a.nrrd", "a.mha", "a.nii.gz");
  const Labels labels{image_of(SampleType::uint16, {5, 4, 3}, [](Voxel at) { return at.x < 3 ? at.x : 300; }),
                      {{1, {"Liver", 0x112233}}, {2, {"Müller", 0xFF8000}}, {300, {"Spleen", 0x0000FF}}}};
  io::save({"", labels}, {}, path);
  const auto back = std::get<Labels>(converted(open(path), Kind::labels));
  CHECK(values_of(back.image) == values_of(labels.image));
  for (const Label label : {1, 2, 300}) CHECK(back.style(label) == labels.style(label));
}

TEST_CASE("NRRD in RAS and a MetaImage written by hand lie where their headers say") {
  const TemporaryFolder folder;
  write_text(folder / "a.nrrd",
             "NRRD0004\ntype: short\ndimension: 3\nspace: right-anterior-superior\nsizes: 2 1 2\n"
             "space directions: (0,-2,0) (1,0,0) (0,0,3)\nkinds: domain domain domain\nencoding: ascii\n"
             "space origin: (-10,-20,30)\n\n1 2 3 -4\n");
  write_text(folder / "a.mhd",
             "ObjectType = Image\nNDims = 3\nBinaryData = True\nBinaryDataByteOrderMSB = True\n"
             "TransformMatrix = 0 1 0 -1 0 0 0 0 1\nOffset = 10 20 30\nElementSpacing = 2 1 3\nDimSize = 2 1 2\n"
             "ElementType = MET_SHORT\nElementDataFile = a.bin\n");
  write_text(folder / "a.bin", std::string("\0\1\0\2\0\3\xFF\xFC", 8));
  for (const char* name : {"a.nrrd", "a.mhd"}) {
    const Image image = open(folder / name);
    CHECK(values_of(image) == std::vector<double>{1, 2, 3, -4});
    CHECK(length(image.geometry().to_world({1, 0, 1}) - Vec3{10, 22, 33}) < 1e-9);
  }
}

TEST_CASE("a NIfTI file's forms, codes, intent and time step survive") {
  const TemporaryFolder folder;
  io::write_nifti(tissue_blocks({6, 5, 4}, 1), folder / "a.nii");
  std::string bytes = read_text(folder / "a.nii");
  poke(bytes, 40, std::array<std::int16_t, 5>{4, 6, 5, 2, 2});
  poke<std::int16_t>(bytes, 68, 3);  // A t statistic.
  poke<float>(bytes, 92, 2.5);       // The time step,
  poke<char>(bytes, 123, 2 | 8);     // in seconds.
  poke(bytes, 252,
       GENERATE(std::array<std::int16_t, 2>{4, 4}, std::array<std::int16_t, 2>{1, 2},
                std::array<std::int16_t, 2>{0, 0}));
  poke<float>(bytes, 292, 40);  // The sform's offset, which the qform does not share.
  write_text(folder / "a.nii", bytes);
  CHECK(open(folder / "a.nii").metadata().frame_ms == 2500);
  io::write_nifti(open(folder / "a.nii"), folder / "b.nii");
  const std::string again = read_text(folder / "b.nii");
  for (const auto& [place, count] : {std::pair(40, 10), {68, 2}, {76, 20}, {123, 1}, {252, 76}})
    CHECK(again.substr(place, count) == bytes.substr(place, count));
}

TEST_CASE("a no-data value can be given for any format, and a degenerate grid is refused") {
  const TemporaryFolder folder;
  const io::Path path = folder / GENERATE("a.nii", "a.nrrd", "a.mha", "a.raw");
  Image image = image_of(SampleType::int16, {4, 3, 2}, [](Voxel at) { return at.x; });
  io::save({"", image}, {}, path);
  const Image declared = open(path, {.no_data = 2});
  CHECK((has_data(declared, {1, 1, 1}) && !has_data(declared, {2, 1, 1})));
  image.set_geometry(Geometry::patient({1, 1e-20, 1}));
  io::save({"", image}, {}, path);
  CHECK_THROWS_WITH(open(path), ContainsSubstring(path.filename()));
}

TEST_CASE("labels may have any 32-bit ids") {
  const TemporaryFolder folder;
  const Image ids = image_of(SampleType::uint32, {4, 3, 2}, [](Voxel at) { return 1'400'000'001.0 * at.x; });
  io::save({"", converted(ids, Kind::labels)}, {.measured = ids}, folder / "a.csv");
  CHECK_THAT(read_text(folder / "a.csv"), ContainsSubstring("\n4200000003,") && ContainsSubstring("\n1400000001,"));
}

TEST_CASE("gzip written in pieces is one stream to GDAL, and GDAL's own is read") {
  const TemporaryFolder folder;
  const Image image = random_patches({GENERATE(1, 300), 200, 90}, 50, 2, 1);
  std::vector<std::byte> back(image.byte_count() + 1);
  io::write_gzip(folder / "ours.gz", {}, {image.bytes().first(7), image.bytes().subspan(7)});
  VSILFILE* ours = VSIFOpenL(("/vsigzip/" + (folder / "ours.gz").string()).c_str(), "rb");
  CHECK(VSIFReadL(back.data(), 1, back.size(), ours) == image.byte_count());
  CHECK(VSIFCloseL(ours) == 0);
  CHECK(std::ranges::equal(std::span(back).first(image.byte_count()), image.bytes()));

  VSILFILE* theirs = VSIFOpenL(("/vsigzip/" + (folder / "theirs.gz").string()).c_str(), "wb");
  CHECK(VSIFWriteL(image.bytes().data(), 1, image.byte_count(), theirs) == image.byte_count());
  CHECK(VSIFCloseL(theirs) == 0);
  for (const char* name : {"ours.gz", "theirs.gz"}) {
    std::ranges::fill(back, std::byte{});
    CHECK(io::GzipReader(folder / name).read(back) == image.byte_count());
    CHECK(std::ranges::equal(std::span(back).first(image.byte_count()), image.bytes()));
  }
}

}  // namespace tessera::test
