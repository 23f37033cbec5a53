#include "core/base/text.hpp"
#include "core/labels/overlap.hpp"
#include "core/samples/landscape.hpp"
#include "io/formats/save.hpp"
#include "tests/app/program.hpp"
#include "tests/io/mosaic_file.hpp"
#include "tests/io/polygon_files.hpp"

namespace tessera::test {
namespace {

/// The share of each row's pixels whose label differs from the one above.
std::vector<double> borders_by_row(const Image& labels) {
  const Extent size = labels.size();
  const auto samples = labels.samples<Label>();
  std::vector<double> shares(size.y - 1);
  for (std::int64_t i = size.x; i < size.count(); ++i)
    shares[i / size.x - 1] += samples[i] != samples[i - size.x] ? 1.0 / size.x : 0;
  return shares;
}

constexpr Extent streamed_size{1100, 3900, 1};

/// A scene of one band, and a limit of a quarter of the memory that it would need whole.
struct TightScene {
  TightScene() {
    Random random(2);
    const auto field = [&](Voxel at) { return 40 * ((at.x / 37 + at.y / 29) % 5) + random.below(4); };
    io::write_tiff(image_of(SampleType::uint8, size, field, landscape_phantom({1, 1, 1}).image.geometry()), false,
                   scene);
  }

  Program::Ending cook(const std::string& steps) const {
    write_text(folder / "a.recipe", "tessera-recipe 1\ninput scene scene.tif\n" + steps);
    return cli({"recipe", folder / "a.recipe", "-o", folder / "out", "--memory", limit, "--device", "cpu"});
  }

  static constexpr Extent size{800, 5400, 1};
  TemporaryFolder folder;
  io::Path scene = folder / "scene.tif";
  std::string limit = text("{}", 40e-6 * size.count() / 4);
};

}  // namespace

TEST_CASE_METHOD(TightScene, "a batch row and a recipe stream a scene just as the command does") {
  report_of({"multires", scene, "--scale", "20", "--memory", limit, "--device", "cpu"}, folder / "command");
  const Image expected = open(folder / "command/labels.tif");

  write_text(folder / "cases.csv",
             "case,task,input,scale\nfirst,multires,scene.tif,20\nsecond,multires,scene.tif,20\n");
  REQUIRE(cli({"batch", folder / "cases.csv", "-o", folder / "batch", "--memory", limit, "--device", "cpu"}).status ==
          0);
  for (const char* name : {"batch/first", "batch/second"}) {
    CHECK(read_json(folder / name / "report.json")["results"]["streamed"] == true);
    CHECK(largest_difference(open(folder / name / "labels.tif"), expected) == 0);
  }

  require_success(
      cook("_fields = multires scene --scale 20\nconvert _fields.scales scales.csv\n"
           "convert _fields fields.nii\n"));
  CHECK(read_json(folder / "out/report.json")["results"]["_fields.streamed"] == true);
  CHECK(largest_difference(open(folder / "out/fields.nii"), expected) == 0);
  CHECK_FALSE(std::filesystem::exists(folder / "out/_fields"));
}

TEST_CASE_METHOD(TightScene, "a streamed run writes only the chosen files, and what a later step takes") {
  const std::vector<std::string> words{"multires", scene, "--scale", "20", "--memory", limit, "--device", "cpu"};
  const Json whole = report_of(words, folder / "all");
  require_success(cli(words, {"--only", "statistics", "-o", folder / "table"}));
  const Json report = read_json(folder / "table/report.json");
  CHECK((report["files"] == Json{"statistics.csv"} && report["results"] == whole["results"]));
  CHECK((read_text(folder / "table/statistics.csv") == read_text(folder / "all/statistics.csv")));

  require_success(cook("fields = multires scene --scale 20 --only segments\nconvert fields fields.nii\n"));
  CHECK(largest_difference(open(folder / "out/fields.nii"), open(folder / "all/labels.tif")) == 0);
  CHECK(std::ssize(features_of(folder / "out/fields/segments.gpkg")) == whole["results"]["segments"]);
  CHECK_FALSE(std::filesystem::exists(folder / "out/fields/statistics.csv"));
}

TEST_CASE_METHOD(TightScene, "a recipe that cannot fit is refused before its first step") {
  // Were it run, the first step would fail for want of such a band.
  const std::string first = "fields = multires scene --weights 1,1,1\n";
  CHECK_THAT(cook(first).err, ContainsSubstring("line 3"));
  CHECK_THAT(cook(first + "basins = watershed scene\n").err, ContainsSubstring("line 4: this needs"));
  CHECK_THAT(cook(first + "some = multires scene --segments 9\n").err,
             ContainsSubstring("line 4") && ContainsSubstring("--segments needs it whole"));
  CHECK_FALSE(std::filesystem::exists(folder / "out"));
}

TEST_CASE("a box or a mask of a huge mosaic is read alone, and its results lie on the whole grid") {
  const TemporaryFolder folder;
  const Image tile = landscape_phantom({300, 200, 1}).image;
  const io::Path mosaic = write_mosaic(tile, {41'000, 30'000, 0}, folder.path());
  Geometry place = tile.geometry();
  place.to_world.origin = place.to_world({41'000, 30'000, 0});
  io::write_tiff(image_of(
                     SampleType::uint8, tile.size(), [](Voxel at) { return at.x >= 20 && at.y >= 10; }, place),
                 true, folder / "mask.tif");
  io::save({"", Labels{open(folder / "mask.tif")}}, {tile}, folder / "mask.gpkg");
  const auto [flag, value] = GENERATE_REF(table<std::string, std::string>(
      {{"--roi", "41020,41300,30010,30200"}, {"--mask", "mask.tif"}, {"--mask", "mask.gpkg"}}));
  report_of({"multires", mosaic, flag, flag == "--roi" ? value : (folder / value).string(), "--scale", "40", "--memory",
             "100"},
            folder / "out");

  Context context;
  const io::ImageEntry written = io::find_one(folder / "out/labels.tif", context);
  CHECK(written.outline().size() == Extent{60'000, 40'000, 1});
  const Image expected =
      output(run("multires", tile, {{"roi", Rectangle{{20, 300}, {10, 200}}}, {"scale", std::vector{40.0}}}));
  CHECK(label_agreement(as_labels(written.read_part({{{41'000, 30'000, 0}, tile.size()}}, context)), expected) == 1);
  const auto segments = features_of(folder / "out/segments.gpkg");
  OGREnvelope first;
  segments.at(0)->GetGeometryRef()->getEnvelope(&first);
  CHECK((first.MinX == 541'020 && first.MaxY == 5'350'000 - 30'010));
  CHECK_THAT(valid_area(segments), WithinRel(280 * 190.0, 1e-9));
}

TEST_CASE("a scene that does not fit is segmented in strips, whole and without seams") {
  const TemporaryFolder folder;
  Random random(1);
  const Geometry place = landscape_phantom({1, 1, 1}).image.geometry();
  io::write_tiff(image_of(
                     SampleType::uint8, streamed_size, [&](Voxel) { return random.below(100); }, place),
                 false, folder / "noise.tif");
  const Json report = report_of(
      {"multires", folder / "noise.tif", "--scale", "14,20", "--shape", "0.5", "--memory", "100"}, folder / "out");
  CHECK((report["results"]["streamed"] == true && report["results"]["tiles"] > 8 &&
         report["results"]["cut_by_strips"] == 0));
  CHECK_THAT(report["warnings"].dump(), ContainsSubstring("may differ"));

  const Image fine = open(folder / "out/labels.tif");
  const Image coarse = open(folder / "out/labels_2.tif");
  CHECK(connected_parts(fine) == report["results"]["segments"]);
  const std::vector<double> borders = borders_by_row(fine);
  const std::vector<double> untiled = borders_by_row(as_wide_labels(
      output(run("multires", open(folder / "noise.tif"), {{"scale", std::vector{14.0}}, {"shape", 0.5}}))));
  CHECK(std::ranges::max(borders) < 1.25 * std::ranges::max(untiled));
  const auto segments = features_of(folder / "out/segments.gpkg");
  CHECK_THAT(valid_area(segments), WithinRel(static_cast<double>(streamed_size.count()), 1e-9));
  for (int i = 0; i < 500; ++i) {
    const Voxel at = random.voxel_in(streamed_size);
    const OGRFeature& segment = *segments.at(static_cast<std::size_t>(fine.value(at)) - 1);
    const Vec3 world = place.to_world(centre_of(at));
    CHECK((OGRPoint(world.x, world.y).Within(segment.GetGeometryRef()) != 0 &&
           segment.GetFieldAsDouble("parent") == coarse.value(at)));
  }
}

TEST_CASE("a scene that does not fit is classified in strips, from samples all over it") {
  const TemporaryFolder folder;
  const Labels cover = landscape_cover(streamed_size);
  io::write_tiff(landscape_phantom(streamed_size).image, false, folder / "scene.tif");
  const auto known = [&](Voxel at) {
    return at.x / 192 == 3 && (at.y < 768 || at.y / 192 % 6 == 0) ? cover.image.value(at) : 0;
  };
  io::save({"", Labels{image_of(SampleType::uint8, streamed_size, known, cover.image.geometry()), cover.styles}},
           {.generalisation = {.dissolve = true}}, folder / "samples.gpkg");
  const Json report = report_of(
      {"classify", folder / "scene.tif", "--train", folder / "samples.gpkg", "--memory", "150"}, folder / "out");
  CHECK(report["results"]["streamed"] == true);
  const Image classes = open(folder / "out/classes.tif");
  CHECK(label_agreement(classes, cover.image) > 0.97);
  CHECK(classes.metadata().segments.at(2).name == "water");
  CHECK_THAT(valid_area(features_of(folder / "out/classes.gpkg")),
             WithinRel(static_cast<double>(streamed_size.count()), 1e-9));
  const auto water = std::ranges::count(classes.samples<std::uint8_t>(), 3);
  CHECK_THAT(read_text(folder / "out/accuracy.csv"),
             ContainsSubstring(text("3,water,{},", static_cast<double>(water) / 1e4)));
}

}  // namespace tessera::test
