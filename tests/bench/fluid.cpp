#include "core/image/resample.hpp"
#include "tests/bench/bench.hpp"

namespace tessera::bench {
namespace {

/// The same field of view, interpolated linearly onto a grid of another size.
Image resampled(const Image& image, Extent size) {
  Geometry geometry = image.geometry();
  for (int axis = 0; axis < 3; ++axis)
    geometry.to_world.axes[axis] = geometry.to_world.axes[axis] * (1.0 * image.size()[axis] / size[axis]);
  Image still(SampleType::float32, size, geometry, 3);
  std::ranges::fill(still.writable<float>(), 0);
  return displaced(image, still, Interpolation::linear);
}

}  // namespace

void fluid_cases(Bench& bench) {
  const auto add = [&](const std::string& name, const std::string& pair, std::optional<Extent> size) {
    bench.add(name, [&] {
      Request request;
      for (const char* role : {"_fixed", "_moving"})
        request.inputs.push_back({"", size ? resampled(bench.input(pair + role), *size) : bench.input(pair + role)});
      bench.time("register", request, true);
    });
  };
  add("register/t1-t2", "reg3d_t1_t2", {});
  add("register/t1-t2-1mm", "reg3d_t1_t2", Extent{156, 188, 154});
  add("register/1024", "reg2d_t1_pd", Extent{1024, 1024, 1});
}

}  // namespace tessera::bench
