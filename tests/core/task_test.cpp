#include <future>

#include "app/catalogue.hpp"
#include "core/base/error.hpp"
#include "core/task/worker.hpp"
#include "tests/support/images.hpp"
#include "tests/support/pretend_gpu.hpp"

namespace tessera::test {
namespace {

/// Labels each voxel 1, except that the GPU calls the first 2.
Task marking_task(bool gpu_is_full = false) {
  return {.name = "mark",
          .title = {},
          .help = {},
          .inputs = {{"input"}},
          .parameters = {},
          .outputs = {{.name = "marks", .title = {}, .kind = Kind::labels}},
          .run = [=](const Request& request, Device device, Context&) {
            if (gpu_is_full && device == Device::gpu) throw GpuOutOfMemory("the GPU is full");
            const auto label = [&](Voxel at) { return at == Voxel() && device == Device::gpu ? 2 : 1; };
            TaskResult result;
            result.products = {{"marks", Labels{image_of(SampleType::uint8, request.inputs[0].image().size(), label)}}};
            return result;
          }};
}

const Request blank_request{{{"image", Image::zeros(SampleType::uint8, {10, 10, 1})}}, {}};

Outcome mark(DeviceChoice device, bool has_gpu, bool gpu_is_full = false) {
  Context context;
  context.resources.gpu = std::make_shared<PretendGpu>(GpuStatus{has_gpu, "Card", "it is unplugged"});
  return run_task(marking_task(gpu_is_full), blank_request, {device}, context);
}

}  // namespace

TEST_CASE("with a GPU, auto takes it and both compares it with the CPU") {
  CHECK(mark(DeviceChoice::automatic, true).runs.at(0).device == Device::gpu);
  const Outcome both = mark(DeviceChoice::both, true);
  CHECK(both.runs.at(1).device == Device::cpu);
  CHECK(both.agreement->share == 0.99);
}

TEST_CASE("auto takes the CPU for a job that ends before a card has started") {
  Task task = marking_task();
  task.one_thread_ms = for_each_voxel_ns(1e6);
  Context context;
  context.resources.gpu = std::make_shared<PretendGpu>(GpuStatus{true, "Card", {}});
  const auto with_start = [&](double milliseconds) {
    return run_task(task, blank_request, {.threads = 1, .gpu_start_ms = milliseconds}, context);
  };
  CHECK(with_start(101).runs.at(0).device == Device::cpu);
  CHECK(with_start(99).runs.at(0).device == Device::gpu);
  CHECK_THAT(with_start(101).choice, ContainsSubstring("the CPU"));
}

TEST_CASE("with no GPU, auto and both take the CPU and gpu is an error") {
  CHECK(mark(DeviceChoice::automatic, false).runs.at(0).device == Device::cpu);
  CHECK_THAT(mark(DeviceChoice::both, false).result.warnings.at(0), ContainsSubstring("unplugged"));
  CHECK_THROWS_WITH(mark(DeviceChoice::gpu, false), ContainsSubstring("unplugged"));
}

TEST_CASE("a full GPU hands over to the CPU") {
  const Outcome outcome = mark(DeviceChoice::both, true, true);
  REQUIRE(outcome.runs.size() == 1);
  CHECK(outcome.runs[0].device == Device::cpu);
  CHECK_THAT(outcome.result.warnings.at(0), ContainsSubstring("the GPU is full"));
}

TEST_CASE("what goes in and comes out is held to the ports") {
  Context context;
  Task task = marking_task();
  CHECK_THROWS_WITH(run_task(task, {{{"costs.csv", Table()}}, {}}, {}, context),
                    "costs.csv cannot be the input: it is a table, not an image");
  CHECK_THROWS_WITH(run_task(task, blank_request, {.fetch = {{"mask"}}}, context), "mark has no output called mask");
  task.outputs.push_back({.name = "extra", .title = {}});
  CHECK_THROWS_WITH(run_task(task, blank_request, {}, context), "mark did not give its extra once");
  task.outputs[0].kind = Kind::table;
  CHECK_THROWS_WITH(run_task(task, blank_request, {}, context), "mark gave labels as its marks");
}

TEST_CASE("one task's regions are another's mask") {
  const Image image = tissue_blocks({20, 16, 8}, 1);
  const Data regions =
      run("watershed", image, {{"regions", 4}, {"roi", Rectangle{{0, 10}, {0, 16}}}}).result.at("labels");
  const Image classes = output(run("bcfcm", image, {{"mask", NamedData("regions", regions)}}));
  CHECK(classes.value({9, 8, 4}) > 0);
  CHECK(classes.value({10, 8, 4}) == 0);
}

TEST_CASE("arguments are checked against their declaration") {
  const auto& parameters = task_named("bcfcm").parameters;
  CHECK(complete(parameters, {}).get<int>("classes") == 3);
  CHECK_THROWS_WITH(complete(parameters, {{"classes", 17}}), "classes must be 2 to 16, not 17");
  CHECK_THROWS_AS(complete(parameters, {{"fuzziness", std::nan("")}}), UsageError);
  CHECK_THROWS_AS(complete(parameters, {{"field", "wavy"}}), UsageError);
  CHECK_THROWS_AS(complete(parameters, {{"colour", 1}}), UsageError);
  CHECK_THROWS_AS(parse_value(parameters[0], "2.5"), UsageError);
}

TEST_CASE("every parameter has help, and a default that its own limits allow") {
  for (const Task& task : catalogue().tasks) {
    for (const Parameter& parameter : task.parameters) {
      CAPTURE(task.name, parameter.name);
      CHECK(parameter.help.ends_with('.'));
      CHECK_NOTHROW(complete(task.parameters, {{parameter.name, parameter.default_value}}));
    }
  }
}

TEST_CASE("closing a worker stops its job") {
  std::promise<void> started;
  bool stopped = false;
  {
    Worker worker;
    worker.submit([&](const std::stop_token& stop) {
      started.set_value();
      while (!stop.stop_requested()) std::this_thread::yield();
      stopped = true;
    });
    started.get_future().wait();
  }
  CHECK(stopped);
}

}  // namespace tessera::test
