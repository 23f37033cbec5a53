#include "tests/bench/bench.hpp"

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/base/version.hpp"
#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "core/cpu/processor.hpp"
#include "core/task/command_line.hpp"
#include "cuda/gpu.hpp"
#include "io/formats/raw/raw.hpp"

namespace tessera::bench {
namespace {

struct MissingInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class Part>
double median(std::vector<Timing> timings, Part part) {
  const auto middle = timings.begin() + std::ssize(timings) / 2;
  std::ranges::nth_element(timings, middle, {}, part);
  return std::invoke(part, *middle);
}

/// Stops early after two seconds. A first run that takes over five is not repeated, since warming up is then nothing.
std::vector<Timing> repeated(int repeats, const std::function<Timing()>& run) {
  const Timing first = run();
  if (first.total_ms > 5000) return {first};
  std::vector<Timing> timings;
  for (const Stopwatch watch; std::ssize(timings) < repeats && watch.milliseconds() < 2000;) timings.push_back(run());
  return timings;
}

RunOptions options_at(Place place) {
  return {place.device == Device::gpu ? DeviceChoice::gpu : DeviceChoice::cpu, place.threads};
}

std::string place_text(Place place) { return place.device == Device::gpu ? "GPU" : text("CPU {}", place.threads); }
const char* device_name(Place place) { return place.device == Device::gpu ? "gpu" : "cpu"; }

}  // namespace

void Bench::start() {
  const auto wanted = [&](const char* device) { return std::ranges::count(devices, device) > 0; };
  const int threads = hardware_threads();
  if (wanted("gpu") && catalogue().gpu()->status().available)
    places_.emplace_back(Place{Device::gpu, threads}, gpu::measure_ceilings());
  if (wanted("cpu")) places_.emplace_back(Place{Device::cpu, threads}, cpu_ceilings(threads));
  if (wanted("one") && !(wanted("cpu") && threads == 1)) places_.emplace_back(Place{Device::cpu, 1}, cpu_ceilings(1));
  if (places_.empty()) throw Error("there is no GPU: " + catalogue().gpu()->status().reason);
  for (const auto& [place, most] : places_) {
    std::cout << text("{:<6} copies {:.0f} GB/s and does {:.0f} billion operations a second\n", place_text(place),
                      most.bytes_per_second / 1e9, most.operations_per_second / 1e9);
  }
  std::cout << text("\n{:<26} {:<6} {:>10} {:>10} {:>8} {:>7} {:>7}\n", "case", "on", "compute ms", "total ms",
                    "floor ms", "host MB", "card MB");
}

void Bench::add(const std::string& name, const std::function<void()>& body) {
  const auto asks = [&](const std::string& start) { return (name + "$").starts_with(start); };
  if (only.empty() ? name.starts_with("large/") : std::ranges::none_of(only, asks)) return;
  case_ = name;
  try {
    body();
  } catch (const MissingInput& missing) {
    std::cout << text("{:<26} skipped: there is no {}\n", name, missing.what());
  }
}

std::filesystem::path Bench::file(const std::string& name) const {
  if (!std::filesystem::exists(data / name)) throw MissingInput((data / name).string());
  return data / name;
}

Image Bench::input(const std::string& name) const { return io::read_raw(file(name + ".raw")); }

Row Bench::measure(const Case& one, Place place) const {
  const Task& task = task_named(one.task);
  const Request ready{one.request.inputs, complete(task.parameters, one.request.arguments)};
  gpu::usual()->forget_images();
  host_memory().restart();
  gpu::usual()->memory().restart();
  const std::int64_t held = host_memory().read().in_use;
  TaskResult result;
  const std::vector<Timing> timings = repeated(repeats, [&] {
    gpu::usual()->forget_images();
    Context context;
    context.resources.gpu = gpu::usual();
    result = {};
    Outcome outcome = run_task(task, ready, options_at(place), context);
    if (outcome.runs[0].device != place.device) throw Error(outcome.result.warnings.at(0));
    result = std::move(outcome.result);
    return outcome.runs[0].timing;
  });
  Row row{case_,
          size_text(ready.inputs[0].image().size()),
          place,
          median(timings, &Timing::upload_ms),
          median(timings, &Timing::compute_ms),
          median(timings, &Timing::download_ms),
          median(timings, &Timing::total_ms)};
  row.host_bytes = host_memory().read().peak - held;
  row.device_bytes = place.device == Device::gpu ? gpu::usual()->memory().read().peak : 0;
  row.outcome = result.summary + (one.quality ? "; " + one.quality(result) : "");
  row.flags = flags_text(ready.arguments);

  Work work = one.work ? one.work(result) : Work();
  for (const NamedData& input : ready.inputs) {
    row.host_bytes += stored_bytes(input.image());
    work.bytes += stored_bytes(input.image());
    // Peers have nothing to match the larger cases and the sweeps.
    if (!keep_inputs || std::ranges::any_of(std::array{"tenfold/", "sweep/", "large/"},
                                            [&](auto kind) { return case_.starts_with(kind); }))
      continue;
    const auto path = std::filesystem::absolute(data) / "timed" / text("{}-{}.raw", case_, row.inputs.size());
    std::filesystem::create_directories(path.parent_path());
    if (place.device == places_[0].first.device) io::write_raw(input.image(), path);
    row.inputs.push_back(path.string());
  }
  for (const Product& product : result.products) work.bytes += stored_bytes(grid_of(product.data));
  for (const auto& [at, most] : places_) {
    if (at.device != place.device || at.threads != place.threads) continue;
    row.floor_ms = 1000 * std::max(work.bytes / most.bytes_per_second, work.operations / most.operations_per_second);
  }
  return row;
}

void Bench::record(const Row& row) {
  std::cout << text("{:<26} {:<6} {:>10.3f} {:>10.3f} {:>8.3f} {:>7} {:>7}  {}\n", row.name, place_text(row.place),
                    row.compute_ms, row.total_ms, row.floor_ms, row.host_bytes / 1'000'000,
                    row.device_bytes / 1'000'000, row.outcome)
            << std::flush;
  rows_.push_back(row);
}

void Bench::time(const Case& one) {
  for (const auto& place : places_) record(measure(one, place.first));
}

void Bench::time_once(const Case& one, const std::string& remark) {
  Row row = measure(one, places_[0].first);
  row.outcome = remark + ": " + row.outcome;
  record(row);
}

void Bench::time_work(const std::string& what, Place place, const std::function<void()>& work) {
  const auto run = [&] {
    Context context;
    context.measure(work);
    return context.timing;
  };
  const double time = median(repeated(repeats, run), &Timing::total_ms);
  record({.name = case_, .size = {}, .place = place, .compute_ms = time, .total_ms = time, .outcome = what});
}

std::string Bench::json() const {
  nlohmann::ordered_json all{{"version", version()},
                             {"cpu", processor_name()},
                             {"gpu", catalogue().gpu()->status().name},
                             {"repeats", repeats}};
  for (const auto& [place, most] : places_) {
    all["ceilings"].push_back({{"device", device_name(place)},
                               {"threads", place.threads},
                               {"bytes_per_second", most.bytes_per_second},
                               {"operations_per_second", most.operations_per_second}});
  }
  for (const Row& row : rows_) {
    all["cases"].push_back({{"name", row.name},
                            {"size", row.size},
                            {"device", device_name(row.place)},
                            {"threads", row.place.threads},
                            {"upload_ms", row.upload_ms},
                            {"compute_ms", row.compute_ms},
                            {"download_ms", row.download_ms},
                            {"total_ms", row.total_ms},
                            {"floor_ms", row.floor_ms},
                            {"host_bytes", row.host_bytes},
                            {"device_bytes", row.device_bytes},
                            {"outcome", row.outcome},
                            {"flags", row.flags},
                            {"inputs", row.inputs}});
  }
  return all.dump(2) + "\n";
}

TaskResult run_at(Place place, const std::string& task, const Request& request, Cache* cache) {
  Context context;
  context.resources.cache = cache;
  context.resources.gpu = catalogue().gpu();
  return run_task(task_named(task), request, options_at(place), context).result;
}

}  // namespace tessera::bench
