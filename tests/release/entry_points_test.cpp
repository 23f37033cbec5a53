// Uses the methods and opening as a program of release 0.1 does: by the header paths and the spellings of that time.
// It must keep compiling unchanged.
#include <catch2/catch_test_macros.hpp>

#include "core/bcfcm/bcfcm.hpp"
#include "core/fluid/fluid.hpp"
#include "core/grow/grow.hpp"
#include "core/image/memory_pool.hpp"
#include "core/multires/multires.hpp"
#include "core/samples/echoes.hpp"
#include "core/soundspeed/soundspeed.hpp"
#include "core/task/catalogue.hpp"
#include "core/watershed/watershed.hpp"
#include "cuda/backends.hpp"
#include "cuda/gpu.hpp"
#include "io/open.hpp"
#include "io/raw/raw.hpp"
#include "tests/io/channel_files.hpp"
#include "tests/support/places.hpp"

namespace tessera::test {

TEST_CASE("released programs can open an image and call each method on it") {
  const TemporaryFolder folder;
  const Phantom pair = pair_phantom(5);
  io::write_raw(pair.image, folder / "brain.raw");
  Context context;
  int reports = 0;
  context.on_progress = [&](const Progress&) { ++reports; };
  const std::vector<io::Found> found = io::find_images(folder / "brain.raw", context);
  const NamedImage opened = io::open_image(folder / "brain.raw", context, {.image = 1, .frame = 0});
  const Image& brain = opened.image;
  CHECK(opened.name == found.at(0).name);
  CHECK(same_grid(found[0].read(context), brain));
  CHECK(same_grid(io::open_labels(folder / "brain.raw", brain, context).image, brain));

  const bcfcm::Result tissue = bcfcm::segment(brain, {.classes = 4, .field = bcfcm::Field::none}, context);
  CHECK(tissue.centres.size() == 4);
  const watershed::Result flooded = watershed::flood(brain, {.sigma = 5}, context, watershed::cpu_backend);
  CHECK(cut_by_count(flooded.hierarchy, 7).regions == 7);
  const grow::Params everything{.seeds = {{.at = {1, 1, 1}, .label = 2, .range = {}}}, .range = Interval{-1e9, 1e9}};
  CHECK(grow::grow(brain, everything, context).voxels == brain.size().count());
  const Image scene = landscape_phantom({64, 48, 1}).image;
  CHECK(multires::segment(scene, {.scales = {20, 40}}, context).levels.size() == 2);
  const fluid::Params flowing{.force = fluid::Force::mutual_information, .start = fluid::Start::affine};
  const fluid::Result flow = fluid::register_images(brain, pair.partner, flowing, context);
  CHECK(flow.mi_after > flow.mi_before);
  CHECK(same_grid(flow.maps.warped, brain));
  CHECK(reports > 0);
}

TEST_CASE("released programs can estimate the speed from the picture that channel data opens as") {
  const TemporaryFolder folder;
  write_picmus(simulate_echoes({{0, 0.02}}, 1480), folder / "echoes.h5");
  Context context;
  const Image picture = io::open_image(folder / "echoes.h5", context).image;
  CHECK(picture.metadata().modality == "US");
  CHECK(picture.metadata().recording->waves.size() == 3);
  const soundspeed::Params params{.speeds = {1440, 1460, 1480, 1500, 1520},
                                  .region = soundspeed::default_region(picture.size())};
  CHECK(std::abs(soundspeed::estimate(picture, params, context).speed.value() - 1480) < 10);
}

TEST_CASE("released programs reach the GPU with a plain context", "[gpu]") {
  gpu::start();
  if (!gpu::status().available) SKIP("no GPU: " << gpu::status().reason);
  const Image brain = brain_phantom(5).image;
  Context context;
  const Image on_card = watershed::flood(brain, {}, context, TESSERA_GPU_BACKEND(watershed_backend)).basins;
  CHECK(std::ranges::equal(on_card.bytes(), watershed::flood(brain, {}, context).basins.bytes()));
}

}  // namespace tessera::test
