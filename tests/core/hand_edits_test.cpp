#include "core/document/hand_edits.hpp"

#include <numbers>

#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

struct Flooded {
  Image image = random_patches({36, 28, 14}, 200, 3, 1);
  Document document;
  LayerId source = document.add({.name = "scan", .image = image});
  LayerId regions = flood(40);
  HandEdits edits{document, source};

  LayerId flood(int count) {
    return document.add_results(source, "watershed", layers_from("watershed", image, {{"regions", count}}));
  }
  const Layer& mine() const { return *document.assigned(source); }
  std::int64_t voxels(LayerId layer, Label label) const { return count_of(layer_voxels(*document.find(layer)), label); }

  /// All that an edit may change.
  auto state() const {
    std::vector<std::tuple<std::vector<double>, LabelStyles, bool>> all;
    for (const Layer& layer : document.layers())
      all.emplace_back(values_of(layer_voxels(layer)), layer.is_labels() ? layer.styles() : LabelStyles(),
                       layer.display.visible);
    return all;
  }

  void edit_at_random(Random& random) {
    Selection picks;
    for (int i = 0; i < 3; ++i) {
      if (const auto pick = pick_at(document.family(source), centre_of(random.voxel_in(image.size()))))
        picks.insert(*pick);
    }
    const Label label =
        std::next(mine().styles().begin(), random.below(static_cast<int>(mine().styles().size())))->first;
    const Stroke stroke{centre_of(random.voxel_in(image.size())), centre_of(random.voxel_in({50, 40, 20})),
                        random.between(0, 9)};
    const Document::Gesture gesture(document, "Edit");
    switch (random.below(7)) {
      case 0:
        edits.merge(picks);
        break;
      case 1:
        edits.assign(picks, label);
        break;
      case 2:
        edits.split(picks);
        break;
      case 3:
        edits.keep_largest_island(label);
        break;
      case 4:
        document.set({}, regions, &RegionTree::grouping,
                     Grouping::of(std::make_shared<Cut>(
                         cut_by_count(*document.find(regions)->as<RegionTree>()->hierarchy, 1 + random.below(80)))));
        break;
      default:
        edits.paint(stroke, random.below(3) == 0 ? 0 : label);
    }
    edits.new_label();
  }
};

}  // namespace

TEST_CASE_METHOD(Flooded, "random edits keep the sums right, and undo to the exact start") {
  Random random(GENERATE(range(0, 5)));
  std::vector<decltype(state())> history{state()};
  edits.new_label();
  for (history.push_back(state()); history.size() < 40; history.push_back(state())) {
    edit_at_random(random);
    const SumsByLabel expected = sum_labels(mine().image, image);
    const SumsByLabel& kept = mine().statistics().sums;
    REQUIRE(labels_present(kept) == labels_present(expected));
    for (const Label label : labels_present(expected)) {
      REQUIRE(kept.of(label).voxels == expected.of(label).voxels);
      REQUIRE(kept.of(label).squares == expected.of(label).squares);
    }
  }
  for (auto step = std::ssize(history) - 2; step >= 0; --step) {
    document.undo();
    REQUIRE((state() == history[step]));
  }
  for (std::size_t step = 1; step < history.size(); ++step) document.redo();
  CHECK((state() == history.back()));
}

TEST_CASE_METHOD(Flooded, "a merge outlives another run, and splitting gives the basins back") {
  const std::int64_t expected = voxels(regions, 3) + voxels(regions, 8);
  const Label label = edits.merge({{regions, 3}, {regions, 8}});
  CHECK(voxels(mine().id, label) == expected);
  CHECK(count_of(with_hand_merges(*document.find(regions), mine()).image, 40 + label) == expected);
  regions = flood(1);
  CHECK(voxels(mine().id, label) == expected);

  CHECK(edits.split({{mine().id, label}, {regions, 1}}));
  CHECK(voxels(mine().id, label) == 0);
  CHECK(document.find(regions)->as<RegionTree>()->grouping.cut->regions ==
        document.find(regions)->as<RegionTree>()->hierarchy->basins);
}

TEST_CASE_METHOD(Flooded, "no edit takes voxels from a locked label") {
  const Label locked = edits.merge({{regions, 3}});
  const Label other = edits.new_label();
  LabelStyles styles = mine().styles();
  styles[locked].locked = true;
  document.set("Lock", mine().id, &Labelling::styles, styles);
  for (const Label label : {other, Label{0}}) edits.paint({{}, {}, 200}, label);
  edits.assign({{mine().id, locked}}, other);
  edits.split({{mine().id, locked}});
  CHECK(voxels(mine().id, locked) == voxels(regions, 3));
}

TEST_CASE("the brush is measured in mm, and a small edit is stored small") {
  Document document;
  const LayerId source = document.add(
      {.name = {}, .image = Image::zeros(SampleType::uint8, {120, 60, 30}, Geometry::patient({0.5, 1, 2}))});
  HandEdits edits(document, source);
  const Label label = edits.new_label();
  const auto voxels = [&] {
    return static_cast<double>(document.assigned(source)->statistics().sums.of(label).voxels);
  };
  edits.paint({{30, 30, 30}, {30, 30, 30}, 30}, label);
  CHECK_THAT(voxels(), WithinRel(4.0 / 3 * std::numbers::pi * 15 * 15 * 15, 0.02));
  CHECK(document.history_size() < 10'000);

  const double ball = voxels();
  edits.paint({{10, 10, 4}, {10, 10, 4}, 12, 2}, label);
  CHECK_THAT(voxels() - ball, WithinRel(std::numbers::pi * 6 * 6 / 0.5, 0.05));
  edits.keep_largest_island(label);
  CHECK(voxels() == ball);
}

}  // namespace tessera::test
