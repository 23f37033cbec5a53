#include <future>

#include "app/catalogue.hpp"
#include "core/base/error.hpp"
#include "core/task/worker.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

/// Labels each voxel 1, except that the GPU calls the first 2.
Task marking_task(bool gpu_is_full) {
  return {.name = "mark",
          .title = {},
          .help = {},
          .inputs = {"input"},
          .parameters = {},
          .run = [=](const Request& request, Device device, Context&) {
            if (gpu_is_full && device == Device::gpu) throw GpuOutOfMemory("the GPU is full");
            const auto label = [&](Voxel at) { return at == Voxel() && device == Device::gpu ? 2 : 1; };
            TaskResult result;
            result.layers = {{.name = "marks",
                              .kind = LayerKind::labels,
                              .image = image_of(SampleType::uint8, request.inputs[0].image.size(), label)}};
            return result;
          }};
}

Outcome mark(DeviceChoice device, bool has_gpu, bool gpu_is_full = false) {
  Context context;
  const Request request{{{"image", Image::zeros(SampleType::uint8, {10, 10, 1})}}, {}};
  return run_task(marking_task(gpu_is_full), request, {device, 0, {has_gpu, "Card", "it is unplugged"}}, context);
}

}  // namespace

TEST_CASE("with a GPU, auto takes it and both compares it with the CPU") {
  CHECK(mark(DeviceChoice::automatic, true).runs.at(0).device == Device::gpu);
  const Outcome both = mark(DeviceChoice::both, true);
  CHECK(both.runs.at(1).device == Device::cpu);
  CHECK(both.agreement->share == 0.99);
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
