// What a satellite product's description says of its bands.
#include "tests/app/program.hpp"
#include "tests/io/raster_files.hpp"
#include "tests/support/other_program.hpp"

namespace tessera::test {
namespace {

void write_flat_band(const io::Path& path, double stored) {
  RasterFile{.type = GDT_UInt16, .value = [=](Voxel at) { return at.x == 0 ? 0 : stored + at.y * (at.x - 1); }}.write(
      path);
}

constexpr Voxel flat_pixel{1, 1, 0};

/// Blue, green, red and near infrared have reflectances of 0.03, 0.06, 0.04 and 0.4. Each has its own offset, if any.
io::Path write_sentinel(const io::Path& folder, const std::string& level, bool with_offsets) {
  const io::Path product = folder / text("S2B_MSIL{}.SAFE", level);
  std::string offsets;
  for (const auto& [band, reflectance] : {std::pair(2, 300), {3, 600}, {4, 400}, {8, 4000}}) {
    const int offset = with_offsets ? 1000 + band : 0;
    write_flat_band(product / text("GRANULE/T/IMG_DATA/R10m/T33UUP_20240601T100559_B{:02}_10m.tif", band),
                    reflectance + offset);
    if (with_offsets)
      offsets += text(R"(<{0}_ADD_OFFSET band_id="{1}">-{2}</{0}_ADD_OFFSET>)", level == "2A" ? "BOA" : "RADIO",
                      band - 1, offset);
  }
  write_text(product / text("MTD_MSIL{}.xml", level),
             text(R"(<?xml version="1.0"?><n1:Product xmlns:n1="n"><n1:General_Info><List>{0}</List>
                  <{1}QUANTIFICATION_VALUE unit="none">10000</{1}QUANTIFICATION_VALUE></n1:General_Info></n1:Product>)",
                  offsets, level == "2A" ? "BOA_" : ""));
  return product;
}

double calculated(const Image& scene, const std::string& expression) {
  return output(run("calculate", scene, {{"expression", expression}}), "result").value(flat_pixel);
}

}  // namespace

TEST_CASE("Sentinel-2 gives the same reflectances before and since its bands have had offsets") {
  const TemporaryFolder folder;
  const io::Path product = write_sentinel(folder.path(), GENERATE("2A", "1C"), GENERATE(true, false));
  const Image scene = open(product);
  CHECK_THAT(calculated(scene, "ndvi"), WithinAbs(0.36 / 0.44, 1e-5));
  CHECK_THAT(calculated(scene, "evi"), WithinAbs(2.5 * 0.36 / (0.4 + 6 * 0.04 - 7.5 * 0.03 + 1), 1e-5));
  CHECK_FALSE(has_data(scene, {0, 1, 0}));
  CHECK(scene.metadata().warnings.empty());
  const Image alone = open(product / "GRANULE/T/IMG_DATA/R10m/T33UUP_20240601T100559_B08_10m.tif");
  CHECK_THAT(alone.value(flat_pixel), WithinAbs(0.4, 1e-6));
}

TEST_CASE("a product's band name comes before a position") {
  const TemporaryFolder folder;
  const io::Path product = write_sentinel(folder.path(), "2A", true);
  for (const char* red : {"B4", "B04", "b4", "SR_B4"}) {
    CHECK_THAT(calculated(open(product), red), WithinAbs(0.04, 1e-6));
    CHECK_THAT(open(product, {.bands = {red}}).value(flat_pixel), WithinAbs(0.04, 1e-6));
  }
  CHECK_THROWS(calculated(open(product), "B1"));
}

TEST_CASE("an index has no value where an offset has made one of its two reflectances negative") {
  const TemporaryFolder folder;
  const io::Path product = write_sentinel(folder.path(), "2A", true);
  write_flat_band(product / "GRANULE/T/IMG_DATA/R10m/T33UUP_20240601T100559_B04_10m.tif", 990);
  const Outcome outcome = run("calculate", open(product), {{"expression", std::string("ndvi")}});
  CHECK_FALSE(has_data(output(outcome, "result"), flat_pixel));
  CHECK(outcome.result.number("max") <= 1);
}

TEST_CASE("Landsat 7 opens from a gzipped archive with gap masks, and its model refuses the bands of Landsat 8") {
  const TemporaryFolder folder;
  for (const char* name : {"7/LE07_L1TP_B3.TIF", "7/LE07_L1TP_B4.TIF", "7/LE07_L1TP_GM_B3.TIF", "8/LC08_L1TP_B3.TIF",
                           "8/LC08_L1TP_B4.TIF"})
    write_flat_band(folder / name, 100);
  OtherProgram({"tar", "-czf", folder / "7.tar.gz", "-C", folder / "7", "LE07_L1TP_B3.TIF", "LE07_L1TP_B4.TIF",
                "LE07_L1TP_GM_B3.TIF"})
      .output();
  const Outcome made = run("classify", open(folder / "7.tar.gz"), {{"rules", NamedData("rules", Text{"all: else"})}});
  CHECK_THROWS_WITH(run("classify", open(folder / "8"), {{"model", NamedData("model", made.result.at("model"))}}),
                    ContainsSubstring("another sensor"));
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 3);
}

TEST_CASE("a product whose description is missing says so, and one whose description is cut is refused") {
  const TemporaryFolder folder;
  const io::Path description = write_sentinel(folder.path(), "2A", true) / "MTD_MSIL2A.xml";
  write_text(description, read_text(description).substr(0, 200));
  CHECK_THROWS_WITH(open(description.parent_path()), ContainsSubstring("MTD_MSIL2A.xml is damaged"));
  std::filesystem::remove(description);
  CHECK_THAT(warnings_of(open(description.parent_path())), ContainsSubstring("stored numbers"));
}

TEST_CASE("Landsat level 2 has its own scale and offset, and not those of level 1, in each form of its description") {
  const TemporaryFolder folder;
  const std::string scene = "LC09_L2SP_190027_20230101_20230102_02_T1";
  write_flat_band(folder / (scene + "_SR_B4.TIF"), 10'000);
  write_flat_band(folder / (scene + "_ST_B10.TIF"), 40'000);
  const std::map<std::string, std::map<std::string, double>> groups{
      {"LEVEL1_RADIOMETRIC_RESCALING", {{"REFLECTANCE_MULT_BAND_4", 2e-5}, {"REFLECTANCE_ADD_BAND_4", -0.1}}},
      {"LEVEL2_SURFACE_REFLECTANCE_PARAMETERS",
       {{"REFLECTANCE_MULT_BAND_4", 3e-5}, {"REFLECTANCE_ADD_BAND_4", -0.25}}}};
  std::map<std::string, std::string> forms{{"txt", "GROUP = LANDSAT_METADATA_FILE\n"},
                                           {"xml", "<LANDSAT_METADATA_FILE>"}};
  Json json;
  for (const auto& [group, keys] : groups) {
    forms["txt"] += text("GROUP = {}\n", group);
    forms["xml"] += text("<{}>", group);
    for (const auto& [key, value] : keys) {
      forms["txt"] += text("{} = {}\n", key, value);
      forms["xml"] += text("<{0}>{1}</{0}>", key, value);
      json["LANDSAT_METADATA_FILE"][group][key] = text("{}", value);
    }
    forms["txt"] += text("END_GROUP = {}\n", group);
    forms["xml"] += text("</{}>", group);
  }
  forms["txt"] += "END_GROUP = LANDSAT_METADATA_FILE\nEND\n";
  forms["xml"] += "</LANDSAT_METADATA_FILE>";
  forms["json"] = json.dump();

  CHECK_THAT(open(folder.path()).value(flat_pixel), WithinAbs(0.075, 1e-6));
  const std::string form = GENERATE("txt", "xml", "json");
  write_text(folder / text("{}_MTL.{}", scene, form), forms[form]);
  CHECK_THAT(open(folder.path()).value(flat_pixel), WithinAbs(0.05, 1e-6));
  CHECK_THAT(open(folder.path()).value(flat_pixel, 1), WithinAbs(285.72, 0.01));
}

TEST_CASE("a model of format 1 gets a product's stored numbers, and one of format 2 its reflectances") {
  const TemporaryFolder folder;
  const io::Path product = folder / "S2B_MSIL2A.SAFE";
  // Water in the west and forest in the east, as the models were trained on.
  for (const auto& [band, water, forest] : {std::tuple("B04", 1300, 1400), {"B08", 1200, 5000}}) {
    RasterFile{.size = {40, 40, 1},
               .type = GDT_UInt16,
               .value = [=](Voxel at) { return (at.x < 20 ? water : forest) + (at.x * 7 + at.y * 13) % 40; }}
        .write(product / text("T33UUP_20240601T100559_{}_10m.tif", band));
  }
  write_text(product / "MTD_MSIL2A.xml", R"(<a><BOA_QUANTIFICATION_VALUE>10000</BOA_QUANTIFICATION_VALUE><b>
      <BOA_ADD_OFFSET band_id="3">-1000</BOA_ADD_OFFSET><BOA_ADD_OFFSET band_id="7">-1000</BOA_ADD_OFFSET></b></a>)");
  const int version = GENERATE(1, 2);
  const Json report = report_of(
      {"classify", product, "--model", text("{}/version-{}.model", TESSERA_FIXTURES, version)}, folder / "out");
  const Labels map = named_labels(open(folder / "out/classes.tif", {.as_labels = true}));
  CHECK(map.style(static_cast<Label>(map.image.value({5, 20, 0}))).name == "water");
  CHECK(map.style(static_cast<Label>(map.image.value({35, 20, 0}))).name == "forest");
  CHECK((report["warnings"].dump().find("stored numbers") != std::string::npos) == (version == 1));
}

}  // namespace tessera::test
