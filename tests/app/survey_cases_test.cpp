// Series, parcels, floods and trees through the command line, on real scenes where there are any.
#include <set>

#include "core/image/dates.hpp"
#include "core/labels/overlap.hpp"
#include "core/samples/landscape.hpp"
#include "core/samples/seasons.hpp"
#include "io/formats/save.hpp"
#include "tests/app/program.hpp"
#include "tests/io/polygon_files.hpp"

namespace tessera::test {
namespace {

std::string surveyed(const std::string& name) { return real_data("geo/labelled/" + name); }

Json on_slovenia(const char* task, std::vector<std::string> words, const io::Path& folder) {
  words.insert(words.begin(), {task, surveyed("slovenia/series"), "--clear", "cloud == 0"});
  return report_of(words, folder);
}

/// The F1 of pairing found things with true ones, the nearest pairs first. A pair counts if its distance is under 1.
double f1_of_pairs(std::size_t found, std::size_t truths,
                   const std::function<double(std::size_t, std::size_t)>& distance) {
  std::multimap<double, std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t i = 0; i < found * truths; ++i)
    pairs.emplace(distance(i / truths, i % truths), std::pair(i / truths, i % truths));
  std::array<std::set<std::size_t>, 2> taken;
  for (const auto& [apart, pair] : pairs) {
    if (apart >= 1 || taken[0].contains(pair.first) || taken[1].contains(pair.second)) continue;
    taken[0].insert(pair.first);
    taken[1].insert(pair.second);
  }
  return 2.0 * static_cast<double>(taken[0].size()) / static_cast<double>(found + truths);
}

OGREnvelope box_of_feature(const OGRFeatureUniquePtr& feature) {
  OGREnvelope box;
  feature->GetGeometryRef()->getEnvelope(&box);
  return box;
}

Vec3 tree_of(const OGRFeatureUniquePtr& point) {
  return {box_of_feature(point).MinX, box_of_feature(point).MinY, point->GetFieldAsDouble("height_m")};
}

bool are_same(const Image& a, const Image& b) {
  return std::ranges::equal(values_of(a), values_of(b),
                            [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); });
}

}  // namespace

TEST_CASE("a cloudy series is mapped whole, as well as by a forest on its medians", "[real]") {
  const TemporaryFolder folder;
  CHECK(on_slovenia("classify", {"--train", surveyed("slovenia/train.tif")},
                    folder.path())["results"]["mapped_share"] == 1);
  const Json checked =
      report_of({"accuracy", folder / "classes.tif", "--reference", surveyed("slovenia/test.tif")}, folder / "checked");
  const std::vector<double> mapped = values_of(open(folder / "classes.tif"));
  const std::vector<double> truth = values_of(open(surveyed("slovenia/test.tif"), {.as_labels = true}));
  double right = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) right += mapped[i] == truth[i] ? 1 : 0;
  CHECK(right / static_cast<double>(std::ssize(truth) - std::ranges::count(truth, 0)) >= 0.91);
  CHECK(checked["results"]["macro_f1"] >= 0.57);
  CHECK(checked["results"]["reliable"] == false);
  CHECK(cli({"sample", folder / "classes.tif", "-o", folder.path()}).status == 1);
  CHECK(std::filesystem::exists(folder / "model"));
}

TEST_CASE("two-monthly medians are NumPy's", "[real]") {
  const TemporaryFolder folder;
  CHECK(on_slovenia("composite", {"--months", "2"}, folder.path())["results"]["covered"] == 1);
  CHECK(largest_difference(open(folder / "result.tif"), open(surveyed("slovenia/composite.tif"), {.bands = {"7-12"}})) <
        1e-4);
}

TEST_CASE("parcels keep their ids and their own geometry, and have a row for each date", "[real]") {
  const TemporaryFolder folder;
  on_slovenia("objects", {"--objects", surveyed("slovenia/parcels.gpkg")}, folder.path());
  const auto measured = features_of(folder / "objects.gpkg");
  const auto given = features_of(surveyed("slovenia/parcels.gpkg"));
  const auto id_of = [](const OGRFeatureUniquePtr& parcel) { return std::string(parcel->GetFieldAsString("parcel")); };
  for (const auto& parcel : measured)
    CHECK((*std::ranges::find(given, id_of(parcel), id_of))->GetGeometryRef()->Equals(parcel->GetGeometryRef()));

  const std::vector<std::string> ids = column_in(folder / "over_time.csv", "parcel");
  const std::vector<std::string> clear = column_in(folder / "over_time.csv", "clear_pixels");
  const std::vector<std::string> means = column_in(folder / "over_time.csv", "mean_ndvi");
  REQUIRE(ids.size() == 68 * measured.size());
  const Image series = open(surveyed("slovenia/series"));
  const Image parcels = open_for(series, surveyed("slovenia/parcels.gpkg"));
  for (int date = 0; date < 68; ++date) {
    std::vector<double> values;
    for (std::int64_t i = 0; i < parcels.size().count(); ++i) {
      const Voxel at = parcels.size().voxel(i);
      if (parcels.value(at) == 1 && series.frame(date).value(at, 1) == 0)
        values.push_back(series.frame(date).value(at));
    }
    CHECK((ids[date] == id_of(given[0]) && clear[date] == std::to_string(values.size())));
    CHECK((values.empty() ? means[date].empty() : std::abs(std::stod(means[date]) - mean_of(values)) < 1e-6));
  }
}

TEST_CASE("floods are found by an index at least as well as by Otsu's threshold on its pixels", "[real]") {
  const TemporaryFolder folder;
  double both = 0;
  double either = 0;
  for (const int pair : {1, 6, 13, 17, 28, 33}) {
    const auto file = [&](const char* part) { return surveyed(text("flood/{}_{}.png", pair, part)); };
    report_of({"change", file("before"), file("after"), "--index", "(b3 - b1) / (b3 + b1)"}, folder.path());
    const std::vector<double> found = values_of(open(folder / "direction.tif"));
    const std::vector<double> truth = values_of(open(file("flood"), {.bands = {"1"}}));
    for (std::size_t i = 0; i < truth.size(); ++i) {
      both += found[i] == 2 && truth[i] > 0 ? 2 : 0;
      either += (found[i] == 2 ? 1 : 0) + (truth[i] > 0 ? 1 : 0);
    }
  }
  // That threshold has 0.798 on these six.
  CHECK(both / either >= 0.8);
}

TEST_CASE("an index that the season has shifted over a whole scene is doubted", "[real]") {
  const TemporaryFolder folder;
  const Json report = report_of(
      {"change", surveyed("taizhou/2000.tif"), surveyed("taizhou/2003.tif"), "--index", "(b4 - b3) / (b4 + b3)"},
      folder.path());
  CHECK(report["results"]["reliable"] == false);
}

TEST_CASE("tree tops in a canopy model match measured stems", "[real]") {
  const TemporaryFolder folder;
  check_devices_agreed(report_of({"instances", surveyed("chablais/chm.tif"), "--device", "both"}, folder.path()));
  const auto stems = features_of(surveyed("chablais/stems.gpkg"));
  OGRMultiPoint all;
  for (const auto& stem : stems) all.addGeometry(stem->GetGeometryRef());
  const OGRGeometryUniquePtr plot(all.ConvexHull());
  auto tops = features_of(folder / "tops.gpkg");
  std::erase_if(tops,
                [&](const auto& top) { return tree_of(top).z <= 5 || plot->Distance(top->GetGeometryRef()) > 1; });
  CHECK(f1_of_pairs(tops.size(), stems.size(), [&](std::size_t top, std::size_t stem) {
          return length(tree_of(tops[top]) - tree_of(stems[stem])) / (2.1 + 0.14 * tree_of(stems[stem]).z);
        }) >= 0.61);
}

TEST_CASE("crowns in an aerial picture match their boxes", "[real]") {
  const TemporaryFolder folder;
  report_of({"instances", surveyed("osbs/rgb.tif")}, folder.path());
  const auto found = features_of(folder / "instances.gpkg");
  const auto boxes = features_of(surveyed("osbs/crowns.gpkg"));
  const auto area = [](const OGREnvelope& box) {
    return box.IsInit() != 0 ? (box.MaxX - box.MinX) * (box.MaxY - box.MinY) : 0;
  };
  CHECK(f1_of_pairs(found.size(), boxes.size(), [&](std::size_t crown, std::size_t box) {
          OGREnvelope shared = box_of_feature(found[crown]);
          const double sum = area(shared) + area(box_of_feature(boxes[box]));
          shared.Intersect(box_of_feature(boxes[box]));
          return 0.4 * (sum - area(shared)) / (area(shared) + 1e-9);
        }) >= 0.65);
}

TEST_CASE("points that were labelled in another program give a map's areas, and are not drawn over") {
  const TemporaryFolder folder;
  const Labels cover = landscape_cover({200, 150, 1});
  io::save({"", cover}, {}, folder / "map.tif");
  report_of({"sample", folder / "map.tif", "--per-class", "20"}, folder / "drawn");
  {
    const GDALDatasetUniquePtr file(
        GDALDataset::Open((folder / "drawn/points.gpkg").c_str(), GDAL_OF_VECTOR | GDAL_OF_UPDATE));
    REQUIRE(file->GetLayerByName("points")->GetGeomType() == wkbPoint);
    file->ExecuteSQL("UPDATE points SET class = CASE WHEN stratum = 1 AND id % 2 = 0 THEN 2 ELSE stratum END", nullptr,
                     nullptr);
  }
  CHECK(cli({"sample", folder / "map.tif", "-o", folder / "drawn"}).status == 1);
  const Json report =
      report_of({"accuracy", folder / "map.tif", "--reference", folder / "drawn/points.gpkg"}, folder / "checked");
  const double fields = std::stod(column_in(folder / "checked/areas.csv", "area_ha")[0]);
  const double users = std::stod(column_in(folder / "checked/accuracy.csv", "user's accuracy")[0]);
  CHECK((users > 0.2 && users < 0.8 && report["results"]["reliable"] == true));
  CHECK_THAT(fields, WithinRel(users * 1e-4 * static_cast<double>(count_of(cover.image, 1)), 1e-6));
}

TEST_CASE(
    "a series that is too large for memory gives the same composite block by block, and is classified in strips") {
  const TemporaryFolder folder;
  constexpr Extent size{1300, 600, 1};
  const Phantom series = cloudy_landscape(size);
  std::filesystem::create_directory(folder / "series");
  for (int date = 0; date < series.image.frames(); ++date)
    io::save({"", series.image.frame(date)}, {},
             folder / text("series/{}.tif", date_text(series.image.metadata().frame_dates[date])));
  const Json report = report_of(
      {"composite", folder / "series", "--months", "4", "--period", "2024-02..", "--memory", "100MB"}, folder / "out");
  CHECK(report["results"]["tiles"] > 3);
  const Outcome whole = run("composite", series.image, {{"months", 4}, {"period", "2024-02.."}});
  CHECK(are_same(open(folder / "out/result.tif"), output(whole, "result")));
  CHECK(are_same(open(folder / "out/count.tif"), output(whole, "count")));
  CHECK_THAT(report["results"]["covered"].get<double>(), WithinAbs(figure<double>(whole, "covered"), 1e-9));

  io::save({"", landscape_cover(size)}, {}, folder / "cover.tif");
  const Json mapped = report_of({"classify", folder / "series", "--train", folder / "cover.tif", "--memory", "260MB",
                                 "--trees", "10", "--only", "classes.tif"},
                                folder / "map");
  CHECK(mapped["results"]["streamed"] == true);
  CHECK(label_agreement(as_labels(open(folder / "map/classes.tif")), series.truth) > 0.95);
}

}  // namespace tessera::test
