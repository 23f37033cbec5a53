#include "core/image/measure.hpp"
#include "core/image/summary.hpp"
#include "tests/app/program.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

void check_geometry(const Json& found, const Json& expected, double within) {
  for (const char* key : {"size", "frames", "channels", "patient_name"})
    CHECK((!expected.contains(key) || found[key] == expected[key]));
  REQUIRE(found["spacing"].size() == expected["spacing"].size());
  for (std::size_t axis = 0; axis < expected["spacing"].size(); ++axis) {
    const auto step = [&](const Json& image) {
      return image["spacing"][axis].is_null() ? -1 : image["spacing"][axis].get<double>();
    };
    CHECK_THAT(step(found), WithinAbs(step(expected), 1e-3));
  }
  for (std::size_t axis = 0; expected.contains("centroid_lps") && !expected.contains("images") && axis < 3; ++axis) {
    CHECK_THAT(found["centroid_lps"][axis].get<double>(),
               WithinAbs(expected["centroid_lps"][axis].get<double>(), within));
  }
}

}  // namespace

TEST_CASE("every real medical file is described as independent readers describe it", "[real]") {
  for (const Json& expected : read_json(real_data("medical/expected.json"))) {
    const std::string path = expected["path"];
    INFO(path);
    std::vector<std::string> words{"info", "--json", real_data("medical/" + path)};
    if (path.ends_with("study")) words.insert(words.end(), {"--series", expected["series_uid"]});
    const Json images = Json::parse(cli(words).out)["images"];
    REQUIRE(images.size() == expected.value("images", 1U));
    const bool lossy = expected["lossy"];
    // The readers count declared padding as data, so then only the highest value can be compared.
    const bool padded = images.size() == 1 && !path.ends_with("study") && open(words[2]).validity() != nullptr;
    check_geometry(images[0], expected, padded ? INFINITY : lossy ? 0.25 : 0.02);
    if (padded) {
      CHECK_THAT(images[0]["max"].get<double>(), WithinRel(expected["max"].get<double>(), 0.02));

      continue;
    }
    double low = INFINITY;
    double high = -low;
    double mean = 0;
    for (const Json& image : images) {
      low = std::min(low, image["min"].get<double>());
      high = std::max(high, image["max"].get<double>());
      mean += image["mean"].get<double>() / static_cast<double>(images.size());
    }
    const double range = high - low;
    CHECK_THAT(low, WithinAbs(expected["min"].get<double>(), (lossy ? 0.01 : 1e-5) * range));
    CHECK_THAT(high, WithinAbs(expected["max"].get<double>(), (lossy ? 0.01 : 1e-5) * range));
    CHECK_THAT(mean, WithinAbs(expected["mean"].get<double>(), (lossy ? 0.002 : 1e-5) * range));
    if (!expected.contains("frame_means")) continue;
    const Image image = open(real_data("medical/" + path));
    for (int frame = 0; const double wanted : expected["frame_means"])
      CHECK_THAT(summarise(image.frame(frame++)).mean, WithinAbs(wanted, lossy ? 0.6 : 0.01));
  }
}

TEST_CASE("a ruler agrees with the caliper that the scanner burned in", "[real]") {
  const Image image = open(real_data("medical/ultrasound/palette_calibrated.dcm"));
  const Affine& to_world = image.geometry().to_world;
  CHECK_THAT(distance_in(image, to_world({459.5, 290.5, 0}), to_world({498.5, 301.5, 0})).amount,
             WithinAbs(10.6, 0.05));
}

}  // namespace tessera::test
