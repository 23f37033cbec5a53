// The release's own records, which lie beside the real test data.
#include "app/catalogue.hpp"
#include "io/formats/workspace/workspace.hpp"
#include "tests/io/files.hpp"

namespace tessera::test {

TEST_CASE("work saved by the release opens whole, and again after it is saved anew") {
  const TemporaryFolder folder;
  const Workspace saved = open_saved_work(real_data(GENERATE("../released/scan.tessera", "../released/scene.tessera")));
  io::write_workspace(saved, folder / "again.tessera");
  const Workspace again = open_saved_work(folder / "again.tessera");
  REQUIRE(saved.layers.size() > 1);
  REQUIRE(again.layers.size() == saved.layers.size());
  CHECK(again.runs.size() == saved.runs.size());
  for (std::size_t i = 0; i < saved.layers.size(); ++i) {
    const Layer& before = saved.layers[i];
    const Layer& after = again.layers[i];
    CAPTURE(before.name);
    // A later run of the task must know the layer as its own.
    if (!before.origin.task.empty()) CHECK_NOTHROW(task_named(before.origin.task).output(before.origin.product));
    CHECK(after.name == before.name);
    CHECK(after.display == before.display);
    CHECK(after.kind.index() == before.kind.index());
    if (before.is_labels()) CHECK(after.styles() == before.styles());
    CHECK(std::ranges::equal(layer_voxels(after).bytes(), layer_voxels(before).bytes()));
  }
}

TEST_CASE("the release's model gives the map that it gave then") {
  const Arguments model{{"model", NamedData("model", io::open_text(real_data("../released/amazon.model")))}};
  const std::vector<double> map =
      values_of(output(run("classify", open(real_data("geo/labelled/amazon/scene.tif")), model), "classes"));
  const Json counts = read_json(real_data("../released/stored.json"))["amazon.model"];
  for (int label = 0; label < std::ssize(counts); ++label)
    CHECK(std::ranges::count(map, label) == counts[label].get<int>());
}

}  // namespace tessera::test
