#include "tests/bench/commands.hpp"

#include <fstream>
#include <nlohmann/json.hpp>
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "io/file/destination.hpp"
#include "tests/bench/inputs.hpp"

namespace tessera::bench {

namespace {

namespace fs = std::filesystem;

void time_floors(Bench& bench) {
  const auto time = [&](const Words& words, Place place, const char* what) {
    const double best = std::min({execute(words), execute(words), execute(words)});
    bench.record({.name = bench.name(), .size = {}, .place = place, .total_ms = best, .outcome = what});
  };
  time({beside_this_program("tessera-cli"), "--version"}, {}, "loading the command line's libraries");
  if (const Place first = bench.places()[0].first; first.device == Device::gpu)
    time({beside_this_program("tessera-empty-cuda")}, first, "an empty CUDA program");
}

}  // namespace

fs::path Commands::scratch(const std::string& name) const {
  fs::create_directories(folder_.path());
  return folder_.path() / name;
}

double Commands::run(Words words) const {
  fs::remove_all(results());
  words.insert(words.begin(), beside_this_program("tessera-cli"));
  words.insert(words.end(), {"-o", results()});
  return execute(words);
}

Row Commands::best_run(Words words, const Words& flags, Place place, const std::vector<std::string>& inputs) const {
  Row row{.name = bench_.name(),
          .size = {},
          .place = place,
          .total_ms = INFINITY,
          .flags = joined(words, " "),
          .inputs = inputs};
  words.insert(words.end(), flags.begin(), flags.end());
  if (place.device == Device::cpu && place.threads == 1) words.insert(words.end(), {"--threads", "1"});
  for (int i = 0; i < std::min(bench_.repeats, 3); ++i) {
    const double whole = run(words);
    if (whole > row.total_ms) continue;
    const auto method = nlohmann::json::parse(std::ifstream(results() / "report.json"))["runs"][0];
    row.total_ms = whole;
    row.compute_ms = method["total_ms"];
    row.place.device = method["device"] == "gpu" ? Device::gpu : Device::cpu;
  }
  row.outcome = text("{} {}: {:.2f} times the method", flags[0], flags[1], row.total_ms / row.compute_ms);
  return row;
}

void Commands::time(const Words& words, const std::vector<std::string>& inputs) {
  for (const auto& [place, ceilings] : bench_.places()) {
    const bool gpu = place.device == Device::gpu;
    bench_.record(best_run(words, {"--device", gpu ? "gpu" : "cpu"}, place, inputs));
    if (gpu) bench_.record(best_run(words, {"--device", "auto"}, place, inputs));
  }
}

void Commands::time_first(const Words& words, const std::vector<std::string>& inputs) {
  const Place place = bench_.places()[0].first;
  bench_.record(best_run(words, {"--device", place.device == Device::gpu ? "auto" : "cpu"}, place, inputs));
}

void Commands::time_conversion(Words words, const std::vector<std::string>& inputs) {
  words.insert(words.begin(), {beside_this_program("tessera-cli"), "convert"});
  Row row{.name = bench_.name(),
          .size = {},
          .place = {.threads = hardware_threads()},
          .total_ms = INFINITY,
          .inputs = inputs};
  for (int i = 0; i < std::min(bench_.repeats, 3); ++i) {
    fs::remove(words.back());
    row.total_ms = std::min(row.total_ms, execute(words));
  }
  bench_.record(row);
}

void Commands::time_batch(const std::string& header, const std::string& row) {
  const auto batch_of = [&](int cases) {
    std::string table = header + "\n";
    for (int i = 0; i < cases; ++i) table += row + "\n";
    io::write_file(scratch("cases.csv"), {table});
    return run({"batch", scratch("cases.csv")});
  };
  const Place place = bench_.places()[0].first;
  const int cases = place.device == Device::gpu ? 30 : 6;
  const double all = batch_of(cases);
  const double more = (batch_of(2 * cases) - all) / cases;
  bench_.record({.name = bench_.name(),
                 .size = {},
                 .place = place,
                 .total_ms = more,
                 .outcome = text("each further case; a batch of {} takes {}", cases, duration_text(all))});
}

void command_cases(Bench& bench) {
  Commands commands(bench);
  const auto original = [&](const char* name) { return fs::absolute(bench.file(name)).string(); };
  const auto brain = [&] { return original("tissue_icbm1mm_f40_n3_image.nii.gz"); };
  const auto fine = [&](const std::string& role) {
    return as_file(resampled(bench.input("reg3d_t1_t2_" + role), {156, 188, 154}), commands.scratch(role));
  };
  bench.add("command/floor", [&] { time_floors(bench); });
  bench.add("command/bcfcm", [&] { commands.time({"bcfcm", brain()}); });
  bench.add("command/brain", [&] { commands.time({"brain", original("head256.nii.gz")}); });
  bench.add("command/grow",
            [&] { commands.time({"grow", original("head256.nii.gz"), "--seed", "109,97,145", "--range", "100,125"}); });
  bench.add("command/watershed", [&] { commands.time({"watershed", original("head256.nii.gz"), "--depth", "0"}); });
  bench.add("command/multires",
            [&] { commands.time({"multires", original("kampala_rgb_15cm.tif"), "--scale", "30"}); });
  bench.add("command/soundspeed", [&] { commands.time({"soundspeed", original("sim_a_mixed_rf.uff")}); });
  bench.add("command/beamform",
            [&] { commands.time({"beamform", original("sim_a_mixed_rf.uff"), "--speed", "1480"}); });
  bench.add("command/register", [&] { commands.time({"register", fine("fixed"), fine("moving"), "--force", "mi"}); });
  bench.add("batch/bcfcm", [&] { commands.time_batch("task,input", "bcfcm," + brain()); });
  bench.add("batch/register", [&] {
    commands.time_batch("task,fixed,moving,force", text("register,{},{},mi", fine("fixed"), fine("moving")));
  });
}

void sample_cases(Bench& bench) {
  Commands commands(bench);
  for (const Sample& sample : catalogue().samples) {
    bench.add("sample/" + sample.name, [&] {
      const Phantom phantom = sample.make();
      Request request{{{"", phantom.input()}}, {}};
      if (!phantom.partner.empty()) request.inputs.emplace_back("", phantom.partner);
      if (!phantom.seeds.empty()) request.arguments.set("seed", phantom.seeds);
      bench.time({sample.task, request});
      // Seeds and channel data have no file here.
      if (phantom.recording || !phantom.seeds.empty()) return;
      Words words{sample.task};
      for (const NamedData& input : request.inputs)
        words.push_back(as_file(input.image(), commands.scratch(std::to_string(words.size()))));
      commands.time(words);
    });
  }
}

}  // namespace tessera::bench
