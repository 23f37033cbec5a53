#include <future>

#include "app/catalogue.hpp"
#include "core/samples/series.hpp"
#include "cuda/gpu.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

Context context_of_its_own(DeviceChoice device) {
  Context context;
  context.resources.host = std::make_shared<HostMemory>();
  if (device == DeviceChoice::gpu) context.resources.gpu = gpu::open();
  return context;
}

TaskResult run_in(Context& context, const std::string& task, const Data& input, const RunOptions& options = {}) {
  return run_task(task_named(task), {{{"input", input}}, {}}, options, context).result;
}

}  // namespace

TEMPLATE_TEST_CASE("a task on borrowed memory sees its owner's changes, and makes none", "", OnCpu, OnGpu) {
  const Image first = tissue_blocks({40, 30, 12}, 1);
  const Image second = tissue_blocks({40, 30, 12}, 2);
  std::vector<std::byte> owners(first.bytes().begin(), first.bytes().end());
  const Image borrowed =
      Image::over(std::make_shared<Buffer>(owners, nullptr), first.type(), first.size(), first.geometry());
  const auto basins = [device = TestType::device()](const Image& image) {
    return values_of(output(run("watershed", image, {}, device)));
  };
  CHECK((basins(borrowed) == basins(first)));
  std::ranges::copy(second.bytes(), owners.begin());
  CHECK((basins(borrowed) == basins(second)));
  CHECK((basins(first) != basins(second)));

  Image edited = borrowed;
  edited.writable<float>()[0] = -1;
  CHECK(std::ranges::equal(owners, second.bytes()));
  CHECK_THROWS_WITH(Image::over(borrowed.buffer(), SampleType::uint8, first.size()), ContainsSubstring("was given"));
}

TEMPLATE_TEST_CASE("two contexts work at the same time, each within its own limits", "", OnCpu, OnGpu) {
  const Image image = tissue_blocks({64, 48, 40}, 1);
  const Image expected = output(run("watershed", image));
  std::array contexts{context_of_its_own(TestType::device()), context_of_its_own(TestType::device())};
  // Each waits in the middle of its run for the other to get there too.
  std::array<std::promise<void>, 2> arrived;
  const auto flood = [&](int own, std::future<void> other) {
    contexts[own].on_progress = [&](const Progress& progress) {
      if (progress.stage != "Draining") return;
      arrived[own].set_value();
      if (other.wait_for(std::chrono::minutes(1)) == std::future_status::timeout)
        throw std::runtime_error("they took turns");
    };
    Image labels = run_in(contexts[own], "watershed", image, {TestType::device()}).voxels("labels");
    contexts[own].on_progress = {};
    return labels;
  };
  auto second = std::async(std::launch::async, flood, 1, arrived[0].get_future());
  CHECK(largest_difference(flood(0, arrived[1].get_future()), expected) == 0);
  CHECK(largest_difference(second.get(), expected) == 0);

  contexts[0].resources.host->meter.set_limit(1000);
  CHECK_THROWS_WITH(run_in(contexts[0], "watershed", image), ContainsSubstring("limit"));
  CHECK_NOTHROW(run_in(contexts[1], "watershed", image));
  CHECK(contexts[1].resources.host->meter.read().peak >= 4 * image.size().count());
}

TEST_CASE("a chain of two tasks uploads once and downloads only what is asked for", "[gpu]") {
  require_gpu();
  const Image brain = brain_phantom(3).image;
  Context context = context_of_its_own(DeviceChoice::gpu);
  const TaskResult tissue = run_in(context, "bcfcm", brain, {.fetch = std::vector<std::string>()});
  CHECK(context.resources.host->meter.read().peak == 0);
  const TaskResult flooded = run_in(context, "watershed", tissue.at("corrected"));
  const auto& regions = flooded.get<Regions>("labels");
  CHECK(context.resources.gpu->traffic().uploaded == stored_bytes(brain));
  CHECK(context.resources.gpu->traffic().downloaded ==
        stored_bytes(regions.basins) + regions.hierarchy->merges.size() * std::int64_t{sizeof(Merge)});

  // What stayed on the GPU is still there to be had.
  CHECK(largest_difference(flooded.voxels("labels"), output(run("watershed", tissue.voxels("corrected")))) == 0);
}

TEST_CASE("a series is uploaded once, and stays on the card from frame to frame and from task to task", "[gpu]") {
  require_gpu();
  const Image series = moving_head(4, 4).series;
  Context context = context_of_its_own(DeviceChoice::gpu);
  const RunOptions stay{.fetch = std::vector<std::string>()};
  const TaskResult aligned = run_in(context, "motion", series, stay);
  const Request blur{{{"input", aligned.at("corrected")}}, {{"gaussian", 4.0}}};
  const TaskResult blurred = run_task(task_named("filter"), blur, stay, context).result;
  CHECK(context.resources.gpu->traffic().uploaded == stored_bytes(series));
  CHECK(context.resources.gpu->traffic().downloaded == 0);

  // This task reads its input on the host too. Each frame is then found in the card's copy of the whole.
  const TaskResult tissue = run_in(context, "bcfcm", aligned.at("corrected"), stay);
  CHECK(context.resources.gpu->traffic().uploaded == stored_bytes(series));
  Context fresh = context_of_its_own(DeviceChoice::gpu);
  const TaskResult alone = run_in(fresh, "bcfcm", aligned.voxels("corrected").frame(3));
  CHECK(largest_difference(tissue.voxels("labels").frame(3), alone.voxels("labels")) == 0);
  CHECK(blurred.voxels("result").frames() == 4);
}

TEST_CASE("memory borrowed on the card is read where it lies", "[gpu]") {
  require_gpu();
  Context context = context_of_its_own(DeviceChoice::gpu);
  const Image owner =
      run_in(context, "bcfcm", brain_phantom(4).image, {.fetch = std::vector<std::string>()}).voxels("corrected");
  const auto on_gpu = owner.buffer()->on_gpu();
  const Image borrowed = Image::over(gpu::borrow(context.resources.gpu, on_gpu->address(), owner.byte_count(), on_gpu),
                                     owner.type(), owner.size(), owner.geometry());
  const std::int64_t uploaded = context.resources.gpu->traffic().uploaded;
  const Image labels = run_in(context, "watershed", borrowed).voxels("labels");
  CHECK(context.resources.gpu->traffic().uploaded == uploaded);
  CHECK_FALSE(borrowed.buffer()->on_host());
  CHECK(largest_difference(labels, output(run("watershed", borrowed))) == 0);
}

}  // namespace tessera::test
