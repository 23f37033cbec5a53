#include "app/cli/commands.hpp"

#include "app/catalogue.hpp"
#include "app/cli/console.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "io/formats/info.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "io/formats/open.hpp"
#include "io/jobs/batch/cohort.hpp"
#include "io/jobs/recipe/plan.hpp"
#include "io/jobs/recipe/run.hpp"
#include "io/jobs/recipe/samples.hpp"
#include "io/jobs/results/outcome.hpp"
#include "io/jobs/results/report.hpp"

namespace tessera::cli {

void run_task_command(Job job, const io::Path& folder, const DeviceFlags& devices, Context& context) {
  io::ResultsFolder results(folder);
  context.resources.gpu = devices.open_gpus()[0];
  job.options = devices.options();
  start_gpu_early(job, *context.resources.gpu);
  const io::RunHooks hooks{.loaded = [](const Request& request) { warn(io::warnings_of(request)); }};
  const Outcome outcome = io::Runner(catalogue().tasks).run_into(job, results, context, hooks).outcome;
  warn(outcome.result.warnings);
  print(outcome.result.summary + "\n" + timing_text(outcome));
}

void run_conversion(const Job& job, Context& context) {
  const TaskResult result = io::Runner(catalogue().tasks).write(job, job.output, context).outcome.result;
  warn(result.warnings);
  if (!result.summary.empty()) print(result.summary + "\n");
}

void run_recipe_command(const RecipeCommand& command, const io::Path& folder, const DeviceFlags& devices,
                        Context& context) {
  const io::Recipe recipe = io::read_recipe(command.recipe);
  const auto names_input = [](const std::string& word) { return word.find('.') >= word.find('='); };
  if (command.samples && std::ranges::any_of(command.inputs, names_input))
    throw UsageError("give either --samples or inputs, not both");
  io::RecipeInputs given = command.samples ? io::write_samples(recipe, folder, context) : io::RecipeInputs();
  for (const std::string& input : command.inputs) {
    const std::size_t sign = input.find('=');
    if (sign == std::string::npos) throw UsageError(text("give each input as NAME=FILE, not as '{}'", input));
    if (!given.emplace(input.substr(0, sign), input.substr(sign + 1)).second)
      throw UsageError(text("{} is given twice", input.substr(0, sign)));
  }
  const io::RecipePlan plan(recipe, catalogue().tasks, given);
  context.resources.gpu = devices.open_gpus()[0];
  io::ResultsFolder results(folder);
  const io::RecipeOutcome done = io::run_recipe(plan, results, devices.options(), context);
  warn(done.warnings);
  for (const io::FinishedStep& step : done.steps)
    print(text("{}: {}\n{}", step.name, step.outcome.result.summary, timing_text(step.outcome)));
}

void batch(const io::Path& manifest, const io::Path& folder, io::Shard shard, const DeviceFlags& devices,
           Context& context) {
  const io::BatchOrder order{manifest, folder, shard, devices.options(), devices.open_gpus(), say};
  const auto [done, done_before, failed] = io::run_batch(order, catalogue().tasks, context.stop);
  print(text("{} done, {} done before, {} failed: {}\n", done, done_before, failed,
             (folder / io::summary_name).string()));
  say("to check the cases, open " + (folder / io::cohort_page_name).string());
  if (failed > 0) throw io::FileError(manifest, text("{} of {} cases failed", failed, done + done_before + failed));
}

void info(const std::string& input, const OpenOptions& opening, bool json, Context& context) {
  const io::Description description = io::describe_file(input, opening, context);
  warn(description.failures);
  print(json ? description.json : description.plain);
}

}  // namespace tessera::cli
