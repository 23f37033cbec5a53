#include "core/samples/phantom.hpp"
#include "tests/bench/bench.hpp"

namespace tessera::bench {

void bcfcm_cases(Bench& bench) {
  bench.add("bcfcm/sample", [&] { bench.time("bcfcm", {{{"", brain_phantom().image}}, {}}); });
  bench.add("bcfcm/icbm", [&] { bench.time("bcfcm", {{{"", bench.input("tissue_icbm1mm_f40_n3_image")}}, {}}, true); });
  bench.add("bcfcm/head256", [&] { bench.time("bcfcm", {{{"", bench.input("head256")}}, {}}); });
  bench.add("bcfcm/iteration", [&] {
    // The inside of a real slice, so that every pixel is foreground. The difference of two runs leaves out the set-up.
    const Image slice = mirrored_to(bench.input("head256"), {2560, 2560, 1}, {84, 72, 140}, Extent{88, 112, 1});
    const auto request = [&](int iterations) {
      return Request{{{"", slice}},
                     {{"classes", 7}, {"foreground", "all"}, {"tolerance", 0.0}, {"iterations", iterations}}};
    };
    for (const auto& [on, threads] : bench.places()) {
      const int more = on == Device::gpu ? 200 : 20;
      Row row = bench.measure("bcfcm", request(8 + more), on, threads);
      row.total_ms = row.compute_ms =
          (row.compute_ms - bench.measure("bcfcm", request(8), on, threads).compute_ms) / more;
      row.upload_ms = row.download_ms = 0;
      row.outcome = "one iteration, 7 classes, with the field";
      bench.record(row);
    }
  });
}

}  // namespace tessera::bench
