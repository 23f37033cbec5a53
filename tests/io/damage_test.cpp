#include <dcmtk/config/osconfig.h>
#include <dcmtk/dcmdata/dcrleerg.h>
#include <dcmtk/dcmjpeg/djencode.h>
#include <dcmtk/dcmjpls/djencode.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <catch2/generators/catch_generators.hpp>

#include "core/samples/echoes.hpp"
#include "io/formats/save.hpp"
#include "io/formats/ultrasound/arrays.hpp"
#include "tests/io/channel_files.hpp"
#include "tests/io/dicom_files.hpp"
#include "tests/io/files.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

void write_example(const io::Path& path) {
  DcmRLEEncoderRegistration::registerCodecs();
  DJEncoderRegistration::registerCodecs();
  DJLSEncoderRegistration::registerCodecs();
  const std::map<io::Path, E_TransferSyntax> syntaxes{{"plain.dcm", EXS_LittleEndianImplicit},
                                                      {"rle.dcm", EXS_RLELossless},
                                                      {"jpeg.dcm", EXS_JPEGProcess14SV1},
                                                      {"ls.dcm", EXS_JPEGLSLossless},
                                                      {"deflate.dcm", EXS_DeflatedLittleEndianExplicit}};
  if (syntaxes.contains(path.filename()))
    return write_slice(path, 0, 300, {{"SOPInstanceUID", "1.2.3.4.5"}}, syntaxes.at(path.filename()));
  if (path.filename() == "segments.dcm") return write_segments(path, {{0, 1}, {4, 2}}, {0x1234, 0x0056});
  if (io::is_array_file(path)) return write_text(path, read_text(TESSERA_FIXTURES / path.filename()));
  if (path.extension() == ".h5") {
    Recording recording = simulate_echoes({}, 1500, {0});
    recording.samples = image_of(SampleType::float32, {90, 6, 1}, [](Voxel at) { return std::sin(1.5 * at.x + at.y); });
    return write_picmus(recording, path);
  }
  io::save({"", random_patches({9, 7, 1}, 200, 2, 1)}, {}, path);
}

}  // namespace

TEST_CASE("a damaged file opens or is refused by name, and never crashes") {
  const TemporaryFolder folder;
  const io::Path path =
      folder / GENERATE("plain.dcm", "rle.dcm", "jpeg.dcm", "ls.dcm", "deflate.dcm", "segments.dcm", "a.nii",
                        "a.nii.gz", "a.tif", "a.png", "a.h5", "must.mat", "must-iq-7.3.mat", "bare.npz");
  INFO(path.filename());
  write_example(path);
  OpenOptions options{.variable = path.filename() == "must.mat" ? "RF2" : ""};
  if (path.extension() == ".npz") options = {.pitch = 0.3, .sampling_rate = 20, .angles = {0}, .start_time = 0};
  REQUIRE(!open(path, options).empty());
  const std::string whole = read_text(path);
  for (int seed = 0; seed < 120; ++seed) {
    Random random(seed);
    std::string bytes = whole;
    if (seed % 4 == 0) bytes.resize(random.below(static_cast<int>(bytes.size())));
    for (int change = 0; change < seed % 4; ++change)
      bytes[random.below(static_cast<int>(bytes.size()))] = static_cast<char>(random.below(256));
    write_text(path, bytes);
    try {
      const Image image = open(path, options);
      CHECK(!image.empty());
    } catch (const Error& error) {
      CHECK_THAT(error.what(), ContainsSubstring(path.filename().string()));
    }
  }
}

TEST_CASE("a header that promises more than the file holds is refused") {
  const TemporaryFolder folder;
  write_slice(folder / "a", 0, 0,
              {GENERATE(DicomTags::value_type{"Rows", "60000"}, DicomTags::value_type{"NumberOfFrames", "900000"})});
  CHECK_THROWS_WITH(open(folder / "a"), ContainsSubstring("fewer pixels than its header says"));
}

TEST_CASE("a file that points at a URL is refused, and nothing is fetched") {
  const int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
  socklen_t size = sizeof address;
  auto* general = reinterpret_cast<sockaddr*>(&address);
  REQUIRE(
      (bind(listener, general, size) == 0 && listen(listener, 4) == 0 && getsockname(listener, general, &size) == 0));
  const TemporaryFolder folder;
  write_text(
      folder / "a.vrt",
      text(R"(<VRTDataset rasterXSize="4" rasterYSize="4"><VRTRasterBand dataType="Byte" band="1"><SimpleSource>)"
           "<SourceFilename>{}http://127.0.0.1:{}/a.tif</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>",
           GENERATE("", "/vsicurl/"), ntohs(address.sin_port)));
  CHECK_THROWS_WITH(open(folder / "a.vrt"), ContainsSubstring("only local files"));
  CHECK(accept(listener, nullptr, nullptr) < 0);
  close(listener);
}

}  // namespace tessera::test
