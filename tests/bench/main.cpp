#include <CLI/CLI.hpp>
#include <iostream>

#include "app/catalogue.hpp"
#include "app/memory_flags.hpp"
#include "core/base/text.hpp"
#include "core/cpu/heap.hpp"
#include "core/cpu/processor.hpp"
#include "cuda/gpu.hpp"
#include "io/file/destination.hpp"
#include "tests/bench/bench.hpp"

int main(int argc, char** argv) try {
  using namespace tessera;
  keep_heap_warm();
  gpu::start();
  bench::Bench bench;
  std::string json;
  CLI::App app("Times Tessera's methods: the median of several runs after one to warm up.");
  app.add_option("cases", bench.only, "Run only the cases whose names begin so");
  app.add_option("--data", bench.data, "The folder of real images as .raw files")->take_last();
  app.add_option("--on", bench.devices, "Any of gpu, cpu (all threads) and one (thread), with commas between")
      ->check(CLI::IsMember({"gpu", "cpu", "one"}))
      ->delimiter(',')
      ->allow_extra_args(false);
  add_memory_flags(app);
  app.add_flag("--keep-inputs", bench.keep_inputs, "Write the inputs into the data folder, for the peers");
  app.add_option("--repeats", bench.repeats, "Timed runs for each case")->check(CLI::Range(1, 1000));
  app.add_option("--json", json, "Also write the figures to this file")->take_last();
  CLI11_PARSE(app, argc, argv);

  const GpuStatus card = catalogue().gpu()->status();
  std::cout << text("CPU: {}\nGPU: {}\n", processor_name(), card.available ? card.name : "skipped, " + card.reason);
  bench.start();
  if (std::filesystem::exists(bench.data / "head256.raw")) {
    for (const auto cases :
         {bench::bcfcm_cases, bench::region_cases, bench::multires_cases, bench::object_cases, bench::fluid_cases,
          bench::soundspeed_cases, bench::stroke_cases, bench::series_cases, bench::visit_cases, bench::window_cases,
          bench::network_cases, bench::command_cases, bench::whole_job_cases, bench::mosaic_cases})
      cases(bench);
  } else {
    std::cout << "The real images are not here, so these are the built-in samples.\n";
    bench::sample_cases(bench);
  }
  if (!json.empty()) io::write_file(json, {bench.json()});
} catch (const std::exception& error) {
  std::cerr << "tessera-bench: " << error.what() << '\n';
  return 1;
}
