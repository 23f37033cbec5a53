#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/inputs.hpp"

namespace tessera::bench {
namespace {

/// Seven seeds at seeded random places in the range.
std::vector<Seed> seeds_in(const Image& image, Interval range, bool competing) {
  std::vector<Seed> seeds;
  for (std::uint64_t draw = 0; seeds.size() < 7; ++draw) {
    const Voxel at = image.size().voxel(static_cast<std::int64_t>(scramble(draw) % image.size().count()));
    const double value = image.value(at);
    if (value >= range.low && value <= range.high)
      seeds.push_back({at, competing ? static_cast<int>(seeds.size()) + 1 : 1, range});
  }
  return seeds;
}

}  // namespace

void region_cases(Bench& bench) {
  std::optional<Image> made;
  const auto ct = [&] { return made ? *made : made.emplace(large_ct(bench.input("ct_abdomen_3mm"))); };
  const auto head = [&] { return bench.input("head256"); };
  const auto ten_heads = [&] { return mirrored_to(head(), {512, 512, 640}); };

  bench.add("grow/head256", [&] { bench.time({"grow", {{{"", head()}}, white_matter_seeds()}}); });
  for (const auto& [tissue, range] : {std::pair("bone", Interval{200, 3000}), std::pair("soft", Interval{0, 200})}) {
    for (const bool competing : {false, true}) {
      bench.add(std::string("grow/ct-") + tissue + (competing ? "-competing" : ""),
                [&] { bench.time({"grow", {{{"", ct()}}, {{"seed", seeds_in(ct(), range, competing)}}}}); });
    }
  }
  bench.add("watershed/head256", [&] { bench.time({"watershed", {{{"", head()}}, {}}}); });
  bench.add("watershed/head256-morph",
            [&] { bench.time({"watershed", {{{"", head()}}, {{"gradient", "morphological"}}}}); });
  bench.add("watershed/ct", [&] { bench.time({"watershed", {{{"", ct()}}, {}}}); });
  bench.add("tenfold/grow", [&] { bench.time({"grow", {{{"", ten_heads()}}, white_matter_seeds()}}); });
  bench.add("tenfold/watershed", [&] { bench.time({"watershed", {{{"", ten_heads()}}, {}}}); });
  bench.add("sweep/voxels-per-thread", [&] {
    if (bench.places()[0].first.device != Device::gpu) return;
    const int usual = gpu::voxels_per_thread;
    for (const int voxels : {1, 2, 4, 8, 16, 32}) {
      gpu::voxels_per_thread = voxels;
      for (const Image& image : {head(), ct()})
        bench.time_once({"watershed", {{{"", image}}, {}}}, text("{} a thread on {}", voxels, size_text(image.size())));
    }
    gpu::voxels_per_thread = usual;
  });
}

}  // namespace tessera::bench
