#include <set>

#include "core/labels/overlap.hpp"
#include "tests/app/program.hpp"
#include "tests/io/polygon_files.hpp"

namespace tessera::test {
namespace {

std::string labelled(const std::string& name) { return real_data("geo/labelled/" + name); }

/// The F1 of each class of a reference, counted here, where it has any.
std::map<double, double> scores_of(const io::Path& map, const std::string& reference) {
  const std::vector<double> mapped = values_of(open(map));
  const std::vector<double> truth = values_of(open(reference, {.as_labels = true}));
  std::map<double, double> right;
  std::map<double, double> either;
  std::map<double, double> scores;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    if (!(truth[i] > 0)) continue;
    scores[truth[i]] = 0;
    ++either[truth[i]];
    if (mapped[i] > 0) ++either[mapped[i]];
    if (mapped[i] == truth[i]) ++right[truth[i]];
  }
  for (auto& [number, score] : scores) score = 2 * right[number] / either[number];
  return scores;
}

}  // namespace

TEST_CASE("land cover is mapped with defaults, and its accuracy is reported truly", "[real]") {
  const auto [place, field, target] =
      GENERATE(table<std::string, std::string, double>({{"raleigh", "class_id", 0.55}, {"amazon", "class", 0.98}}));
  const TemporaryFolder folder;
  const Json report =
      report_of({"classify", labelled(place + "/scene.tif"), "--train", labelled(place + "/train.geojson"), "--field",
                 field, "--reference", labelled(place + "/test.tif"), "--device", "both"},
                folder.path());
  check_devices_agreed(report);
  double macro = 0;
  const auto scores = scores_of(folder / "classes.tif", labelled(place + "/test.tif"));
  for (const auto& entry : scores) macro += entry.second / static_cast<double>(scores.size());
  CHECK(macro >= target);
  CHECK_THAT(report["results"]["macro_f1"].get<double>(), WithinAbs(macro, 0.01));
  CHECK_THAT(read_text(folder / "accuracy.csv"), ContainsSubstring(",forest,") && ContainsSubstring("mapped as water"));
  CHECK(features_of(folder / "objects.gpkg").at(0)->GetFieldIndex("ndvi") > 0);

  report_of({"classify", labelled(place + "/scene.tif"), "--model", folder / "model"}, folder / "again");
  CHECK((values_of(open(folder / "again/classes.tif")) == values_of(open(folder / "classes.tif"))));
}

TEST_CASE("points train a map, and samples that cannot are named", "[real]") {
  const TemporaryFolder folder;
  const std::string scene = labelled("raleigh/scene.tif");
  CHECK(report_of({"classify", scene, "--train", labelled("raleigh/points.shp"), "--field", "label"},
                  folder.path())["results"]["overall_accuracy"] > 0.6);
  const auto failure = [&](const std::string& train, const char* field) {
    return cli({"classify", scene, "--train", labelled(train), "--field", field, "-o", folder / "none"}).err;
  };
  CHECK_THAT(failure("raleigh/points.shp", "cover"),
             ContainsSubstring("no field called cover; its fields are id, label"));
  CHECK_THAT(failure("amazon/train.geojson", "class"), ContainsSubstring("none of its polygons lies on the image"));
  CHECK_THAT(cli({"classify", labelled("amazon/scene.tif"), "--model", folder / "model", "-o", folder / "none"}).err,
             ContainsSubstring("lacks blue, green, red, nir, swir1"));
}

TEST_CASE("the change in Taizhou is found, also when the second date is out of place", "[real]") {
  const auto [after, target] = GENERATE(table<std::string, double>({{"2003.tif", 0.94}, {"2003_shift.tif", 0.92}}));
  const TemporaryFolder folder;
  const Json report = report_of({"change", labelled("taizhou/2000.tif"), labelled("taizhou/" + after)}, folder.path());
  CHECK(scores_of(folder / "change.tif", labelled("taizhou/reference.tif")).at(2) >= target);
  double changed = 0;
  for (const auto& patch : features_of(folder / "change.gpkg"))
    changed += patch->GetFieldAsInteger("class") == 2 ? patch->GetFieldAsDouble("area_ha") : 0;
  CHECK_THAT(report["results"]["changed_area"].get<double>(), WithinRel(1e4 * changed, 1e-6));
}

TEST_CASE("wide floods are mapped as the change", "[real]") {
  const auto [pair, least] = GENERATE(table<std::string, double>({{"6", 0.5}, {"13", 0.8}, {"28", 0.8}, {"33", 0.7}}));
  const TemporaryFolder folder;
  report_of({"change", labelled("flood/" + pair + "_before.png"), labelled("flood/" + pair + "_after.png")},
            folder.path());
  CHECK(dice(open(folder / "change.tif"), 2, channel_of(open(labelled("flood/" + pair + "_flood.png")), 0), 255) >
        least);
}

TEST_CASE("no segment of Kootenay crosses a cut block, and each has its block's id", "[real]") {
  const TemporaryFolder folder;
  const std::string blocks = labelled("kootenay/blocks.gpkg");
  report_of(
      {"multires", labelled("kootenay/ortho.tif"), "--stack", labelled("kootenay/chm_1m.tif"), "--parcels", blocks},
      folder.path());
  const Image labels = open(folder / "labels.tif");
  const std::vector<double> segments = values_of(labels);
  const std::vector<double> parcels = values_of(open_for(labels, blocks));
  std::map<double, std::set<double>> parcels_of;
  for (std::size_t i = 0; i < segments.size(); ++i) {
    if (segments[i] > 0) parcels_of[segments[i]].insert(parcels[i]);
  }
  const auto polygons = features_of(blocks);
  for (const auto& segment : features_of(folder / "segments.gpkg")) {
    const std::set<double>& own = parcels_of.at(segment->GetFieldAsDouble("id"));
    REQUIRE(own.size() == 1);
    const auto number = static_cast<std::size_t>(*own.begin());
    CHECK(segment->GetFieldAsInteger("parcel") ==
          (number == 0 ? 0 : polygons.at(number - 1)->GetFieldAsInteger("BlockID")));
  }
}

}  // namespace tessera::test
