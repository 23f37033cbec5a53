// Two raw FLAIRs to their candidates, as a method and as a whole command.
#include "tests/bench/commands.hpp"

namespace tessera::bench {

void visit_cases(Bench& bench) {
  for (const std::string patient : {"p01", "p03"}) {
    bench.add("change/flair-" + patient, [&] {
      bench.time({"change", {{{"", bench.input(patient + "_first")}, {"", bench.input(patient + "_second")}}, {}}});
    });
  }
  Commands commands(bench);
  bench.add("whole/change-flair",
            [&] { commands.time({"change", bench.file("p03_first.nii.gz"), bench.file("p03_second.nii.gz")}); });
}

}  // namespace tessera::bench
