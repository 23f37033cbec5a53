#include "core/base/text.hpp"
#include "core/samples/echoes.hpp"
#include "tests/app/program.hpp"
#include "tests/io/channel_files.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {

TEST_CASE("the speeds of the shared recordings are found, or not claimed", "[real]") {
  const TemporaryFolder folder;
  for (const Json& one : read_json(real_data("ultrasound/expected.json"))) {
    INFO(one.dump());
    const Json& roi = one["roi"];
    const std::string kind = one["kind"];
    const std::string region =
        text("{},{},{},{}", roi["x"][0].dump(), roi["x"][1].dump(), roi["z"][0].dump(), roi["z"][1].dump());
    const auto check = [&](std::vector<std::string> words, double within) {
      words.insert(words.begin(), {"soundspeed", real_data("ultrasound/" + one["path"].get<std::string>()), "--speeds",
                                   "1400:1700:10", "--device", "both"});
      const Json report = report_of(words, folder.path());
      check_devices_agreed(report);
      if (kind == "real_disk" && report["results"]["reliable"] == false) return;
      CHECK(report["results"]["reliable"] == true);
      CHECK_THAT(report["results"]["speed"].get<double>(), WithinAbs(one["true_speed"].get<double>(), within));
    };
    const bool frames = roi["unit"] == "px";
    check({"--roi", region}, frames ? 6 : kind == "real_point" ? 10 : kind == "real_disk" ? 25 : 3);
    if (kind.starts_with("real")) continue;
    check({}, frames ? 6 : 3);
    check({"--criterion", "texture"}, 6);
    check({"--criterion", "texture", "--roi", region}, 6);
  }
}

TEST_CASE("the shared recordings of other probes, waves and layers give their speeds", "[real]") {
  const TemporaryFolder folder;
  for (const Json& one : read_json(real_data("ultrasound/probes/expected.json"))) {
    INFO(one.dump());
    const std::string path = real_data("ultrasound/probes/" + one["path"].get<std::string>());
    const Json report = report_of({"soundspeed", path, "--layers", "2", "--device", "both"}, folder.path());
    check_devices_agreed(report);
    const Json layers = one.value("layers", Json::array({{{"speed", one.value("true_speed", 0)}}}));
    const auto speeds = report["results"]["layer_speeds"].get<std::vector<double>>();
    CHECK(report["results"]["reliable"] == true);
    REQUIRE(speeds.size() == layers.size());
    for (std::size_t i = 0; i < speeds.size(); ++i)
      CHECK_THAT(speeds[i], WithinAbs(layers[i]["speed"].get<double>(), speeds.size() > 1 ? 10 : 4));
    if (speeds.size() == 1) continue;
    CHECK_THAT(report["results"]["layer_depths"][0].get<double>(), WithinAbs(layers[0]["to_mm"].get<double>(), 1));
    CHECK_THAT(read_text(folder / "profile.csv"), ContainsSubstring("depth (mm),average speed (m/s)"));
    CHECK(report_of({"soundspeed", path}, folder.path())["results"]["reliable"] == false);
  }
}

TEST_CASE("a focused sector and a synthetic aperture from another simulator give their speeds") {
  const TemporaryFolder folder;
  const auto [name, truth] =
      GENERATE(table<std::string, double>({{"focused-sector.uff", 1470}, {"synthetic-aperture.uff", 1605}}));
  const Json results = report_of({"soundspeed", io::Path(TESSERA_FIXTURES) / name}, folder.path())["results"];
  CHECK(results["reliable"] == true);
  CHECK_THAT(results["speed"].get<double>(), WithinAbs(truth, 4));
  CHECK((results["interval"][0] < truth && results["interval"][1] > truth));
}

TEST_CASE("channel arrays in a plain HDF5 file open") {
  const TemporaryFolder folder;
  const Recording recording = simulate_echoes(speckle(8000, 5), 1610);
  write_picmus(recording, folder / "a.h5");
  Context context;
  CHECK_THAT(std::get<Recording>(io::open_data(folder / "a.h5", context).data).frequency, WithinRel(5e6, 0.04));
  CHECK_THAT(report_of({"soundspeed", folder / "a.h5"}, folder / "out")["results"]["speed"].get<double>(),
             WithinAbs(1610, 3));
  CHECK(open(folder / "out/sweep.tif").frames() == 31);
  CHECK(open(folder / "out/best.png").frames() == 1);
  CHECK_THAT(read_text(folder / "out/curve.csv"), ContainsSubstring("\n1700,"));
}

}  // namespace tessera::test
