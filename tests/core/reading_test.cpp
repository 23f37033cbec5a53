

#include "core/document/curves.hpp"
#include "core/document/hand_edits.hpp"
#include "core/document/new_layers.hpp"
#include "core/document/placement.hpp"
#include "core/image/uptake.hpp"
#include "core/labels/anatomy.hpp"
#include "core/view/slice_renderer.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

ObliqueAxes random_turn(Random& random) {
  ObliqueAxes turn = upright_axes();
  for (int view = 0; view < 3; ++view) turn = turned_about(turn, view, random.between(-0.7, 0.7));
  return turn;
}

std::uint32_t middle_pixel(const std::vector<const Layer*>& layers) {
  const SlicePlane plane(layers[0]->image, Orientation::axial);
  return render_slice(layers, plane.fit(layers[0]->image.size().z / 2, 9, 9)).row(4)[4] & 0xFFFFFF;
}

}  // namespace

TEST_CASE("a volume resampled along turned planes keeps its values at their places, and its labels' volume") {
  Random random(GENERATE(1, 2, 3, 4));
  const Geometry geometry = Geometry::patient({0.8, 1, 2}, {5, -7, 11});
  const auto ramp = [](Vec3 world) { return dot(world, {3, -2, 1}); };
  const Image image = image_of(
      SampleType::float32, {40, 32, 20}, [&](Voxel at) { return ramp(geometry.to_world(centre_of(at))); }, geometry);
  const ObliqueAxes turn = random_turn(random);
  const Image turned = reformatted(image, turn, Interpolation::linear);
  CHECK_THAT(std::abs(dot(unit(turned.geometry().to_world.axes[2]), turn[0].normal())), WithinAbs(1, 1e-9));
  for (int i = 0; i < 50; ++i) {
    const Voxel at =
        voxel_at(turned, geometry.to_world(centre_of(random.voxel_in({30, 22, 14})) + Vec3{5, 5, 3})).value();
    CHECK_THAT(turned.value(at), WithinAbs(ramp(turned.geometry().to_world(centre_of(at))), 1e-3));
  }
  const Image whole = reformatted(
      image_of(SampleType::uint8, image.size(), [](Voxel) { return 1; }, geometry), turn, Interpolation::nearest);
  CHECK_THAT(static_cast<double>(count_of(whole, 1)) * whole.geometry().voxel_volume(), WithinRel(32 * 32 * 40, 0.01));
}

TEST_CASE(
    "paint on a turned plane is seen there as a whole disc, and keeps to the voxels that the plane passes through") {
  Random random(GENERATE(1, 2, 3, 4));
  const Image image = Image::zeros(SampleType::uint8, {60, 60, 30}, Geometry::patient({0.7, 0.7, 1.5}));
  const Vec3 centre{20.2, 21.1, 22.3};
  const SlicePlane plane(image, Orientation::coronal, random_turn(random));
  Image painted = image;
  const Runs runs = stretches_under({centre, centre, 20, {}, Slab(image.geometry(), centre, plane.normal())}, image, 1);
  paint_runs(painted, runs);
  for (int i = 0; i < 300; ++i) {
    const Vec3 away = plane.right() * random.between(-13, 13) + plane.down() * random.between(-13, 13);
    if (std::abs(length(away) - 10) > 1)
      CHECK(painted.value(voxel_at(image, centre + away).value()) == (length(away) < 10));
    CHECK(painted.value(voxel_at(image, centre + away + plane.normal() * 2).value()) == 0);
  }
}

TEST_CASE("a slab shows the largest, the mean or the smallest value through it") {
  Layer layer = intensity_layer({}, image_of(SampleType::uint8, {9, 9, 9}, [](Voxel at) {
                                  return at.z == 3 ? 200 : at.z == 6 ? 0 : 50;
                                }));
  layer.display.window = {0, 255};
  layer.display.slab = 4;
  for (const auto& [projection, grey] :
       {std::pair(Projection::maximum, 200), {Projection::mean, 70}, {Projection::minimum, 0}}) {
    layer.display.projection = projection;
    CHECK(static_cast<int>(middle_pixel({&layer}) & 255) == grey);
  }
}

TEST_CASE("fusion takes no light from the anatomy where uptake is low, and none is drawn below the threshold") {
  const auto flat = [](double value) { return uniform_image({9, 9, 9}, value); };
  const Layer anatomy{{}, flat(180), Opened(), {.window = {0, 255}}};
  Layer uptake{{},
               flat(0.5),
               Intensities(),
               {.opacity = 0.8, .window = {0, 6}, .colour_map = ColourMap::hot, .overlay = Overlay::fusion}};
  CHECK((middle_pixel({&anatomy, &uptake}) & 255) == 180);
  uptake.image = flat(3);
  CHECK((middle_pixel({&anatomy, &uptake}) >> 16) > (middle_pixel({&anatomy, &uptake}) & 255) + 100);
  uptake.display.threshold = 3.5;
  CHECK(middle_pixel({&anatomy, &uptake}) == 0xB4B4B4);
}

TEST_CASE("the peak is the mean in a millilitre") {
  const Geometry geometry = Geometry::patient({2, 2, GENERATE(2.0, 4.0)});
  const Image spike =
      image_of(SampleType::float32, {15, 15, 15}, [](Voxel at) { return at == Voxel{7, 7, 7} ? 101 : 1; }, geometry);
  CHECK_THAT(peak_among({{2, 2, 2}, {7, 7, 7}}, spike), WithinRel(1 + 100 * geometry.voxel_volume() / 1000, 0.01));
}

TEST_CASE("a linked study meets the crosshair where the registration says, and keeps its own size") {
  Random random(GENERATE(1, 2));
  const Affine linear{{{{1.2, 0.2, 0}, {-0.2, 1.1, 0}, {0, 0.1, 0.9}}}, {4, -9, 2}};
  const bool backward = GENERATE(false, true);
  Layer layer = intensity_layer({}, spiral(8));
  layer.as<Intensities>()->link = std::make_shared<const Link>(Transform{linear}, backward);
  const Vec3 crosshair = centre_of(random.voxel_in({50, 50, 50}));
  const Affine placement = placement_of(layer, crosshair);
  CHECK(length(placement(crosshair) - (backward ? linear.inverse() : linear)(crosshair)) < 1e-4);
  CHECK(length(crosshair_for(layer, placement(crosshair)) - crosshair) < 1e-3);
  CHECK_THAT(length(placement.direction({3, 4, 12})), WithinAbs(13, 1e-6));
}

TEST_CASE("curves give each frame's time and the mean at a point, in an ellipse and under a label") {
  Image cine = image_of(SampleType::int16, {9, 9, 4}, [](Voxel at) { return at.x + 10 * at.z; }).slices_as_frames();
  cine.metadata().frame_times = {0, 500, 2000, 4000};
  Layer source{"cine", cine};
  source.as<Opened>()->measurements = {{Measurement::Kind::ellipse, {{{4, 4, 0}, {6, 4, 0}, {4, 7, 0}}}}};
  const Labels labels{image_on(cine, SampleType::uint8, [](Voxel at) { return at.x > 5 ? 3 : 0; })};
  CHECK(curve_at(cine, {2, 1, 0}).columns.at(0).values == std::vector{0.0, 0.5, 2.0, 4.0});
  CHECK(curve_at(cine, {2, 1, 0}).columns.at(1).values == std::vector<double>{2, 12, 22, 32});
  CHECK(curves_in_ellipses(cine, readings_of({&source})).columns.at(1).values == std::vector<double>{4, 14, 24, 34});
  CHECK(curves_of_labels(cine, labels).columns.at(1).values == std::vector<double>{7, 17, 27, 37});
}

TEST_CASE("a scene has a named curve for each band") {
  Image dates(SampleType::uint8, {1, 1, 1}, Geometry(), 2, 3);
  std::ranges::copy(std::array{1, 10, 2, 20, 3, 30}, dates.writable<std::uint8_t>().begin());
  dates.metadata().band_names = {"red", "nir"};
  const Column last = curve_at(dates, {}).columns.at(2);
  CHECK(last.values == std::vector<double>{10, 20, 30});
  CHECK_THAT(last.title, ContainsSubstring("nir"));
}

TEST_CASE("a label's name gives its code, and a name that only resembles an organ's gives none") {
  for (const std::string& name : anatomy_names()) CHECK(name.starts_with(coding_of({name}).type.meaning));
  CHECK(coding_of({"lung_R"}).side.meaning == "Right");
  CHECK(coding_of({"Liver metastasis 2"}).type.meaning == "Neoplasm");
  for (const char* other : {"Label 3", "not liver", "Brain mask edge", ""})
    CHECK(coding_of({other}).type.meaning == "Tissue");
}

}  // namespace tessera::test
