#include <algorithm>

#include "core/base/text.hpp"
#include "core/labels/label_image.hpp"
#include "core/labels/overlap.hpp"
#include "core/samples/phantom.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/inputs.hpp"

namespace tessera::bench {
namespace {

/// An iteration reads each foreground voxel, takes its neighbours' means and its field, and weighs it for each class.
Case case_of(const Image& image, const Arguments& arguments = {}) {
  const auto work = [classes = arguments.find<int>("classes").value_or(3)](const TaskResult& result) {
    const auto labels = grid_of(result.at("labels")).samples<std::uint8_t>();
    const auto iterations = static_cast<std::int64_t>(result.number("iterations"));
    const auto visits = static_cast<double>((std::ssize(labels) - std::ranges::count(labels, 0)) * iterations);
    return Work{4 * visits, (30 + 10 * classes) * visits};
  };
  return {"bcfcm", {{{"", image}}, arguments}, {}, work};
}

/// On the inside of a real slice, so that every pixel is foreground. The difference of two runs leaves out the set-up.
Row one_iteration(const Bench& bench, int side, int classes, Place place) {
  const Image slice = mirrored_to(bench.input("head256"), {side, side, 1}, {84, 72, 140}, Extent{88, 112, 1});
  const auto measure = [&](int iterations) {
    return bench.measure(
        case_of(slice, {{"classes", classes}, {"foreground", "all"}, {"tolerance", 0.0}, {"iterations", iterations}}),
        place);
  };
  const int more = place.device == Device::gpu ? 200 : 12;
  Row row = measure(4 + more);
  const Row few = measure(4);
  row.compute_ms = (row.compute_ms - few.compute_ms) / more;
  row.total_ms = row.compute_ms;
  row.floor_ms = (row.floor_ms - few.floor_ms) / more;
  row.upload_ms = 0;
  row.download_ms = 0;
  row.outcome = text("one iteration on {}, {} classes, with the field", row.size, classes);
  return row;
}

}  // namespace

void bcfcm_cases(Bench& bench) {
  const auto icbm = [&] { return bench.input("tissue_icbm1mm_f40_n3_image"); };
  bench.add("bcfcm/sample", [&] { bench.time(case_of(brain_phantom().image)); });
  bench.add("bcfcm/icbm", [&] {
    Case scored = case_of(icbm());
    scored.quality = [truth = as_labels(bench.input("tissue_icbm1mm_f40_n3_labels"))](const TaskResult& result) {
      return text("Dice {:.3f}", mean_dice(result.voxels("labels"), truth, 3));
    };
    bench.time(scored);
  });
  bench.add("bcfcm/head256", [&] { bench.time(case_of(bench.input("head256"))); });
  bench.add("brain/sample", [&] { bench.time({"brain", {{{"", head_phantom().image}}, {}}}); });
  // This head needs both ways to its mask.
  bench.add("brain/head256", [&] { bench.time({"brain", {{{"", bench.input("head256")}}, {}}}); });
  bench.add("bcfcm/iteration", [&] {
    for (const auto& place : bench.places()) bench.record(one_iteration(bench, 2560, 7, place.first));
  });
  bench.add("tenfold/bcfcm", [&] { bench.time(case_of(resampled(icbm(), tenfold(icbm().size())))); });
  bench.add("sweep/bcfcm-size", [&] {
    for (const int side : {256, 512, 1024, 2048, 4096})
      bench.record(one_iteration(bench, side, 7, bench.places()[0].first));
  });
  bench.add("sweep/bcfcm-classes", [&] {
    for (int classes = 2; classes <= 14; classes += 2)
      bench.record(one_iteration(bench, 2560, classes, bench.places()[0].first));
  });
}

}  // namespace tessera::bench
