#include "io/jobs/recipe/run.hpp"

#include <list>
#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/base/version.hpp"
#include "core/cpu/parallel.hpp"
#include "io/jobs/recipe/memory_check.hpp"
#include "io/jobs/results/outcome.hpp"
#include "io/jobs/results/report.hpp"

namespace tessera::io {
namespace {

/// One run of a plan: what its steps have made so far, and the folders that wait for their results.
class RecipeRun {
 public:
  RecipeRun(const RecipePlan& plan, ResultsFolder& folder, RunOptions options, Context& context,
            Runner::Settings settings)
      : plan_(plan),
        options_(std::move(options)),
        context_(context),
        runner_(plan.tasks(), settings),
        read_(plan.files()),
        top_(folder) {
    options_.fetch.emplace();
    // Whether a GPU repays its start is not asked of each step: one device for all lets a recipe repeat exactly.
    options_.gpu_start_ms = 0;
  }

  RecipeOutcome finish() && {
    claim_folders();
    Context checking = context_;
    checking.resources.cache = &runner_.cache();
    check_memory(plan_, options_.device, checking);
    for (const PlannedStep& step : plan_.steps()) {
      if (!step.name.empty()) at(step, [&] { step.is_task() ? run_task_step(step) : run_apply_step(step); });
    }
    context_.report("Writing", 1);
    for (const PlannedStep& step : plan_.steps()) {
      if (step.name.empty()) at(step, [&] { run_convert_step(step); });
    }
    top_.spare(read_);
    for (ResultsFolder* folder : inner_folders()) folder->spare(read_);
    for (const FinishedStep& step : done_.steps) stage_step(step);
    commit();
    return std::move(done_);
  }

 private:
  using Report = nlohmann::ordered_json;

  void at(const PlannedStep& step, const std::function<void()>& work) const {
    about_line(plan_.recipe(), step.line, work);
  }

  /// What does not depend on the inputs is refused before the first step. The results of steps that an earlier recipe
  /// had here, and this one has not, would be taken for its own, so they are to go.
  void claim_folders() {
    top_.transaction().ownership().require_replaceable(report_name);
    for (const PlannedStep& step : plan_.steps()) {
      if (step.name.empty()) reserve_export(step.job.output, top_);
      if (!step.is_saved()) continue;
      reserve_usual_results(*step.job.task, step.job.only,
                            folders_.try_emplace(step.name, top_.path() / step.name).first->second);
    }
    for (const Path& earlier : folders_in_report(top_.path(), "steps")) {
      if (!folders_.contains(earlier.filename())) outdated_.emplace_back(earlier);
    }
  }

  /// Those of the steps, and then the outdated ones.
  std::vector<ResultsFolder*> inner_folders() {
    std::vector<ResultsFolder*> folders;
    for (auto& entry : folders_) folders.push_back(&entry.second);
    for (ResultsFolder& folder : outdated_) folders.push_back(&folder);
    return folders;
  }

  /// The step's job, with what earlier steps have made.
  Job job_of(const PlannedStep& step) const {
    Job job = step.job;
    job.options = options_;
    if (step.job.options.device == DeviceChoice::cpu) job.options.device = DeviceChoice::cpu;
    for (auto& [port, sources] : job.sources) {
      for (Source& source : sources) {
        if (!std::holds_alternative<StepOutput>(source.from)) continue;
        // An optional output may have been planned for, and yet not have come.
        if (!made_.contains(source.name))
          throw Error(text("the earlier step gave no {}; it may need a flag for that", source.name));
        source = {made_.at(source.name).name, made_.at(source.name).from, source.options};
      }
    }
    return job;
  }

  /// Several steps may read one file, and its doubts are told once.
  void warn_of(const std::string& name, const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) {
      const auto repeats = [&](const std::string& earlier) { return earlier.ends_with(": " + warning); };
      if (std::ranges::none_of(done_.warnings, repeats)) done_.warnings.push_back(name + ": " + warning);
    }
  }

  /// Where a step would be streamed to. That of one which is not saved is never committed.
  ResultsFolder& folder_for(const PlannedStep& step) {
    if (step.is_saved()) return folders_.at(step.name);
    return unsaved_.emplace_back(top_.transaction().scratch() / step.name);
  }

  void run_task_step(const PlannedStep& step) {
    const Task& task = *step.job.task;
    ResultsFolder& folder = folder_for(step);
    const FinishedJob finished = runner_.run_for(job_of(step), folder, context_);
    const TaskResult& result = finished.outcome.result;
    const auto offer = [&](const std::string& product, const decltype(Source::from)& from) {
      const Source made{step.name + "." + product, from};
      made_.emplace(made.name, made);
      if (!finished.in_strips || product == task.outputs[0].name) made_.emplace(step.name, made);
    };
    for (const Product& product : result.products) offer(product.name(), product.data);
    for (const auto& [output, file] : finished.streamed) offer(output, folder.transaction().staged(file));
    std::ranges::move(files_read_for(finished), std::back_inserter(read_));
    warn_of(step.name, warnings_of(finished.request));
    for (const std::string& warning : result.warnings) done_.warnings.push_back(step.name + ": " + warning);
    done_.summary += text("{}{}: {}", done_.summary.empty() ? "" : ". ", step.name, result.summary);
    done_.steps.push_back({finished, step.name, step.root});
    // What an earlier step has made lies over that step's image.
    const auto first = std::ranges::find(done_.steps, step.root, &FinishedStep::root);
    if (!std::holds_alternative<Path>(step.job.input().from)) done_.steps.back().scan = first->scan;
  }

  void note_conversion(const std::string& name, const FinishedJob& finished) {
    warn_of(name, warnings_of(finished));
    read_.insert(read_.end(), finished.read.begin(), finished.read.end());
  }

  void run_apply_step(const PlannedStep& step) {
    const FinishedJob carried = runner_.run(job_of(step), context_);
    made_.emplace(step.name, Source{step.name, carried.outcome.result.products.at(0).data});
    note_conversion(step.name, carried);
  }

  void run_convert_step(const PlannedStep& step) {
    const Destination to = reserve_export(step.job.output, top_).sparing(read_);
    note_conversion(step.job.output, runner_.write(job_of(step), to, context_));
  }

  void stage_step(const FinishedStep& step) {
    if (!folders_.contains(step.name)) return;
    ResultsFolder& folder = folders_.at(step.name);
    stage_outcome(step, folder, context_.stop);
    for (const std::string& file : folder.staged()) done_.files.push_back(step.name + "/" + file);
  }

  /// The steps' results side by side, and their times as one run.
  Report report() const {
    Report all{{"task", "recipe"},           {"version", version()},        {"recipe", plan_.recipe().name},
               {"inputs", Report::object()}, {"results", Report::object()}, {"warnings", done_.warnings},
               {"steps", Report::array()}};
    for (const auto& [name, source] : plan_.inputs()) all["inputs"][name] = source.name;
    double total_ms = 0;
    bool on_gpu = false;
    for (const FinishedStep& step : done_.steps) {
      const Report own = Report::parse(report_of(step, {}));
      for (const auto& [key, value] : own["results"].items()) all["results"][step.name + "." + key] = value;
      if (folders_.contains(step.name)) all["steps"].push_back(step.name);
      total_ms += step.outcome.runs[0].timing.total_ms;
      on_gpu = on_gpu || step.outcome.runs[0].device == Device::gpu;
    }
    all["runs"] = {{{"device", on_gpu ? "gpu" : "cpu"}, {"total_ms", total_ms}}};
    all["files"] = top_.staged();
    return all;
  }

  void commit() {
    top_.stage_report(report().dump(-1, ' ', false, Report::error_handler_t::replace));
    std::ranges::copy(top_.staged(), std::back_inserter(done_.files));
    context_.check();
    top_.commit(inner_folders());
    for (ResultsFolder& folder : outdated_) folder.remove_if_empty();
  }

  const RecipePlan& plan_;
  RunOptions options_;
  Context& context_;
  Runner runner_;
  std::map<std::string, Source> made_;  ///< By STEP.OUTPUT, and a main output also by STEP.
  std::vector<Path> read_;
  RecipeOutcome done_;
  ResultsFolder& top_;
  std::map<std::string, ResultsFolder> folders_;  ///< By the names of their steps.
  std::list<ResultsFolder> outdated_, unsaved_;
};

}  // namespace

RecipeOutcome run_recipe(const RecipePlan& plan, ResultsFolder& folder, const RunOptions& options, Context& context,
                         Runner::Settings settings) {
  const HostMemoryScope memory(context.resources.host);
  RecipeOutcome done;
  with_threads(usable_threads(options.threads),
               [&] { done = RecipeRun(plan, folder, options, context, settings).finish(); });
  return done;
}

}  // namespace tessera::io
