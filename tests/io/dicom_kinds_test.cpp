// Kinds of DICOM that need more than tags to make.
#include "tests/io/dicom_files.hpp"

#include <dcmtk/dcmdata/dcpixel.h>
#include <dcmtk/dcmdata/dcpixseq.h>
#include <dcmtk/dcmdata/dcpxitem.h>
#include <gdal.h>

#include "io/formats/raster/georeference.hpp"
#include "tests/io/files.hpp"

namespace tessera::test {
namespace {

/// Siemens' private header, with these entries.
std::string csa_header(const std::map<std::string, std::vector<std::string>>& entries) {
  std::string bytes = "SV10\4\3\2\1";
  const auto add_word = [&](std::size_t value) {
    for (int shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(value >> shift);
  };
  add_word(entries.size());
  add_word(77);
  for (const auto& [name, items] : entries) {
    bytes += name + std::string(76 - name.size(), '\0');
    add_word(items.size());
    add_word(77);
    for (const std::string& item : items) {
      for (int i = 0; i < 4; ++i) add_word(8);
      bytes += item + std::string(8 - item.size(), ' ');
    }
  }
  return bytes;
}

/// A lossless code stream, made by GDAL.
std::string jpeg2000_of(const Image& image, const io::Path& scratch) {
  const std::array<const char*, 4> options{"CODEC=J2K", "REVERSIBLE=YES", "QUALITY=100", nullptr};
  const io::gdal::Dataset pixels = io::gdal::wrap(image);
  GDALClose(GDALCreateCopy(GDALGetDriverByName("JP2OpenJPEG"), scratch.c_str(), pixels.get(), FALSE, options.data(),
                           nullptr, nullptr));
  return read_text(scratch);
}

}  // namespace

TEST_CASE("a Siemens mosaic is unpacked into its slices, at their places") {
  const TemporaryFolder folder;
  // Three tiles of 4 x 3 in a square of four, whose pixels tell their tile and their column.
  std::vector<Uint16> words(48);
  for (int i = 0; i < 48; ++i) words[i] = 100 * (i % 8 / 4 + 2 * (i / 24)) + i % 4;
  const std::string header = csa_header({{"NumberOfImagesInMosaic", {"3"}}, {"SliceNormalVector", {"0", "0", "1"}}});
  write_dicom(folder / "mosaic.dcm", words,
              {{"Rows", "6"},
               {"Columns", "8"},
               {"Modality", "MR"},
               {"ImageType", R"(ORIGINAL\PRIMARY\M\MOSAIC)"},
               {"ImagePositionPatient", R"(0\0\10)"},
               {"SpacingBetweenSlices", "4"}},
              EXS_LittleEndianExplicit, [&](DcmDataset& data) {
                data.putAndInsertString(DcmTag(0x0029, 0x0010, EVR_LO), "SIEMENS CSA HEADER");
                data.putAndInsertUint8Array(DcmTag(0x0029, 0x1010, EVR_OB),
                                            reinterpret_cast<const Uint8*>(header.data()), header.size());
              });
  const Image volume = open(folder / "mosaic.dcm");
  REQUIRE(volume.size() == Extent{4, 3, 3});
  CHECK(volume.value({3, 1, 2}) == 203);
  CHECK(length(volume.geometry().to_world({0, 0, 2}) - Vec3{1.5, 0.75, 18}) < 1e-9);
}

TEST_CASE("JPEG 2000 frames are decoded exactly") {
  const TemporaryFolder folder;
  const TemporaryFolder scratch;
  Random random(1);
  const Image pixels = image_of(SampleType::uint16, {48, 40, 1}, [&](Voxel) { return random.below(4096); }, {});
  const std::string stream = jpeg2000_of(pixels, scratch / "a.j2k");
  write_dicom(folder / "a.dcm", {0}, {{"Rows", "40"}, {"Columns", "48"}}, EXS_JPEG2000LosslessOnly,
              [&](DcmDataset& data) {
                auto* fragments = new DcmPixelSequence(DCM_PixelSequenceTag);
                fragments->insert(new DcmPixelItem(DCM_PixelItemTag));
                auto* frame = new DcmPixelItem(DCM_PixelItemTag);
                frame->putUint8Array(reinterpret_cast<const Uint8*>(stream.data()), stream.size());
                fragments->insert(frame);
                auto* encoded = new DcmPixelData(DCM_PixelData);
                encoded->putOriginalRepresentation(EXS_JPEG2000LosslessOnly, nullptr, fragments);
                data.insert(encoded, true);
              });
  CHECK((values_of(open(folder / "a.dcm")) == values_of(pixels)));
}

}  // namespace tessera::test
