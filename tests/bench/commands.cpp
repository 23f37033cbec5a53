// Whole commands, as their users wait for them: a new process, with its files.
#include <fstream>
#include <nlohmann/json.hpp>
#include "core/base/text.hpp"
#include "io/file/destination.hpp"
#include "io/file/temporary.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/inputs.hpp"
#include "tests/bench/process.hpp"

namespace tessera::bench {

namespace {

namespace fs = std::filesystem;

class Commands {
 public:
  explicit Commands(Bench& bench) : bench_(bench) {}

  fs::path scratch(const std::string& name) const {
    fs::create_directories(folder_.path());
    return folder_.path() / name;
  }

  /// At every place, and with `auto` if there is a choice.
  void time(const Words& words) {
    for (const auto& [place, ceilings] : bench_.places()) {
      const bool gpu = place.device == Device::gpu;
      Words flags{"--device", gpu ? "gpu" : "cpu"};
      if (place.threads == 1) flags.insert(flags.end(), {"--threads", "1"});
      time(words, flags, place);
      if (gpu) time(words, {"--device", "auto"}, place);
    }
  }

  /// What one more case adds to a batch, from the difference of a long one and a short one.
  void time_batch(const std::string& header, const std::string& row) {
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

 private:
  double run(Words words) const {
    fs::remove_all(scratch("out"));
    words.insert(words.begin(), beside_this_program("tessera-cli"));
    words.insert(words.end(), {"-o", scratch("out")});
    return execute(words);
  }

  /// The best of three, with the method's own time from the report as compute.
  void time(Words words, const Words& flags, Place place) {
    words.insert(words.end(), flags.begin(), flags.end());
    Row row{.name = bench_.name(), .size = {}, .place = place, .total_ms = INFINITY};
    for (int i = 0; i < 3; ++i) {
      const double whole = run(words);
      if (whole > row.total_ms) continue;
      const auto method = nlohmann::json::parse(std::ifstream(scratch("out") / "report.json"))["runs"][0];
      row.total_ms = whole;
      row.compute_ms = method["total_ms"];
      row.place.device = method["device"] == "gpu" ? Device::gpu : Device::cpu;
    }
    row.outcome = text("{} {}: {:.2f} times the method", flags[0], flags[1], row.total_ms / row.compute_ms);
    bench_.record(row);
  }

  Bench& bench_;
  io::Temporary folder_{fs::temp_directory_path()};
};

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
