#include "app/python/job.hpp"

#include "app/catalogue.hpp"
#include "core/task/command_line.hpp"
#include "cuda/gpu.hpp"
#include "io/jobs/conversions/conversions.hpp"

namespace tessera::python {

NamedData Lent::take(const Item& item) {
  if (const auto& buffer = item.named.image().buffer(); buffer && buffer->borrowed()) buffer->expect_changes();
  if (!home) home = gpu_of(item);
  return item.named;
}

void PendingJob::add_input(const Item& item) {
  if (under.empty()) under = item.source;
  builder.add_input(Source::of(lent.take(item)));
}

Placed::Placed(const Placing& placing, const Lent& lent)
    : options{.device = device_named(placing.device), .threads = placing.threads},
      resources{.gpu = gpu_numbered(placing.gpu.value_or(lent.home.value_or(0)))},
      on_gpu(lent.home.has_value()) {
  // Those who work on the GPU want the results there. Others would fill it with results that they keep.
  if (on_gpu) options.fetch.emplace();
  if (!placing.memory) return;
  resources.host = std::make_shared<HostMemory>();
  resources.host->meter.set_limit(parse_memory_size("memory", *placing.memory));
}

void Placed::prepare(Context& context) const {
  context.resources = resources;
  if (on_gpu) gpu::wait_for_others(resources.gpu);
}

void bind_jobs(nb::module_& module) {
  const auto start = [](PendingJob* job, const std::string& name) {
    new (job) PendingJob{io::JobBuilder(io::command_named(name, catalogue().tasks))};
  };
  using Flag = const std::string&;
  nb::class_<PendingJob>(module, "Job")
      .def("__init__", start)
      .def("has", [](const PendingJob& job, Flag flag) { return job.builder.find(flag) != nullptr; })
      .def("add_input", [](PendingJob& job, const nb::bytes& path) { job.builder.add_input(word_of(path)); })
      .def("add_input", &PendingJob::add_input)
      .def("add", [](PendingJob& job, Flag flag, const nb::bytes& word) { job.builder.add(flag, word_of(word)); })
      .def("add",
           [](PendingJob& job, Flag flag, const Item& item) { job.builder.add(flag, Source::of(job.lent.take(item))); })
      .def("add",
           [](PendingJob& job, Flag flag, const std::vector<double>& numbers) { job.builder.add(flag, numbers); });
  const nb::arg any;
  nb::class_<Placing>(module, "Placing")
      .def(nb::init<std::string, int, std::optional<int>, std::optional<std::string>>(), any, any, nb::arg().none(),
           nb::arg().none());
  std::vector<std::string> names;
  std::vector<std::string> of_recordings;
  for (const OpenOption& option : open_options()) {
    names.push_back(option.name);
    if (option.of_recordings) of_recordings.push_back(option.name);
  }
  module.attr("open_options") = names;
  module.attr("recording_options") = of_recordings;
}

}  // namespace tessera::python
