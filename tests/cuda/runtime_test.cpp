#include "app/catalogue.hpp"
#include "cuda/runtime/diagnosis.hpp"
#include "tests/support/images.hpp"
#include "tests/support/memory_limit.hpp"

namespace tessera::test {

TEST_CASE("an old driver is reported with the version needed") {
  CHECK_THAT(gpu::driver_problem(12040, 13000), ContainsSubstring("12.4") && ContainsSubstring("580"));
  CHECK_THAT(gpu::driver_problem(0, 13000), ContainsSubstring("no NVIDIA driver"));
  CHECK(gpu::driver_problem(13010, 13000).empty());
}

TEST_CASE("an image stays on the card until it changes", "[gpu]") {
  require_gpu();
  Image image = tissue_blocks({40, 30, 12}, 1);
  const auto was_resident = [&] {
    return run("bcfcm", image, {}, DeviceChoice::gpu).runs[0].timing.input_was_resident;
  };
  CHECK_FALSE(was_resident());
  CHECK(was_resident());
  image.writable<float>()[0] = 1;
  CHECK_FALSE(was_resident());
}

TEST_CASE("a large image goes to the card and comes back whole", "[gpu]") {
  require_gpu();
  const Image image =
      image_of(SampleType::float32, {4211, 4099, 1}, [](Voxel at) { return at.x + 4211 * (at.y % 3001); });
  const Outcome outcome = run("calculate", image, {{"expression", std::string("-b1")}}, DeviceChoice::gpu);
  CHECK(std::ranges::equal(std::get<Image>(outcome.result.products.at(0).data).samples<float>(), image.samples<float>(),
                           {}, std::negate()));
}

TEST_CASE("running out of GPU memory is a warning and a CPU run, and the card works afterwards", "[gpu]") {
  require_gpu();
  const Image image = tissue_blocks({97, 61, 35}, 1);
  const Outcome squeezed = [&, bytes = GENERATE(1000, 2'000'000)] {
    const MemoryLimit limit(DeviceChoice::gpu, bytes);
    Context context = usual_context();
    return run_task(task_named("bcfcm"), {{{"", image}}, {}}, {DeviceChoice::gpu}, context);
  }();
  CHECK(squeezed.runs.at(0).device == Device::cpu);
  CHECK_THAT(squeezed.result.warnings.at(0), ContainsSubstring("too little free memory"));
  CHECK(run("bcfcm", image, {}, DeviceChoice::gpu).runs.at(0).device == Device::gpu);
}

}  // namespace tessera::test
