// A PACS that does no more than the standard requires: DCMTK's dcmqrscp.
#include <dcmtk/config/osconfig.h>
#include <dcmtk/dcmjpls/djencode.h>

#include "tests/app/program.hpp"
#include "tests/io/dicom_series.hpp"
#include "tests/support/loopback.hpp"

namespace tessera::test {
namespace {

struct PlainArchive {
  explicit PlainArchive(const std::vector<std::string>& options = {}) : server(options) {
    setenv("XDG_CONFIG_HOME", folder.path().c_str(), 1);
    DJLSEncoderRegistration::registerCodecs();
    std::filesystem::create_directory(folder / "study");
    for (int z = 0; z < 3; ++z)
      write_slice(folder / text("study/{}.dcm", z), z, 100 * z, {{"PatientID", "P-17"}}, EXS_JPEGLSLossless);
    write_dicom(folder / "study/dose.dcm", {},
                {{"PatientID", "P-17"},
                 {"SOPClassUID", UID_XRayRadiationDoseSRStorage},
                 {"Modality", "SR"},
                 {"SeriesInstanceUID", "1.2.3.5"}},
                EXS_LittleEndianExplicit, [](DcmDataset& data) { data.findAndDeleteElement(DCM_PixelData); });
    require_success(ask("send", {folder / "study"}));
  }

  Program::Ending ask(const std::string& service, const std::vector<std::string>& words) const {
    return cli({"pacs", service, "--server", server.address()}, words);
  }

  TemporaryFolder folder;
  PlainPacs server;
};

}  // namespace

TEST_CASE_METHOD(PlainArchive, "a PACS that knows only the required keys is searched by modality") {
  const auto studies = [&](const char* modality) {
    return Json::parse(ask("find", {"--modality", modality, "--json"}).out)["studies"];
  };
  CHECK(studies("MR").empty());
  REQUIRE(studies("CT").size() == 1);
  CHECK(studies("CT")[0]["series"][0]["instances"].is_null());
  CHECK_THAT(ask("find", {}).out, !ContainsSubstring("0 files"));
}

TEST_CASE("a study with lossless images and a dose report goes to a PACS and back, whether that compresses or not") {
  const PlainArchive archive(GENERATE(std::vector<std::string>{}, std::vector<std::string>{"--prefer-jls-lossless"}));
  require_success(archive.ask("get", {"--study", "1.2.3", "-o", archive.folder / "got"}));
  const std::filesystem::recursive_directory_iterator files(archive.folder / "got");
  CHECK(std::ranges::count(files, ".dcm", [](const auto& entry) { return entry.path().extension(); }) == 4);
  CHECK(values_of(open(archive.folder / "got")) == values_of(open(archive.folder / "study")));
}

}  // namespace tessera::test
