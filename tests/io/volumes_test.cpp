#include <cpl_conv.h>
#include <cpl_vsi.h>
#include <cstring>
#include "core/labels/layering.hpp"
#include "io/file/gzip/gzip.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "io/formats/save.hpp"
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
  const Labels back = named_labels(open(path));
  CHECK(values_of(back.image) == values_of(labels.image));
  for (const Label label : {1, 2, 300}) CHECK(back.style(label) == labels.style(label));
}

TEST_CASE("a flipped bit in a compressed volume is noticed, or changes no voxel") {
  const TemporaryFolder folder;
  const io::Path path = folder / GENERATE("a.nrrd", "a.mha", "a.nii.gz");
  const Image labels = as_labels(random_patches({40, 30, 20}, 9, 2, 1));
  io::save({"", Labels{labels}}, {}, path);
  if (path.extension() == ".mha") {
    std::string packed(labels.byte_count(), 0);
    std::size_t size = 0;
    CPLZLibDeflate(labels.bytes().data(), labels.byte_count(), -1, packed.data(), packed.size(), &size);
    write_text(
        path, text("ObjectType = Image\nNDims = 3\nDimSize = 40 30 20\nElementType = MET_UCHAR\nCompressedData = True\n"
                   "CompressedDataSize = {}\nElementDataFile = LOCAL\n{}",
                   size, packed.substr(0, size)));
  }
  REQUIRE(values_of(open(path)) == values_of(labels));
  const std::string whole = read_text(path);
  REQUIRE(whole.size() < labels.byte_count());
  Random random(1);
  for (int trial = 0; trial < 60; ++trial) {
    std::string bytes = whole;
    char& byte = bytes[bytes.size() - 1 - random.below(1000)];
    byte = static_cast<char>(byte ^ 1 << random.below(8));
    write_text(path, bytes);
    try {
      const bool same = values_of(open(path)) == values_of(labels);
      CHECK(same);
    } catch (const Error& error) {
      CHECK_THAT(error.what(), ContainsSubstring(path.filename().string()));
    }
  }
}

TEST_CASE("the layers of a Slicer segmentation stay whole, although each numbers its segments from 1") {
  const TemporaryFolder folder;
  write_text(folder / "a.seg.nrrd",
             "NRRD0004\ntype: unsigned char\ndimension: 4\nspace: left-posterior-superior\nsizes: 2 4 1 1\n"
             "space directions: none (1,0,0) (0,1,0) (0,0,1)\nkinds: list domain domain domain\nencoding: raw\n"
             "Segment0_ID:=a\nSegment0_Name:=tumour\nSegment0_Layer:=0\nSegment0_LabelValue:=1\n"
             "Segment1_ID:=b\nSegment1_Name:=liver\nSegment1_Layer:=1\nSegment1_LabelValue:=1\n"
             "Segment1_Tags:=Segmentation.Status:inprogress|TerminologyEntry:List~SCT^1^Organ~SCT^10200004^Liver~^^~"
             "List~^^~^^|\n\n" +
                 std::string("\0\1\1\1\0\1\0\0", 8));
  io::save({"", converted(open(folder / "a.seg.nrrd"), Kind::labels)}, {}, folder / "copy.seg.nrrd");
  for (const char* name : {"a.seg.nrrd", "copy.seg.nrrd"}) {
    const Labels labels = named_labels(open(folder / name));
    std::map<std::string, std::int64_t> voxels;
    for (const auto& [label, runs] : whole_shapes(labels.image)) voxels[labels.style(label).name] = voxels_in(runs);
    CHECK(voxels == std::map<std::string, std::int64_t>{{"tumour", 1}, {"liver", 3}});
    CHECK(labels.style(2).coding == Coding{{"1", "SCT", "Organ"}, {"10200004", "SCT", "Liver"}});
  }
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

TEST_CASE("an NRRD's lengths are read in its own unit, and one that is not known gets a warning") {
  const auto [unit, millimetres] = GENERATE(table<std::string, double>(
      {{"mm", 2}, {"µm", 2e-3}, {"μm", 2e-3}, {"Microns", 2e-3}, {"centimeters", 20}, {"furlong", 2}}));
  const TemporaryFolder folder;
  const std::string start = "NRRD0004\ntype: short\ndimension: 2\nsizes: 2 1\nencoding: ascii\n";
  write_text(
      folder / "space.nrrd",
      start + text("space dimension: 2\nspace directions: (2,0) (0,2)\nspace units: \"{0}\" \"{0}\"\n\n1 2\n", unit));
  write_text(folder / "axes.nrrd", start + text("spacings: 2 2\nunits: \"{0}\" \"{0}\"\n\n1 2\n", unit));
  for (const char* name : {"space.nrrd", "axes.nrrd"}) {
    const Image image = open(folder / name);
    CAPTURE(unit, name);
    CHECK(std::abs(image.geometry().spacing().y / millimetres - 1) < 1e-9);
    CHECK((listed(image.metadata().warnings).find("no known length") != std::string::npos) == (unit == "furlong"));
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
