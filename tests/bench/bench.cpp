#include "tests/bench/bench.hpp"

#include <cstring>
#include <iostream>
#include <nlohmann/json.hpp>

#include "app/catalogue.hpp"
#include "core/base/text.hpp"
#include "core/base/version.hpp"
#include "core/cpu/parallel.hpp"
#include "core/cpu/processor.hpp"
#include "cuda/gpu.hpp"
#include "io/raw/raw.hpp"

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

}  // namespace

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

Image Bench::input(const std::string& name) const {
  const auto path = data / (name + ".raw");
  if (!std::filesystem::exists(path)) throw MissingInput(path.string());
  return io::read_raw(path);
}

std::vector<std::pair<Device, int>> Bench::places(bool one_thread) const {
  std::vector<std::pair<Device, int>> all;
  if (device != "cpu" && catalogue().gpu().available) all.emplace_back(Device::gpu, hardware_threads());
  if (device != "gpu") all.emplace_back(Device::cpu, hardware_threads());
  if (device != "gpu" && one_thread && hardware_threads() > 1) all.emplace_back(Device::cpu, 1);
  return all;
}

Row Bench::measure(const std::string& task, const Request& request, Device on, int threads) const {
  const Task& method = task_named(task);
  const Request ready{request.inputs, complete(method.parameters, request.arguments)};
  std::vector<Timing> timings;
  std::string outcome;
  for (int run = 0; run <= repeats; ++run) {
    gpu::forget_images();
    Context context;
    TaskResult result;
    with_threads(threads, [&] { context.measure([&] { result = method.run(ready, on, context); }); });
    if (run > 0) timings.push_back(context.timing);
    outcome = result.summary;
  }
  return {case_,
          size_text(request.inputs[0].image.size()),
          on,
          threads,
          median(timings, &Timing::upload_ms),
          median(timings, &Timing::compute_ms),
          median(timings, &Timing::download_ms),
          median(timings, &Timing::total_ms),
          outcome};
}

void Bench::record(const Row& row) {
  std::cout << text("{:<26} {:<6} compute {:>9.3f}  total {:>9.3f} ms  {}\n", row.name,
                    row.device == Device::gpu ? "GPU" : text("CPU {}", row.threads), row.compute_ms, row.total_ms,
                    row.outcome)
            << std::flush;
  rows_.push_back(row);
}

void Bench::time(const std::string& task, const Request& request, bool one_thread) {
  for (const auto& [on, threads] : places(one_thread)) record(measure(task, request, on, threads));
}

void Bench::time_work(const std::string& what, const std::function<void()>& work) {
  std::vector<Timing> timings;
  for (int run = 0; run <= repeats; ++run) {
    Context context;
    context.measure(work);
    if (run > 0) timings.push_back(context.timing);
  }
  const double time = median(timings, &Timing::total_ms);
  record({case_, {}, Device::cpu, hardware_threads(), 0, time, 0, time, what});
}

std::string Bench::json() const {
  nlohmann::ordered_json all{
      {"version", version()}, {"cpu", processor_name()}, {"gpu", catalogue().gpu().name}, {"repeats", repeats}};
  for (const Row& row : rows_) {
    all["cases"].push_back({{"name", row.name},
                            {"size", row.size},
                            {"device", row.device == Device::gpu ? "gpu" : "cpu"},
                            {"threads", row.threads},
                            {"upload_ms", row.upload_ms},
                            {"compute_ms", row.compute_ms},
                            {"download_ms", row.download_ms},
                            {"total_ms", row.total_ms},
                            {"outcome", row.outcome}});
  }
  return all.dump(2) + "\n";
}

Image mirrored_to(const Image& image, Extent size, Voxel corner, std::optional<Extent> part) {
  Image result(image.type(), size, image.geometry(), image.channels());
  const Extent period = part.value_or(image.size());
  const std::int64_t bytes = std::int64_t{sample_size(image.type())} * image.channels();
  std::byte* to = result.writable_bytes().data();
  const std::byte* from = image.bytes().data();
  parallel_for(size.count(), 1 << 16, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      Voxel at = size.voxel(i);
      for (int axis = 0; axis < 3; ++axis) {
        const int phase = at[axis] % (2 * period[axis]);
        at[axis] = corner[axis] + std::min(phase, 2 * period[axis] - 1 - phase);
      }
      std::memcpy(to + i * bytes, from + image.size().offset(at) * bytes, bytes);
    }
  });
  return result;
}

}  // namespace tessera::bench
