#include "app/catalogue.hpp"
#include "core/base/error.hpp"
#include "core/labels/overlap.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {

TEST_CASE("fuzzy c-means on the GPU agrees with the CPU, and repeats exactly", "[gpu]") {
  require_gpu();
  const Extent size = GENERATE(from_range(awkward_sizes()));
  const int variant = GENERATE(range(0, 5));
  Arguments arguments = std::array<Arguments, 5>{{{{"memberships", true}},
                                                  {{"classes", 7}, {"neighbourhood", "full"}},
                                                  {{"classes", 16}, {"field", "none"}},
                                                  {{"field", "per-voxel"}},
                                                  {{"classes", 2}, {"fuzziness", 1.5}}}}[variant];
  arguments.set("tolerance", 0.0);
  arguments.set("iterations", 9);
  CAPTURE(size_text(size), variant);
  Image image = tissue_blocks(size, variant);
  image.writable<float>()[size.count() / 2] = no_value;
  const Outcome cpu = run("bcfcm", image, arguments);
  const Outcome gpu = run("bcfcm", image, arguments, DeviceChoice::gpu);
  CHECK(label_agreement(output(cpu), output(gpu)) >= (variant == 0 ? 0.9999 : 0.999));
  CHECK(largest_difference(output(cpu, "bias"), output(gpu, "bias")) < 5e-3);
  if (variant == 0) CHECK(largest_difference(output(cpu, "membership_2"), output(gpu, "membership_2")) < 5e-3);
  CHECK(largest_difference(output(gpu, "bias"), output(run("bcfcm", image, arguments, DeviceChoice::gpu), "bias")) ==
        0);
}

TEST_CASE("fuzzy c-means on the GPU converges as on the CPU on a brain", "[gpu]") {
  require_gpu();
  const Phantom brain = brain_phantom(2);
  CHECK(run("bcfcm", brain.image, {}, DeviceChoice::both).agreement->share >= 0.9999);
  CHECK(run("bcfcm", brain.image, {{"mask", NamedData("truth", brain.truth)}}, DeviceChoice::both).agreement->share >=
        0.9999);
}

TEST_CASE("fuzzy c-means on the GPU copes with constant and NaN images, and with Cancel", "[gpu]") {
  require_gpu();
  constexpr Extent size{20, 10, 5};
  CHECK(run("bcfcm", uniform_image(size, 5), {}, DeviceChoice::both).agreement->share == 1);
  CHECK_THROWS_WITH(run("bcfcm", uniform_image(size, std::nan("")), {}, DeviceChoice::gpu),
                    ContainsSubstring("nothing to segment"));

  const std::stop_source stop;
  Context context = usual_context();
  context.stop = stop.get_token();
  context.on_progress = [&](const Progress& progress) {
    if (progress.metric) stop.request_stop();
  };
  const Request request{{{"image", tissue_blocks({40, 30, 12}, 5)}}, {}};
  CHECK_THROWS_AS(run_task(task_named("bcfcm"), request, {DeviceChoice::gpu}, context), Cancelled);
}

}  // namespace tessera::test
