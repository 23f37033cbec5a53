#include "app/catalogue.hpp"
#include "core/image/crop.hpp"
#include "core/labels/overlap.hpp"
#include "core/labels/runs.hpp"
#include "core/samples/phantom.hpp"
#include "tests/support/patterns.hpp"

namespace tessera::test {

namespace {

const Phantom& head() {
  static const Phantom phantom = head_phantom(2);
  return phantom;
}

/// The head with other values.
Image redrawn(const std::function<double(Voxel)>& value) { return image_on(head().image, SampleType::float32, value); }

Image true_mask() {
  return as_labels(redrawn([](Voxel at) { return head().truth.value(at) > 0; }));
}

double true_ml(double label) { return 0.008 * static_cast<double>(count_of(head().truth, label)); }

std::string reason_for(const Image& scan, const Arguments& arguments = {}) {
  const Outcome outcome = run("brain", scan, arguments);
  CHECK_FALSE(figure<bool>(outcome, "reliable"));
  CHECK_THAT(outcome.result.warnings.at(0), ContainsSubstring("Not reliable"));
  return figure<std::string>(outcome, "reason");
}

}  // namespace

TEMPLATE_TEST_CASE("the brain of the head phantom is found and measured", "", OnCpu, OnGpu) {
  const Outcome outcome = run("brain", head().image, {}, TestType::device());
  CHECK(figure<std::string>(outcome, "reason").empty());
  // The truth has the fluid around the brain too, which the mask leaves out.
  CHECK(dice(output(outcome, "mask"), 1, true_mask(), 1) > 0.91);
  CHECK(dice(output(outcome), 3, head().truth, 3) > 0.93);
  CHECK_THAT(outcome.result.number("grey_ml"), WithinRel(true_ml(2), 0.04));
  CHECK_THAT(outcome.result.number("white_ml"), WithinRel(true_ml(3), 0.05));
  const auto voxels = static_cast<double>(count_of(output(outcome, "mask"), 1));
  CHECK_THAT(outcome.result.number("brain_ml"), WithinRel(0.008 * voxels, 1e-6));
  CHECK(outcome.result.get<Labels>("labels").style(2).name == "Grey matter");
}

TEMPLATE_TEST_CASE("a T2 head takes the second way to its mask, and its classes are turned round", "", OnCpu, OnGpu) {
  Random random(1);
  const Image t2 = redrawn([&](Voxel at) {
    const auto tissue = static_cast<int>(head().truth.value(at));
    return tissue == 0 ? 0.5 * head().image.value(at) : std::array{0, 1500, 720, 520}[tissue] + random.between(-30, 30);
  });
  const Outcome outcome = run("brain", t2, {}, TestType::device());
  CHECK(figure<std::string>(outcome, "contrast") == "t2");
  CHECK(dice(output(outcome, "mask"), 1, true_mask(), 1) > 0.93);
  CHECK(dice(output(outcome), 3, head().truth, 3) > 0.9);
  CHECK_THAT(outcome.result.warnings.back(), ContainsSubstring("T2"));
}

TEST_CASE("a head whose skull is dark all round is not taken for a stripped brain") {
  const Image parted = redrawn([](Voxel at) {
    const double value = head().image.value(at);
    return head().truth.value(at) == 0 && value < 450 ? 20 : value;
  });
  const Outcome outcome = run("brain", parted);
  CHECK_FALSE(figure<bool>(outcome, "stripped"));
  CHECK_THAT(outcome.result.number("grey_ml"), WithinRel(true_ml(2), 0.04));
}

TEMPLATE_TEST_CASE("the spinal cord is no part of the brain", "", OnCpu, OnGpu) {
  // A cord of white matter in its fluid goes on from the brain's stem, down through 120 mm more of neck.
  constexpr int neck = 60;
  const Extent size = head().image.size();
  const Voxel tip = size.voxel(runs_of(head().truth).front().first);
  Random random(5);
  const auto with_neck = [&](Voxel at) {
    const double from_cord = std::hypot(at.x - tip.x, at.y - tip.y - 2);
    const bool under_brain = at.z < neck + tip.z + 5;
    if (under_brain && from_cord < 2.5) return 900.0;
    if (at.z < neck + tip.z && from_cord < 4.5) return 100.0;
    // Muscle is less even than white matter.
    if (at.z < neck) return head().image.value({at.x, at.y, 0}) * random.between(0.7, 1.3);
    return head().image.value({at.x, at.y, at.z - neck});
  };
  const Image scan = image_of(SampleType::float32, {size.x, size.y, size.z + neck}, with_neck, head().image.geometry());
  const Image mask = output(run("brain", scan, {}, TestType::device()), "mask");
  const int lowest = mask.size().voxel(runs_of(mask).front().first).z - neck;
  CHECK(lowest < tip.z);
  CHECK(lowest > tip.z - 12);
}

TEMPLATE_TEST_CASE("a head is found above shoulders of even muscle, whichever axis is up", "", OnCpu, OnGpu) {
  const Phantom small = head_phantom(3);
  const Extent size = small.image.size();
  constexpr int below = 60;
  const bool downwards = GENERATE(false, true);
  const int slices = size.z + below;
  const auto in_head = [&](Voxel at) { return Voxel{at.x, at.y, (downwards ? slices - 1 - at.z : at.z) - below}; };
  Geometry geometry = small.image.geometry();
  if (downwards) geometry.to_world.axes[2] = geometry.to_world.axes[2] * -1;
  const auto body = [&](Voxel at) {
    at = in_head(at);
    if (at.z >= 0) return small.image.value(at);
    return at.z < -15 || small.image.value({at.x, at.y, 0}) > 200 ? 550.0 : 0.0;
  };
  const auto brain = [&](Voxel at) { return in_head(at).z >= 0 && small.truth.value(in_head(at)) > 0; };
  const Extent whole{size.x, size.y, slices};
  const Outcome outcome = run("brain", image_of(SampleType::float32, whole, body, geometry), {}, TestType::device());
  CHECK(dice(output(outcome, "mask"), 1, image_of(SampleType::uint8, whole, brain), 1) > 0.9);
}

TEMPLATE_TEST_CASE("a brain is found where air and bone are noise as bright as its cortex", "", OnCpu, OnGpu) {
  Random random(6);
  const double noise = GENERATE(150.0, 350.0, 600.0);
  const Image uniform = redrawn([&](Voxel at) {
    const double value = head().image.value(at);
    return head().truth.value(at) == 0 && value < 200 ? 650 + random.between(-noise, noise) : std::min(value, 1300.0);
  });
  const Outcome outcome = run("brain", uniform, {}, TestType::device());
  if (noise < 200) {
    CHECK_THAT(figure<std::string>(outcome, "reason"), ContainsSubstring("hardly noisier"));
    return;
  }
  CHECK(figure<std::string>(outcome, "reason").empty());
  CHECK(dice(output(outcome, "mask"), 1, true_mask(), 1) > 0.9);
  CHECK_THAT(outcome.result.number("white_ml"), WithinRel(true_ml(3), 0.05));
}

TEMPLATE_TEST_CASE("a rough scalp on a blank background is not taken for noisy air", "", OnCpu, OnGpu) {
  Random random(7);
  const Image blanked = redrawn([&](Voxel at) {
    if (head().truth.value(at) > 0) return head().image.value(at);
    Vec3 place;
    for (int axis = 0; axis < 3; ++axis) place[axis] = (2.0 * at[axis] + 1) / head().image.size()[axis] - 1;
    const double scalp = (650 + 350 * place.x) * random.between(0.7, 1.3);
    return length(place) > 0.99 ? 0.0 : length(place) > 0.9 ? scalp : 60.0;
  });
  const Outcome outcome = run("brain", blanked, {}, TestType::device());
  CHECK(dice(output(outcome, "mask"), 1, true_mask(), 1) > 0.9);
}

TEMPLATE_TEST_CASE("shading as at 7 T leaves the tissues as they are", "", OnCpu, OnGpu) {
  const double strength = GENERATE(1.3, -1.0);
  const Image shaded = redrawn([&](Voxel at) {
    const double from_middle = length(head().image.geometry().to_world(centre_of(at))) / 50;
    return head().image.value(at) * std::exp(strength * std::exp(-from_middle * from_middle / 2));
  });
  const Outcome outcome = run("brain", shaded, {}, TestType::device());
  CHECK(figure<std::string>(outcome, "reason").empty());
  CHECK(dice(output(outcome), 3, head().truth, 3) > 0.9);
  CHECK_THAT(outcome.result.number("white_ml"), WithinRel(true_ml(3), 0.07));
}

TEMPLATE_TEST_CASE("vessels that a contrast agent lights up are no white matter", "", OnCpu, OnGpu) {
  const Image enhanced = redrawn([&](Voxel at) {
    const bool vessel = head().truth.value(at) == 2 && at.x % 5 == 0 && at.y % 4 == 0;
    return vessel ? 1700 : head().image.value(at);
  });
  const Outcome outcome = run("brain", enhanced, {{"mask", NamedData("truth", head().truth)}}, TestType::device());
  CHECK_THAT(outcome.result.number("white_ml"), WithinRel(true_ml(3), 0.04));
  CHECK_THAT(figure<std::string>(outcome, "reason"), ContainsSubstring("contrast agent"));
}

TEMPLATE_TEST_CASE("bright lesions take no lobe from the brain", "", OnCpu, OnGpu) {
  const Extent size = head().image.size();
  Random random(1);
  std::array<Voxel, 4> middles{};
  for (Voxel& middle : middles) {
    while (head().truth.value(middle) != 3) middle = size.voxel(random.below(static_cast<int>(size.count())));
  }
  const Image with_lesions = redrawn([&](Voxel at) {
    const auto is_near = [&](Voxel middle) { return length(centre_of(at) - centre_of(middle)) <= 3; };
    return std::ranges::any_of(middles, is_near) && head().truth.value(at) > 0 ? 2000 : head().image.value(at);
  });
  const Image mask = output(run("brain", with_lesions, {}, TestType::device()), "mask");
  CHECK(dice(mask, 1, output(run("brain", head().image), "mask"), 1) > 0.99);
}

TEST_CASE("the devices find the same brain") {
  require_gpu();
  const Outcome on_gpu = run("brain", head().image, {}, DeviceChoice::gpu);
  const Outcome on_host = run("brain", head().image);
  CHECK(label_agreement(output(on_gpu, "mask"), output(on_host, "mask")) == 1);
  CHECK(label_agreement(output(on_gpu), output(on_host)) > 0.999);
}

TEST_CASE("volumes stay the same when a head is mirrored, moved or rescaled, or has hot voxels") {
  const TaskResult plain = run("brain", head().image).result;
  const Extent size = head().image.size();
  Random random(3);
  const std::vector<Image> variants{
      redrawn([&](Voxel at) { return head().image.value({size.x - 1 - at.x, at.y, size.z - 1 - at.z}); }),
      redrawn([&](Voxel at) { return 1e-4 * head().image.value({at.x, std::max(at.y - 1, 0), at.z}); }),
      redrawn([&](Voxel at) { return random.below(20000) == 0 ? 1e6 : head().image.value(at); })};
  for (const Image& variant : variants) {
    const TaskResult result = run("brain", variant).result;
    for (const char* key : {"brain_ml", "grey_ml", "white_ml"})
      CHECK_THAT(result.number(key), WithinRel(plain.number(key), 0.01));
  }
}

TEST_CASE("a stripped brain and a given mask are taken as they are") {
  const Phantom brain = brain_phantom(2);
  const Outcome stripped = run("brain", brain.image);
  CHECK(figure<bool>(stripped, "stripped"));
  CHECK(figure<bool>(stripped, "reliable"));
  CHECK(count_of(output(stripped, "mask"), 0) == count_of(brain.truth, 0));
  const Outcome given = run("brain", head().image, {{"mask", NamedData("truth", head().truth)}});
  CHECK(largest_difference(output(given, "mask"), true_mask()) == 0);
  CHECK_THAT(given.result.number("csf_ml"), WithinRel(true_ml(1), 0.1));
}

TEST_CASE("volumes that cannot be right say why") {
  const Extent size = head().image.size();
  const int top = 2 * size.z / 3;
  CHECK_THAT(reason_for(cropped(head().image, {{}, {size.x, size.y, top}})), ContainsSubstring("cut off"));
  CHECK_THAT(reason_for(redrawn([&](Voxel at) { return at.z < top ? head().image.value(at) : 0; })),
             ContainsSubstring("cut off"));
  CHECK_THAT(reason_for(torso_phantom(4).image), ContainsSubstring("no MRI"));
  CHECK_THAT(reason_for(tissue_blocks({24, 24, 24}, 1)), ContainsSubstring("no head"));

  Random random(2);
  const auto with_tissues = [&](std::array<double, 3> values, double least_outside) {
    return redrawn([&](Voxel at) {
      const auto tissue = static_cast<int>(head().truth.value(at));
      const double outside = head().image.value(at);
      const bool near = length(head().image.geometry().to_world(centre_of(at))) < 85;
      return (tissue > 0 ? values[tissue - 1] : std::max(outside, near ? least_outside : 0)) + random.between(0, 40);
    });
  };
  CHECK_THAT(reason_for(with_tissues({150, 900, 750}, 0)), ContainsSubstring("contrast"));
  CHECK_THAT(reason_for(with_tissues({600, 720, 1000}, 800)), ContainsSubstring("the mask has"));
  CHECK_THROWS_WITH(run("brain", tissue_blocks({30, 30, 1}, 1)), ContainsSubstring("3D"));
}

TEMPLATE_TEST_CASE("atlases give regions their volumes, and outvote a wrong one", "", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  const Phantom scan = head_phantom(3);
  const Phantom brain = brain_phantom(3);
  const auto side_of = [](const Phantom& phantom, int left, int right) {
    const Geometry& geometry = phantom.truth.geometry();
    const auto label = [&](Voxel at) {
      return phantom.truth.value(at) < 2 ? 0 : geometry.to_world(centre_of(at)).x > -7 ? left : right;
    };
    return image_of(SampleType::uint16, phantom.truth.size(), label, geometry);
  };
  const auto elsewhere = [](Image image) {
    Geometry geometry = image.geometry();
    geometry.to_world = turned(8, {120, -30, 15}) * geometry.to_world;
    image.set_geometry(geometry);
    return image;
  };
  const NamedData atlas("atlas", elsewhere(brain.image));
  const NamedData good("good", Labels{elsewhere(side_of(brain, 1000, 2)), {{2, {"Right side"}}}});
  const NamedData wrong("wrong", elsewhere(side_of(brain, 2, 1000)));
  const Arguments arguments{{"atlas", std::vector{atlas, atlas, atlas}},
                            {"atlas-labels", std::vector{wrong, good, good}}};
  const Outcome outcome = run("brain", scan.image, arguments, device);
  CHECK(dice(output(outcome, "regions"), 1000, side_of(scan, 1000, 2), 1000) > 0.9);
  const std::vector<Column> columns = outcome.result.get<Table>("region_volumes").columns;
  CHECK(columns[1].words == std::vector<std::string>{"Right side", "Region 1000"});
  CHECK_THAT(columns[5].values[0] + columns[5].values[1], WithinRel(outcome.result.number("white_ml"), 0.02));
  CHECK_THROWS_WITH(run("brain", scan.image, {{"atlas", atlas}}), ContainsSubstring("needs its labels"));
}

TEST_CASE("brain volumes are offered first for a head, and for nothing else") {
  const Task task = task_named("brain");
  CHECK(task.made_for(head().image));
  CHECK(task.made_for(brain_phantom(3).image));
  CHECK_FALSE(task.made_for(torso_phantom(4).image));
  CHECK_FALSE(task.made_for(tissue_blocks({40, 40, 40}, 1)));
}

}  // namespace tessera::test
