#include "io/jobs/runner.hpp"

#include "core/cpu/parallel.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "io/jobs/conversions/conversions.hpp"
#include "io/jobs/load/load.hpp"
#include "io/jobs/results/outcome.hpp"
#include "io/jobs/streaming/large_series.hpp"
#include "io/jobs/streaming/streaming.hpp"
#include "io/jobs/streaming/windowed.hpp"

namespace tessera::io {
namespace {

/// Gives a context a cache for as long as it lives.
class CacheLoan {
 public:
  CacheLoan(Context& context, Cache* cache) : place_(context.resources.cache), outer_(std::exchange(place_, cache)) {}
  ~CacheLoan() { place_ = outer_; }
  CacheLoan(const CacheLoan&) = delete;
  CacheLoan& operator=(const CacheLoan&) = delete;

 private:
  Cache*& place_;
  Cache* outer_;
};

std::map<std::string, OpenOptions> options_by_prefix(const Job& job) {
  std::map<std::string, OpenOptions> all;
  for (const auto& [port, sources] : job.sources) all[flag_prefix(*job.task, port)] = sources.at(0).options;
  return all;
}

Request loaded(const Job& job, const std::optional<LargeScene>& scene, Context& context, const RunHooks& hooks) {
  Request request = with_room(context.resources.cache, [&] { return load_request(job, scene, context); });
  request.purpose.unwanted = unwanted_outputs(job);
  if (hooks.loaded) hooks.loaded(request);
  return request;
}

void warn_of_shear(FinishedJob& finished) {
  const Image& input = finished.request.inputs[0].image();
  const auto sheared = input.metadata().raster ? std::nullopt : shear_warning(input, "labels.nii.gz");
  if (sheared) finished.outcome.result.warnings.push_back(*sheared);
}

}  // namespace

FinishedJob Runner::within(const Job& job, Context& context, const std::function<FinishedJob()>& work) {
  // What the cache spared one device would be taken for its speed.
  const bool compares = job.options.device == DeviceChoice::both || job.options.device == DeviceChoice::threads;
  cache_.sweep();
  const CacheLoan loan(context, compares ? nullptr : &cache_);
  const HostMemoryScope memory(context.resources.host);
  FinishedJob finished;
  with_threads(usable_threads(job.options.threads), [&] { finished = work(); });
  finished.options = options_by_prefix(job);
  finished.only = job.only;
  const Parameter* values = job.task->values_parameter();
  const Source* scan = values && job.find(values->name) ? job.find(values->name) : &job.input();
  if (scan->file()) finished.scan = std::filesystem::absolute(*scan->file()).lexically_normal();
  return finished;
}

FinishedJob Runner::compute(const Job& job, Request request, Context& context, const RunHooks& hooks) const {
  FinishedJob finished{job.task, std::move(request)};
  const auto work = [&] { return run_task(*job.task, finished.request, job.options, context, hooks.first_result); };
  finished.outcome = settings_.names_input ? about_file(job.input().name, work) : work();
  return finished;
}

FinishedJob Runner::run(const Job& job, Context& context, const RunHooks& hooks) {
  return within(job, context, [&] {
    if (job.task->is_conversion()) return carry(job, context);
    const auto scene = job.input().file() ? scene_in_parts(job, context) : std::nullopt;
    return compute(job, loaded(job, scene, context, hooks), context, hooks);
  });
}

FinishedJob Runner::run_or_stream(const Job& job, ResultsFolder& folder, Context& context, const RunHooks& hooks) {
  const Task& task = *job.task;
  const std::optional<LargeScene> scene = scene_in_parts(job, context);
  const bool can_stream = scene && (task.streaming || (task.windowed && scene->outline.frames() == 1));
  const bool in_blocks = scene && task.pixelwise && scene->outline.frames() > 1;
  if (can_stream || in_blocks)
    reserve_results(task, {{{job.input().name, scene->outline}}, named_arguments(job)}, job.only, folder);
  const auto is_too_large = [&] {
    return can_stream && needs_streaming(scene->outline, scene->box.size, available_memory());
  };
  if (is_too_large()) cache_.clear();
  try {
    if (!in_blocks && !is_too_large()) {
      Request request = loaded(job, scene, context, hooks);
      reserve_results(task, request, job.only, folder);
      FinishedJob finished = compute(job, std::move(request), context, hooks);
      warn_of_shear(finished);
      return finished;
    }
  } catch (const Error& error) {
    if (!can_stream || !error.lacks_memory()) throw;
  }
  if (!settings_.may_stream && !in_blocks) throw OutOfMemory("the scene does not fit in memory beside other work");
  cache_.clear();
  if (hooks.loaded) hooks.loaded({});
  // No strip comes twice, so nothing is worth keeping.
  const CacheLoan none(context, nullptr);
  const auto run_part = [this](const Job& part, Context& own) {
    return compute(part, load_request(part, {}, own), own, {});
  };
  if (in_blocks) return stream_pixelwise(job, scene.value(), folder, run_part, context);
  if (task.windowed) return stream_windowed(job, scene.value(), folder, run_part, context);
  const bool by_seasons = task.takes_seasons_of(scene.value().outline);
  return stream(job, by_seasons ? seasons_as_scene(task, *scene, context) : *scene, folder, run_part, context);
}

FinishedJob Runner::run_for(const Job& job, ResultsFolder& folder, Context& context, const RunHooks& hooks) {
  if (job.task->is_conversion()) return write(job, reserve_export(job.output, folder), context);
  return within(job, context, [&] { return run_or_stream(job, folder, context, hooks); });
}

FinishedJob Runner::run_into(const Job& job, ResultsFolder& folder, Context& context, const RunHooks& hooks) {
  Job for_files = job;
  for_files.purpose.final_cut = true;
  return within(job, context, [&] {
    FinishedJob finished = run_for(for_files, folder, context, hooks);
    if (hooks.computed) hooks.computed();
    finished.files = save_outcome(finished, folder, context.stop);
    return finished;
  });
}

FinishedJob Runner::write(const Job& job, const Destination& to, Context& context) {
  return within(job, context, [&] {
    return job.task == &apply_command() ? apply(job, to, context) : convert(job, to, tasks_, context);
  });
}

}  // namespace tessera::io
