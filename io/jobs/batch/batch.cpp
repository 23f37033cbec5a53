#include "io/jobs/batch/batch.hpp"

#include <deque>
#include <future>
#include <shared_mutex>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "io/formats/format_table.hpp"
#include "io/jobs/batch/checkpoint.hpp"
#include "io/jobs/batch/gpu_pool.hpp"
#include "io/jobs/batch/manifest_case.hpp"
#include "io/jobs/batch/summary.hpp"
#include "io/jobs/recipe/run.hpp"

namespace tessera::io {
namespace {

/// Each case is read, run and written by one of several workers. They take turns on the GPUs, or without one on the
/// processor, so files are read and written while other cases run.
class Batch {
 public:
  Batch(const BatchOrder& order, const Manifest& manifest, const BatchCheckpoint& checkpoint,
        std::span<const Task> tasks, std::stop_token stop)
      : order_(order),
        manifest_(manifest),
        base_(order.manifest.parent_path()),
        checkpoint_(checkpoint),
        tasks_(tasks),
        gpus_(order.gpus),
        stop_(std::move(stop)) {}

  std::atomic<int> failures = 0, done_before = 0;
  /// The causes of failures that could not be put into their cases' records, by case.
  std::map<std::string, std::string> unrecorded;

  void run(const std::vector<const Manifest::Case*>& cases) {
    count_ = cases.size();
    std::deque<std::future<void>> running;
    const auto wait_until_fewer_than = [&](std::size_t count) {
      for (; !running.empty() && running.size() >= count; running.pop_front()) running.front().get();
    };
    const std::int64_t room = available_memory();
    for (std::size_t i = 0; i < cases.size(); ++i) {
      wait_until_fewer_than(reads_results(*cases[i]) ? 1 : workers(room));
      if (stop_.stop_requested()) throw Cancelled();
      running.push_back(std::async(std::launch::async, [this, i, &one = *cases[i]] {
        order_.say(text("[{}/{}] {}: {}", i + 1, count_, one.name, finish(one)));
      }));
    }
    wait_until_fewer_than(1);
  }

 private:
  /// One until a case has shown what memory it takes, and then as many as fit twice over.
  std::size_t workers(std::int64_t room) const {
    const std::int64_t each = first_peak_;
    if (each == 0) return 1;
    // Workers have threads of their own, which a user who limits them does not expect.
    const int for_files = order_.options.threads > 0 ? 0 : std::min(4, hardware_threads() / 2);
    return std::clamp<std::int64_t>(room / (2 * each), 1, std::ssize(order_.gpus) + for_files);
  }

  bool reads_results(const Manifest::Case& one) const {
    std::error_code ignored;
    const Path results = std::filesystem::weakly_canonical(checkpoint_.summary_file(), ignored).parent_path() / "";
    return std::ranges::any_of(files_in_cells(one), [&](const Path& file) {
      const Path place = std::filesystem::weakly_canonical(file, ignored);
      // Cells that name no file seem to lie beside the manifest, which may be in the results folder.
      return place.string().starts_with(results.string()) && place.parent_path() / "" != results;
    });
  }

  /// Returns what became of the case.
  std::string finish(const Manifest::Case& one) try {
    try {
      const std::shared_lock beside_others(turns_);
      return attempt(one, first_peak_ == 0);
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception&) {
      if (first_peak_ == 0) throw;
    }
    // The others may have held the memory that it needs.
    const std::scoped_lock alone(turns_);
    return attempt(one, true);
  } catch (const Cancelled&) {
    throw;
  } catch (const FolderInUse& error) {
    // The record and the results are the other command's.
    ++failures;
    return text("failed: {}", error.what());
  } catch (const std::exception& error) {
    ++failures;
    return "failed: " + recorded_failure(one, user_message(error));
  }

  std::string attempt(const Manifest::Case& one, bool alone) {
    const CaseWork parsed = work_for(one, manifest_, base_, tasks_);
    const std::string stamp = checkpoint_.stamp_of(parsed.files);
    checkpoint_.require_current(one, parsed.files);
    if (checkpoint_.resume(one, stamp)) {
      ++done_before;
      return "done before";
    }
    std::string summary = carry_out(one, parsed, stamp, {.may_stream = alone});
    if (first_peak_ == 0) first_peak_ = 1 + host_memory().read().peak;
    return summary;
  }

  /// Held while a case uses a format that is not reentrant.
  using Reading = std::unique_lock<std::mutex>;

  /// What the checkpoint keeps of a case, and its warnings.
  struct Finished {
    std::string summary;
    std::vector<std::string> files, warnings;
  };

  std::string carry_out(const Manifest::Case& one, const CaseWork& parsed, const std::string& stamp,
                        Runner::Settings settings) {
    Context context;
    context.stop = stop_;
    ResultsFolder folder(checkpoint_.folder_of(one));
    checkpoint_.require_own_record(one);
    folder.spare(parsed.files);
    folder.before_change = [&] { checkpoint_.record_start(one); };
    Reading reading(reading_, std::defer_lock);
    const auto is_harmless = [](const Path& file) { return is_reentrant(file) || has_extension(file, ".recipe"); };
    if (!std::ranges::all_of(parsed.files, is_harmless)) reading.lock();
    const auto run_it = [&](const auto& work) { return run_case(work, folder, settings, reading, context); };
    const Finished finished = std::visit(run_it, parsed.work);
    checkpoint_.record_done(one, stamp, finished.summary, finished.files);
    for (const std::string& warning : finished.warnings) order_.say(text("warning: {}: {}", one.name, warning));
    return finished.summary;
  }

  Finished run_case(Job job, ResultsFolder& folder, Runner::Settings settings, Reading& reading, Context& context) {
    job.options = order_.options;
    job.options.gpu_start_ms /= static_cast<double>(count_);
    const auto take_turn = [&](const Request&) {
      if (reading) reading.unlock();
      if (!context.resources.gpu) context.resources.gpu = gpus_.borrow();
    };
    const RunHooks hooks{.loaded = take_turn, .computed = [&] { context.resources.gpu.reset(); }};
    const FinishedJob finished = Runner(tasks_, settings).run_into(job, folder, context, hooks);
    const std::string summary =
        job.task->is_conversion() ? "Wrote " + job.output.string() : finished.outcome.result.summary;
    return {summary, finished.files, warnings_of(finished)};
  }

  Finished run_case(const RecipePlan& plan, ResultsFolder& folder, Runner::Settings settings, Reading& /*reading*/,
                    Context& context) {
    context.resources.gpu = gpus_.borrow();
    const RecipeOutcome done = run_recipe(plan, folder, order_.options, context, settings);
    return {done.summary, done.files, done.warnings};
  }

  std::vector<Path> files_in_cells(const Manifest::Case& one) const {
    std::vector<Path> files;
    for (const auto& [column, cell] : one.cells) files.push_back(base_ / cell);
    return files;
  }

  std::string recorded_failure(const Manifest::Case& one, const std::string& cause) try {
    return checkpoint_.record_failure(one, cause);
  } catch (const Error& error) {
    const std::string both = cause == error.what() ? cause : text("{}; and {}", cause, error.what());
    const std::scoped_lock lock(noting_);
    unrecorded[one.name] = both;
    return both;
  }

  const BatchOrder& order_;
  const Manifest& manifest_;
  Path base_;
  const BatchCheckpoint& checkpoint_;
  std::span<const Task> tasks_;
  GpuPool gpus_;
  std::stop_token stop_;
  std::size_t count_ = 0;
  std::atomic<std::int64_t> first_peak_ = 0;
  std::shared_mutex turns_;
  std::mutex reading_, noting_;
};

}  // namespace

BatchTally run_batch(const BatchOrder& order, std::span<const Task> tasks, const std::stop_token& stop) {
  const Shard shard = order.shard;
  if (shard.count < 1 || shard.index < 0 || shard.index > shard.count)
    throw UsageError("--shard must be I/N with I from 1 to N");
  Manifest manifest = read_manifest(order.manifest);
  const auto drop_unknown = [&] { return drop_unknown_columns(manifest, order.manifest.parent_path(), tasks); };
  for (const std::string& warning : about_file(order.manifest, drop_unknown)) order.say("warning: " + warning);
  for (const auto& gpu : order.gpus) {
    if (order.options.device == DeviceChoice::gpu && !gpu->status().available)
      throw Error("cannot run on a GPU: " + gpu->status().reason);
  }
  const BatchCheckpoint checkpoint(order.folder, order.manifest);
  require_own_summary(order.folder, order.manifest);

  std::vector<const Manifest::Case*> cases;
  for (std::size_t i = (shard.index + shard.count - 1) % shard.count; i < manifest.cases.size(); i += shard.count)
    cases.push_back(&manifest.cases[i]);
  Batch work(order, manifest, checkpoint, tasks, stop);
  try {
    work.run(cases);
  } catch (const Cancelled&) {
    write_summary(order.folder, manifest, work.unrecorded, tasks);
    throw;
  }
  write_summary(order.folder, manifest, work.unrecorded, tasks);
  return {static_cast<int>(cases.size()) - work.failures - work.done_before, work.done_before, work.failures};
}

}  // namespace tessera::io
