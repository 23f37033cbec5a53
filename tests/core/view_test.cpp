#include <algorithm>
#include "core/view/slice_renderer.hpp"

#include "tests/support/images.hpp"

namespace tessera::test {

TEST_CASE("slices are drawn the radiological way in every storage order") {
  // Bright only towards the patient's left, front and head.
  const int flips = GENERATE(range(0, 8));
  std::array order{0, 1, 2};
  do {
    Geometry geometry = Geometry::patient({1, 1, 1});
    for (int axis = 0; axis < 3; ++axis) {
      geometry.to_world.axes[axis] = {};
      geometry.to_world.axes[axis][order[axis]] = (flips >> axis & 1) != 0 ? -1 : 1;
    }
    geometry.to_world.origin = geometry.to_world.direction({-3.5, -3.5, -3.5});
    const auto bright = [&](Voxel at) {
      const Vec3 world = geometry.to_world(centre_of(at));
      return world.x > 0 && world.y < 0 && world.z > 0;
    };
    const Layer layer{
        .name = {}, .image = image_of(SampleType::uint8, {8, 8, 8}, bright, geometry), .display = {.window = {0, 1}}};
    const Voxel inside = nearest_voxel(geometry.to_world.inverse()({2.5, -2.5, 2.5}));
    for (const Orientation orientation : {Orientation::axial, Orientation::coronal, Orientation::sagittal}) {
      const SlicePlane plane(layer.image, orientation);
      constexpr std::uint32_t white = 0xFFFFFFFF;
      constexpr std::uint32_t black = 0xFF000000;
      const bool sagittal = orientation == Orientation::sagittal;
      REQUIRE(render_slice({&layer}, plane.fit(inside[plane.axis()], 2, 2)).pixels ==
              std::vector{sagittal ? white : black, sagittal ? black : white, black, black});
      REQUIRE(direction_letters(plane.right()) == (sagittal ? "P" : "L"));
    }
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE("labels are laid over the image by their opacity, and hidden ones are not drawn") {
  const Layer image{.name = {}, .image = Image::zeros(SampleType::uint8, {3, 1, 1}), .display = {.window = {0, 1}}};
  const Layer labels{.name = {},
                     .image = image_of(SampleType::uint8, {3, 1, 1}, [](Voxel at) { return at.x; }),
                     .kind = Labelling{{{1, {"shown", 0xC80000}}, {2, {"hidden", 0x00C800, false}}}},
                     .display = {.opacity = 0.5}};
  CHECK(render_slice({&image, &labels}, SlicePlane(image.image, Orientation::axial).fit(0, 3, 1)).pixels ==
        std::vector<std::uint32_t>{0xFF000000, 0xFF640000, 0xFF000000});
}

}  // namespace tessera::test
