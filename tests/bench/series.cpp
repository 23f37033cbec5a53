// Tracking and motion correction, as methods and as whole commands.
#include "core/base/hash.hpp"
#include "core/image/frames.hpp"
#include "core/image/resample.hpp"
#include "tests/bench/commands.hpp"
#include "tests/bench/inputs.hpp"

namespace tessera::bench {
namespace {

/// One real volume of EPI, nodding and sliding by up to 2 degrees and 2 mm, with noise of its own in each frame.
Image long_epi(const Bench& bench, int frames) {
  const Image still = bench.input("bold_turn").frame(4);
  const Affine& to_world = still.geometry().to_world;
  const Vec3 centre = to_world(centre_of({still.size().x / 2, still.size().y / 2, still.size().z / 2}));
  std::vector<Image> all;
  for (int frame = 0; frame < frames; ++frame) {
    const double nod = 0.035 * std::sin(frame / 7.0);
    Affine pose{{{{1, 0, 0}, {0, std::cos(nod), std::sin(nod)}, {0, -std::sin(nod), std::cos(nod)}}}, {}};
    pose.origin = centre - pose.direction(centre) +
                  Vec3{std::sin(frame / 11.0), std::cos(frame / 5.0), std::sin(frame / 23.0)} * 2;
    const Image moved =
        resampled(still, still, [&](Voxel at) { return pose(to_world(centre_of(at))); }, Interpolation::cubic);
    const auto values = moved.samples<float>();
    const auto noisy = all.emplace_back(SampleType::int16, still.size(), still.geometry()).writable<std::int16_t>();
    for (std::size_t i = 0; i < values.size(); ++i)
      noisy[i] = static_cast<std::int16_t>((has_value(values[i]) ? values[i] : 0) +
                                           static_cast<float>(scramble(frame * values.size() + i) % 32));
  }
  return as_frames(all);
}

}  // namespace

void series_cases(Bench& bench) {
  const auto track = [&](const std::string& cine, int start) {
    bench.time({"track",
                {{{"", bench.input(cine + "_cine")}},
                 {{"labels", NamedData("", bench.input(cine + "_start"))}, {"start-frame", start}}}});
  };
  bench.add("track/mr", [&] { track("mr_04", 19); });
  bench.add("track/echo", [&] { track("echo_2ch", 0); });
  bench.add("motion/epi-12", [&] { bench.time({"motion", {{{"", bench.input("epi_drift")}}, {}}}); });
  bench.add("motion/epi-300", [&] { bench.time({"motion", {{{"", long_epi(bench, 300)}}, {}}}); });
  Commands commands(bench);
  bench.add("whole/track", [&] {
    commands.time({"track", bench.file("mr_04_cine.nii.gz"), "--labels", bench.file("mr_04_start.nii.gz"),
                   "--start-frame", "19"});
  });
  bench.add("whole/motion",
            [&] { commands.time_first({"motion", as_file(long_epi(bench, 300), commands.scratch("epi"))}); });
}

}  // namespace tessera::bench
