#include "tests/app/program.hpp"

namespace tessera::test {

namespace {

Json images_in_file(const io::Path& path, const std::vector<std::string>& flags = {}) {
  return Json::parse(require_success(cli({"info", path, "--json"}, flags)))["images"];
}

/// Numbers to four digits; null stands for anything.
void check_like(const Json& found, const Json& expected) {
  const Json leaves = expected.flatten();
  for (const auto& [place, value] : leaves.items()) {
    CAPTURE(place);
    if (value.is_null()) continue;
    const Json& own = found.at(Json::json_pointer(place));
    if (value.is_number()) {
      CHECK_THAT(own.get<double>(), WithinRel(value.get<double>(), 1e-4));
    } else {
      CHECK(own == value);
    }
  }
}

}  // namespace

TEST_CASE("files that are easily misread have the values that their makers gave them") {
  const io::Path formats = real_data("faults/formats");
  const Json expected = read_json(formats / "expected.json");
  for (const auto& [name, right] : expected.items()) {
    CAPTURE(name);
    if (right.contains("images")) check_like(images_in_file(formats / name), right["images"]);
    if (right.contains("info") && !right.contains("run")) check_like(images_in_file(formats / name)[0], right["info"]);
    if (!right.contains("speed")) continue;
    const TemporaryFolder out;
    const Json report = report_of({"soundspeed", formats / name, "--roi", "-5,5,9,18"}, out.path());
    CHECK_THAT(report["results"]["speed"].get<double>(), WithinAbs(right["speed"].get<double>(), 3));
  }
}

TEST_CASE("files from public bug reports are read rightly") {
  for (const io::Path& folder : std::filesystem::directory_iterator(real_data("faults/reports"))) {
    CAPTURE(folder);
    const Json one = read_json(folder / "case.json");
    const auto words = one["args"].get<std::vector<std::string>>();
    if (words[0] != "info") continue;
    const Json images = images_in_file(folder / words[1].substr(1), {words.begin() + 2, words.end()});
    CHECK(images.size() == one.value("echoes", 1U));
    if (one.contains("right")) check_like(images[0], one["right"]);
  }
}

TEST_CASE("damaged and oversized files are refused in one line") {
  const io::Path safety = real_data("faults/safety");
  const TemporaryFolder out;
  for (const auto& [name, image] : {std::pair("negative-dims.mha", 1),
                                    {"one-bit.nrrd", 1},
                                    {"one-bit.mha", 1},
                                    {"nested.tessera", 1},
                                    {"empty-level.tessera", 5},
                                    {"no-cut.tessera", 2},
                                    {"wrong-block.tessera", 4}}) {
    const auto ending = cli({"convert", safety / name, out / "a.nrrd", "--image", text("{}", image)});
    CHECK((ending.status == 1 && std::ranges::count(ending.err, '\n') == 1));
    CHECK_THAT(ending.err, ContainsSubstring(name));
  }
}

TEST_CASE("undeclared padding and fill values move no result") {
  const io::Path awkward = real_data("faults/awkward");
  const TemporaryFolder out;
  const auto field = [&](const std::string& name) {
    report_of({"register", awkward / (name + "_fixed.nii.gz"), awkward / (name + "_moving.nii.gz")}, out.path());
    return open(out / "displacement.nii.gz");
  };
  const Image plain = field("ct_pad1024");
  CHECK(mean_difference(plain, field("ct_pad32768")) < 0.5);

  for (const char* name : {"scene_9999.tif", "scene_fltmin.tif"}) {
    const Json report = report_of({"multires", awkward / name}, out.path());
    CHECK(report["results"]["segments"] > 20);
    CHECK_THAT(report["warnings"].dump(), ContainsSubstring("--nodata -9999") || ContainsSubstring("taken as no data"));
  }
}

}  // namespace tessera::test
