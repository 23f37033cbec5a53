// The one place where a job is run. Every front builds a Job and hands it over.
#pragma once

#include <span>

#include "core/task/cache.hpp"
#include "io/jobs/results/finished_job.hpp"
#include "io/jobs/results/results_folder.hpp"

namespace tessera::io {

/// These are called on the job's thread.
struct RunHooks {
  /// Before the method starts. A run that is streamed has read nothing by then, and passes an empty request; that may
  /// follow an attempt to run it whole.
  std::function<void(const Request&)> loaded{};
  /// As soon as there is a result to show, before a second device is timed.
  std::function<void(const Outcome&)> first_result{};
  /// When the method has ended, and `run_into` is about to write.
  std::function<void()> computed{};
};

/// Loads a job's data, reprojects it, runs the task on the chosen devices, streams what does not fit, and writes. It
/// keeps a cache from one job to the next. Any number of threads may use it, each with a context of its own, which
/// brings the GPU and the host memory.
class Runner {
 public:
  struct Settings {
    /// Whether a scene is streamed depends on the memory that is free. Where other jobs share that, a job that does not
    /// fit should fail instead, and be run again alone.
    bool may_stream = true;
    bool names_input = true;  ///< A failure of the method starts with the name of the first input.
  };

  /// The tasks must outlive it.
  explicit Runner(std::span<const Task> tasks) : Runner(tasks, Settings()) {}
  Runner(std::span<const Task> tasks, Settings settings) : tasks_(tasks), settings_(settings) {}

  /// Runs a task or `apply`, and leaves the results in memory.
  FinishedJob run(const Job& job, Context& context, const RunHooks& hooks = {});

  /// Runs any job for a folder of results, after checking that its files can go there. Only what is streamed or
  /// converted is staged by then; `save_outcome` or `stage_outcome` does the rest.
  FinishedJob run_for(const Job& job, ResultsFolder& folder, Context& context, const RunHooks& hooks = {});

  /// The same with all written and committed.
  FinishedJob run_into(const Job& job, ResultsFolder& folder, Context& context, const RunHooks& hooks = {});

  /// Runs a conversion into its file.
  FinishedJob write(const Job& job, const Destination& to, Context& context);

  Cache& cache() { return cache_; }

 private:
  /// Runs `work` with the job's threads, the context's memory, and the cache.
  FinishedJob within(const Job& job, Context& context, const std::function<FinishedJob()>& work);
  FinishedJob compute(const Job& job, Request request, Context& context, const RunHooks& hooks) const;
  FinishedJob run_or_stream(const Job& job, ResultsFolder& folder, Context& context, const RunHooks& hooks);

  std::span<const Task> tasks_;
  Settings settings_;
  Cache cache_;
};

}  // namespace tessera::io
