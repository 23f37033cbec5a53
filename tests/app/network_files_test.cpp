// The files that prompt and predict take and give.
#include "core/base/text.hpp"
#include "core/labels/overlap.hpp"
#include "tests/app/task_commands.hpp"

namespace tessera::test {
namespace {

struct ThreeSquares {
  ThreeSquares() {
    const auto shade = [this](Voxel at) { return truth.value(at) > 0 ? 200 : 40; };
    io::write_tiff(image_on(truth, SampleType::uint8, shade), false, folder / "squares.tif");
  }

  void check_found(const std::vector<std::string>& flags) const {
    require_success(cli({"prompt", folder / "squares.tif", "-o", folder / "out"}, flags));
    for (const Label label : {1, 2, 3}) CHECK(dice(open(folder / "out/labels.tif"), label, truth, label) > 0.95);
  }

  Image truth = image_of(
      SampleType::uint8, {140, 60, 1},
      [](Voxel at) { return at.y / 20 == 1 && at.x / 20 % 2 == 1 ? 1 + at.x / 40 : 0; },
      landscape_phantom({1, 1, 1}).image.geometry());
  TemporaryFolder folder;
};

}  // namespace

TEST_CASE_METHOD(ThreeSquares, "the Nth point or box is object N, in the order of the flags and on any part") {
  check_found({"--box", "18,42,18,42", "--point", "70,30", "--box", "98,122,18,42", "--roi", "10,135,5,60"});
}

TEST_CASE_METHOD(ThreeSquares, "prompts come from a table as a spreadsheet saves it, and from polygons") {
  write_text(folder / "prompts.csv",
             "\xEF\xBB\xBFLabel;Name;I;J;Exclude;X0;X1;Y0;Y1\r\n3;Shed;110;30,5;;;;;\r\n1;;;;;18;42;18;42\r\n2;;70;30;"
             "no;;;;\r\n2;;90;30;yes;;;;\r\n");
  check_found({"--prompts", folder / "prompts.csv"});
  CHECK_THAT(read_text(folder / "out/statistics.csv"), ContainsSubstring("Shed"));
  io::save({"", Labels{truth}}, {truth, truth}, folder / "boxes.gpkg");
  check_found({"--prompts", folder / "boxes.gpkg"});
  for (const auto& [content, cause] : {std::pair("x,y\n1,2\n", "needs the columns i and j"),
                                       {"i,j\n1,2\n3,\n", "row 2"},
                                       {"i,j\n1,two\n", "only numbers"}}) {
    write_text(folder / "prompts.csv", content);
    CHECK_THAT(cli({"prompt", folder / "squares.tif", "--prompts", folder / "prompts.csv", "-o", folder / "out"}).err,
               ContainsSubstring(cause));
  }
}

TEST_CASE_METHOD(ThreeSquares, "a network's side file is found by its name, and a batch notices when it changes") {
  TinyNetwork::of_levels({1, 1, 32, 32}, {0, 1}).write(folder / "net.onnx");
  write_text(folder / "net.json",
             "\xEF\xBB\xBF{\r\n \"range\": [0, 255],\r\n \"classes\": [\"background\", \"Roof\"]}\r\n");
  write_text(folder / "cases.csv", "case,task,input,model\none,predict,squares.tif,net.onnx\n");
  require_success(cli({"batch", folder / "cases.csv", "-o", folder / "batch"}));
  CHECK(count_of(open(folder / "batch/one/labels.tif"), 1) == 3 * 400);
  CHECK_THAT(read_text(folder / "batch/one/statistics.csv"), ContainsSubstring("Roof"));
  write_text(folder / "net.json", R"({"range": [0, 1000]})");
  require_success(cli({"batch", folder / "cases.csv", "-o", folder / "batch"}));
  CHECK(count_of(open(folder / "batch/one/labels.tif"), 1) == 0);

  const auto fault = [&] {
    return cli({"predict", folder / "squares.tif", "--model", folder / "net.onnx", "-o", folder / "out"}).err;
  };
  write_text(folder / "net.onnx", read_text(folder / "net.onnx").substr(0, 60));
  CHECK_THAT(fault(), ContainsSubstring("net.onnx: it is no ONNX model, or it is cut short"));
  write_text(folder / "net.json", "range: 1");
  CHECK_THAT(fault(), ContainsSubstring("net.json: a network's description must be a JSON object"));
}

TEST_CASE("a scene that predict streams has the labels of one that it holds whole") {
  const TemporaryFolder folder;
  Random random(2);
  const auto field = [&](Voxel at) { return 50 * ((at.x / 37 + at.y / 29) % 5) + random.below(50); };
  const Image scene =
      image_of(SampleType::uint8, {2300, 1900, 1}, field, landscape_phantom({1, 1, 1}).image.geometry());
  io::write_tiff(scene, false, folder / "scene.tif");
  TinyNetwork::of_levels({1, 1, 96, 96}, {0.1F, 0.4F, 0.8F}, 5).write(folder / "net.onnx");
  write_text(folder / "net.json", text(R"({{"range": [0, 255], "spacing": {}, "classes": ["bg", "low", "high"]}})",
                                       1.7 * voxel_sides(scene).lengths.x));
  std::vector<std::string> words{"predict", folder / "scene.tif", "--model", folder / "net.onnx", "--device", "cpu"};
  if (GENERATE(false, true)) words.insert(words.end(), {"--roi", "130,2211,77,1850"});
  const Json whole = report_of(words, folder / "whole")["results"];
  words.insert(words.end(), {"--memory", "60MB"});
  const Json streamed = report_of(words, folder / "streamed")["results"];
  CHECK(streamed.at("tiles") > 3);
  CHECK(streamed["labelled_voxels"] == whole["labelled_voxels"]);
  const Image labels = open(folder / "streamed/labels.tif");
  CHECK(count_changes(as_labels(labels), as_labels(open(folder / "whole/labels.tif"))) == 0);
  CHECK_THAT(read_text(folder / "streamed/statistics.csv"), ContainsSubstring(text("2,high,{},", count_of(labels, 2))));
  CHECK(std::filesystem::exists(folder / "streamed/preview.png"));
}

TEST_CASE("a model with deep features records them, and gives the same classes again") {
  const TemporaryFolder folder;
  const std::vector<std::string> files = command_with_inputs("scene.tif cover.tif", folder.path());
  const Json trained =
      report_of({"classify", files[0], "--train", files[1], "--features", "deep", "--device", "cpu"}, folder / "first");
  CHECK(trained["results"]["overall_accuracy"] > 0.8);
  for (const io::Path& model : {folder / "first/model", io::Path(TESSERA_FIXTURES "/version-3.model")}) {
    const Json again = report_of({"classify", files[0], "--model", model, "--device", "cpu"}, folder / "again");
    CHECK(again["parameters"]["features"] == "deep");
    CHECK(label_agreement(as_labels(open(folder / "again/classes.tif")),
                          as_labels(open(folder / "first/classes.tif"))) > 0.999);
  }
  require_success(cli({"classify", files[0], "--train", files[1], "-o", folder / "plain"}));
  CHECK_THAT(
      cli({"classify", files[0], "--model", folder / "plain/model", "--features", "deep", "-o", folder / "no"}).err,
      ContainsSubstring("made without deep features"));
}

}  // namespace tessera::test
