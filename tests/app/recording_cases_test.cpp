// Real recordings as their makers published them, with nothing given but the geometry.
#include "tests/app/program.hpp"

namespace tessera::test {
namespace {

std::string real_recording(const std::string& name) { return real_data("ultrasound/real/" + name); }

/// Checks that the estimate is near the truth if it is called reliable, and gives the results.
Json honest_estimate(std::vector<std::string> words, double truth, double within = 20) {
  const TemporaryFolder folder;
  words.insert(words.begin(), "soundspeed");
  const Json results = report_of(words, folder.path())["results"];
  INFO(joined(words, " "));
  if (results["reliable"] == true) CHECK_THAT(results["speed"].get<double>(), WithinAbs(truth, within));
  return results;
}

void check_column(const io::Path& table, const std::string& title, const std::vector<double>& expected, double within) {
  const std::vector<std::string> cells = column_in(table, title);
  REQUIRE(cells.size() == expected.size());
  for (std::size_t row = 0; row < cells.size(); ++row)
    CHECK_THAT(std::stod(cells[row]), WithinAbs(expected[row], within));
}

}  // namespace

TEST_CASE("one plane wave in agar gives the measured speeds", "[real]") {
  const std::map<int, double> truths{{1, 1508.3}, {2, 1525.5},  {4, 1550.8}, {6, 1575.4},  {8, 1599},
                                     {9, 1617.5}, {11, 1641.2}, {12, 1652},  {14, 1670.4}, {15, 1682.3}};
  double errors = 0;
  int reliable = 0;
  for (const auto& [number, truth] : truths) {
    const Json results =
        honest_estimate({real_recording(text("agar/Phantom{}.mat", number)), "--pitch", "0.3048", "--sampling-rate",
                         "40", "--angles", "-12", "--start-time", "4.125", "--time-zero", "first-element"},
                        truth);
    errors += std::abs(results["speed"].get<double>() - truth);
    reliable += results["reliable"] == true ? 1 : 0;
  }
  CHECK(errors / 10 <= 6);
  CHECK(reliable >= 8);
}

TEST_CASE("nylon pins give one speed at every depth, once their lag is allowed for", "[real]") {
  const std::string pins = real_recording("gammex/RFdata1.mat");
  const Json results = honest_estimate({pins}, 1540, 6);
  CHECK(results["reliable"] == true);
  CHECK_THAT(results["pulse_lag"].get<double>(), WithinAbs(1.2, 0.2));
  for (const char* region : {"-3,7,7,14", "-3,7,18,27", "-3,7,38,46", "-3,7,57,66"})
    honest_estimate({pins, "--roi", region}, 1540, 10);
  honest_estimate({real_recording("gammex/RFdata2.mat")}, 1540);
}

TEST_CASE("full-matrix captures open, and steel pins give the speed of water", "[real]") {
  const std::string pins = real_recording("pins/ArraySteelPins.mat");
  CHECK_THAT(honest_estimate({pins, "--pitch", "1"}, 1480)["speed"].get<double>(), WithinAbs(1480, 10));
  honest_estimate({pins, "--pitch", "1", "--roi", "6,14,38,44"}, 1480, 10);
  const Json metal = honest_estimate({real_recording("aluminium/exp_data.mat73.mat")}, 6300);
  CHECK_THAT(metal["speed"].get<double>(), WithinRel(6300, 0.02));
}

TEST_CASE("the widths of pins and the contrast of discs are those of a separate beamformer", "[real]") {
  const TemporaryFolder folder;
  report_of({"beamform", real_recording("gammex/RFdata1.mat"), "--target", "1.8,21.6", "--target", "1.9,41.2",
             "--target", "1.9,60.6"},
            folder / "pins");
  check_column(folder / "pins/targets.csv", "lateral_mm", {0.66, 0.66, 0.76}, 0.09);
  check_column(folder / "pins/targets.csv", "axial_mm", {0.40, 0.40, 0.42}, 0.06);
  report_of({"beamform", real_recording("gammex/RFdata2.mat"), "--speed", "1538", "--pulse-lag", "1.2", "--inside",
             "7,61,4", "--outside", "7,50,4", "--inside", "-8.5,61,4", "--outside", "-8.5,50,4"},
            folder / "discs");
  check_column(folder / "discs/contrast.csv", "contrast_db", {13.4, 5.2}, 1);
  check_column(folder / "discs/contrast.csv", "gcnr", {0.81, 0.42}, 0.06);
}

TEST_CASE("a recipe and a batch take the flags of bare channel data") {
  const TemporaryFolder folder;
  const std::string bare = TESSERA_FIXTURES "/bare.npz";
  write_text(
      folder / "a.recipe",
      "tessera-recipe 1\ninput scan --pitch 0.3 --angles -10,3,7\nwire = beamform scan --speed 1540 --target 2,12\n");
  require_success(cli({"recipe", folder / "a.recipe", "scan=" + bare, "scan-sampling-rate=20",
                       "scan-time-zero=first-element", "-o", folder / "one"}));
  check_column(folder / "one/wire/targets.csv", "z_mm", {12}, 0.05);
  write_text(folder / "cases.csv", "case,task,input,pitch,sampling-rate,angles,time-zero,speed,target\nwire,beamform," +
                                       bare + ",0.3,20,\"-10,3,7\",first-element,1540,\"2,12\"\n");
  require_success(cli({"batch", folder / "cases.csv", "-o", folder / "all"}));
  check_column(folder / "all/wire/targets.csv", "z_mm", {12}, 0.05);
}

}  // namespace tessera::test
