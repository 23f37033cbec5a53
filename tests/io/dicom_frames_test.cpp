// What a DICOM series says of its frames.
#include <dcmtk/config/osconfig.h>
#include <dcmtk/dcmjpeg/djencode.h>

#include "io/formats/save.hpp"
#include "tests/io/dicom_files.hpp"
#include "tests/io/files.hpp"

namespace tessera::test {
namespace {

/// Three volumes of two slices. `amend` gets the number of the volume.
void write_volumes(const io::Path& folder, E_TransferSyntax syntax,
                   const std::function<void(DcmDataset&, int)>& amend) {
  std::filesystem::create_directories(folder);
  for (int i = 0; i < 6; ++i) {
    write_dicom(folder / text("{}.dcm", i), std::vector<Uint16>(12, i / 2),
                {{"Modality", "MR"},
                 {"ScanningSequence", "EP"},
                 {"InPlanePhaseEncodingDirection", "COL"},
                 {"RepetitionTime", "2500"},
                 {"InstanceNumber", text("{}", i + 1)},
                 {"ImagePositionPatient", text("0\\0\\{}", i % 2)}},
                syntax, [&](DcmDataset& data) { amend(data, i / 2); });
  }
}

void put_weighting(DcmDataset& data, const std::string& maker, double b_value, Vec3 way) {
  const auto put = [&](Uint16 group, Uint16 element, DcmEVR type, const std::string& value) {
    REQUIRE(data.putAndInsertString(DcmTag(group, element, type), value.c_str()).good());
  };
  const std::string direction = text("{}\\{}\\{}", way.x, way.y, way.z);
  if (maker == "standard") {
    put(0x0018, 0x9087, EVR_FD, text("{}", b_value));
    put(0x0018, 0x9089, EVR_FD, direction);
  } else if (maker == "Siemens") {
    put(0x0019, 0x0010, EVR_LO, "SIEMENS MR HEADER");
    put(0x0019, 0x100C, EVR_IS, text("{}", b_value));
    put(0x0019, 0x100E, EVR_FD, direction);
  } else if (maker == "Philips") {
    put(0x2001, 0x0010, EVR_LO, "Philips Imaging DD 001");
    put(0x2001, 0x1003, EVR_FL, text("{}", b_value));
    put(0x2005, 0x0010, EVR_LO, "Philips MR Imaging DD 001");
    for (int axis = 0; axis < 3; ++axis) put(0x2005, 0x10B0 + axis, EVR_FL, text("{}", way[axis]));
  } else {
    put(0x0043, 0x0010, EVR_LO, "GEMS_PARM_01");
    put(0x0043, 0x1039, EVR_IS, text(R"({:.0f}\8\0\0)", b_value + 1e9));
    put(0x0019, 0x0010, EVR_LO, "GEMS_ACQU_01");
    for (int axis = 0; axis < 3; ++axis) put(0x0019, 0x10BB + axis, EVR_DS, text("{}", axis == 2 ? -way.z : way[axis]));
  }
}

std::vector<double> numbers_in_file(const io::Path& path) {
  std::istringstream words(read_text(path));
  return {std::istream_iterator<double>(words), {}};
}

}  // namespace

TEST_CASE("a time series keeps its step in NIfTI, from the acquisition times or else the repetition time") {
  const TemporaryFolder folder;
  const bool timed = GENERATE(true, false);
  write_volumes(folder / "series", EXS_LittleEndianExplicit, [&](DcmDataset& data, int volume) {
    data.putAndInsertString(DCM_AcquisitionTime, text("1200{:02}", timed ? 4 * volume : 0).c_str());
  });
  io::save({"", open(folder / "series")}, {}, folder / "a.nii");
  CHECK(open(folder / "a.nii").metadata().frame_ms == (timed ? 4000 : 2500));
  CHECK_FALSE(std::filesystem::exists(folder / "a.bval"));
}

TEST_CASE("diffusion keeps its b-values and directions, which FSL's files give along the image's axes") {
  const TemporaryFolder folder;
  const std::string maker = GENERATE("standard", "Siemens", "Philips", "GE");
  const std::array<Weighting, 3> truth{{{0, {}}, {1000, {0.6, 0.8, 0}}, {2000, {0, 0.6, -0.8}}}};
  write_volumes(folder / "series", GENERATE(EXS_LittleEndianExplicit, EXS_LittleEndianImplicit),
                [&](DcmDataset& data, int volume) {
                  put_weighting(data, maker, truth.at(volume).b_value, truth.at(volume).direction);
                });
  io::save({"", open(folder / "series")}, {}, folder / "a.nii.gz");
  CHECK(numbers_in_file(folder / "a.bval") == std::vector<double>{0, 1000, 2000});
  // The grid's axes are right-handed, so FSL reverses the first.
  CHECK(numbers_in_file(folder / "a.bvec") == std::vector<double>{0, -0.6, 0, 0, 0.8, 0.6, 0, 0, -0.8});
  const Image back = open(folder / "a.nii.gz");
  for (int frame = 0; frame < 3; ++frame)
    CHECK(length(back.metadata().gradients.at(frame).direction - truth.at(frame).direction) < 1e-6);
}

TEST_CASE("colour JPEG is the same whatever its Planar Configuration says") {
  const TemporaryFolder folder;
  DJEncoderRegistration::registerCodecs();
  std::vector<Uint8> colours(36);
  std::iota(colours.begin(), colours.end(), 0);
  write_dicom(folder / "a.dcm", {},
              {{"SOPClassUID", UID_UltrasoundImageStorage},
               {"Modality", "US"},
               {"SamplesPerPixel", "3"},
               {"PhotometricInterpretation", "RGB"},
               {"PlanarConfiguration", "0"},
               {"BitsAllocated", "8"},
               {"BitsStored", "8"},
               {"HighBit", "7"}},
              EXS_JPEGProcess14SV1, [&](DcmDataset& data) {
                data.putAndInsertUint8Array(DCM_PixelData, colours.data(), colours.size());
                REQUIRE(data.chooseRepresentation(EXS_JPEGProcess14SV1, nullptr).good());
                data.putAndInsertUint16(DCM_PlanarConfiguration, 1);
              });
  CHECK(values_of(open(folder / "a.dcm")) == std::vector<double>(colours.begin(), colours.end()));
}

TEST_CASE("the tiles of a slide are not piled up as frames") {
  const TemporaryFolder folder;
  write_dicom(folder / "a.dcm", std::vector<Uint16>(24),
              {{"NumberOfFrames", "2"}, {"TotalPixelMatrixColumns", "8"}, {"TotalPixelMatrixRows", "3"}});
  CHECK_THROWS_WITH(open(folder / "a.dcm"), ContainsSubstring("tiles of a slide of 8 x 3"));
}

}  // namespace tessera::test
