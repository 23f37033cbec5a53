#include "core/document/layer_edits.hpp"
#include "core/document/new_layers.hpp"
#include "core/samples/phantom.hpp"
#include "core/task/context.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

Display look_of(const std::string& name, const Image& image) {
  Context context;
  return opened_layer({name, image}, context).display;
}

}  // namespace

TEST_CASE("any order of moving, copying, renaming and removing layers is undone and redone exactly") {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Random random(seed);
    Document document;
    const Image image = uniform_image({2, 2, 1}, 1);
    const LayerId source = document.open({"scan", image});
    const auto names = [&] {
      std::vector<std::string> all;
      for (const Layer* layer : document.family(source)) all.push_back(layer->name);
      return all;
    };
    std::vector<std::vector<std::string>> states{names()};
    for (int step = 0; step < 40; ++step) {
      const std::vector<const Layer*> family = document.family(source);
      const LayerId id = family[random.below(static_cast<int>(family.size()))]->id;
      const std::uint64_t edits = document.edits();
      const int choice = random.below(6);
      if (choice < 2) duplicate_layer(document, id);
      if (choice == 2) document.move(id, random.below(7) - 3);
      if (choice == 3) rename_layer(document, id, std::to_string(step));
      if (choice == 4 && id != source) document.remove(id);
      if (document.edits() != edits) states.push_back(names());
      // Other images come and go meanwhile.
      if (choice == 5) document.close(document.open({"other", image}) - random.below(2) * 1000);
    }
    for (auto state = states.rbegin(); state != states.rend(); ++state, document.undo()) REQUIRE(names() == *state);
    for (auto state = states.begin(); state != states.end(); ++state, document.redo()) REQUIRE(names() == *state);
  }
}

TEST_CASE("a CT opens in a soft-tissue window, an index in its ramp, and a difference around 0") {
  Image ct = torso_phantom(4).image;
  ct.metadata() = {};
  CHECK(look_of("scan", ct).window == soft_tissue_window);
  CHECK(look_of("scan", ct).colour_map == ColourMap::grey);

  Random random(1);
  const auto noise = [&](double low, double high) {
    return image_on(ct, SampleType::float32, [&](Voxel) { return random.between(low, high); });
  };
  const Display difference = look_of("result", noise(-1200, 1000));
  CHECK(difference.colour_map == ColourMap::diverging);
  CHECK(difference.window.low == -difference.window.high);
  CHECK(look_of("scan", noise(-20, 900)).colour_map == ColourMap::grey);
  CHECK(look_of("june_NDVI", noise(0.1, 0.8)).colour_map == ColourMap::vegetation);
  CHECK(look_of("ndvi change", noise(-0.1, 0.8)).colour_map == ColourMap::diverging);
  CHECK(look_of("glioma", noise(0, 1)).colour_map == ColourMap::grey);
}

}  // namespace tessera::test
