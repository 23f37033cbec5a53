#include "io/jobs/recipe/memory_check.hpp"

#include "io/jobs/load/load.hpp"
#include "io/jobs/streaming/streaming.hpp"

namespace tessera::io {
namespace {

/// A step's first input, as far as it is known before anything runs.
struct Foreseen {
  Image like{};             ///< For its bands. Empty if nothing is known.
  Extent size{};            ///< Of the part that is read.
  bool is_scene = false;    ///< It could be streamed.
  std::int64_t unread = 0;  ///< The bytes that it will take, and does not yet.
};

class MemoryCheck {
 public:
  MemoryCheck(const RecipePlan& plan, DeviceChoice device, Context& context)
      : plan_(plan), device_(device), context_(context) {}

  void add(const PlannedStep& step) {
    const Job& job = step.job;
    const Foreseen input = first_input_of(step);
    Foreseen& made = grids_[step.name] = {Image::deferred(SampleType::uint8, {1, 1, 1}), input.size, input.is_scene};
    const std::int64_t room = available_memory() - held_;
    if (job.task->streaming && input.is_scene && needs_streaming(input.like, input.size, room)) {
      require_streamable(job, input.like, input.size, room);
      made.unread = input.size.count();
      return;
    }
    const auto bytes = [&](double each) {
      return static_cast<std::int64_t>(each * static_cast<double>(input.size.count()));
    };
    const Footprint footprint = job.task->footprint;
    const bool on_cpu = runs_on_cpu(job);
    // The results of a GPU come to the host only to be written.
    const std::int64_t results = on_cpu || step.is_saved() ? bytes(footprint.results) : 0;
    const bool works_on_all = !job.arguments.has("roi") && !job.find("mask") && !job.find(footprint.spared_by);
    const std::int64_t peak = on_cpu && works_on_all ? bytes(footprint.on_cpu) : results;
    require_memory(held_ + input.unread + peak, "work on a part of the image with --roi");
    if (step.is_task()) held_ += input.unread + results;
    if (step.is_task() && job.input().file()) read_.insert(job.input().name);
  }

 private:
  bool runs_on_cpu(const Job& job) const {
    return job.task->is_conversion() || device_ == DeviceChoice::cpu || job.options.device == DeviceChoice::cpu ||
           !context_.resources.gpu_status().available;
  }

  Foreseen first_input_of(const PlannedStep& step) {
    const Source& source = step.job.input();
    // What `apply` gives has the size of another image.
    if (!step.is_task() && !step.name.empty()) return {};
    if (std::holds_alternative<StepOutput>(source.from)) return grids_.at(plan_.maker_of(source.name)->name);
    if (const auto scene = find_large_scene(step.job, context_)) {
      const Image& outline = scene->outline;
      const bool is_held = !source.file() || read_.contains(source.name);
      const std::int64_t bytes = scene->box.size.count() * outline.channels() * sample_size(outline.type());
      return {outline, scene->box.size, true, is_held ? 0 : bytes};
    }
    if (!step.is_task()) return {};
    const Image image = load_first_input(step.job, {}, context_).image();
    return {image, image.size()};
  }

  const RecipePlan& plan_;
  DeviceChoice device_;
  Context& context_;
  std::map<std::string, Foreseen> grids_;  ///< What each step gives, by its name.
  std::set<std::string> read_;
  std::int64_t held_ = 0;  ///< By the steps so far, until all is written.
};

}  // namespace

void check_memory(const RecipePlan& plan, DeviceChoice device, Context& context) {
  MemoryCheck check(plan, device, context);
  // Conversions run after all other steps.
  for (const bool conversions : {false, true}) {
    for (const PlannedStep& step : plan.steps()) {
      if (step.name.empty() == conversions) about_line(plan.recipe(), step.line, [&] { check.add(step); });
    }
  }
}

}  // namespace tessera::io
