#include <cstdlib>
#include <iostream>

#include "app/catalogue.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/job_flags.hpp"
#include "app/cli/models.hpp"
#include "app/cli/pacs.hpp"
#include "app/memory_flags.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/version.hpp"
#include "core/cpu/heap.hpp"
#include "io/jobs/conversions/conversions.hpp"
#include "io/jobs/recipe/recipe.hpp"

namespace tessera::cli {
namespace {

constexpr int failed = 1, wrong_usage = 2, interrupted = 130;

void add_device_flags(CLI::App& command, DeviceFlags& flags) {
  command.add_option("--device", flags.device, "Where to run; auto takes the one that will finish first")
      ->check(CLI::IsMember({"auto", "cpu", "gpu", "both"}).description(""))
      ->type_name("auto|cpu|gpu|both");
  command.add_option("--gpu", flags.gpus, "Which GPU, from 0; a batch keeps a worker on each that is listed")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(0, 1023).description(""))
      ->type_name("N[,M...]");
  command.add_option("--threads", flags.threads, "The most CPU threads to use (default: all)")
      ->check(CLI::Range(1, 4096).description(""))
      ->type_name("N");
  add_memory_flags(command);
}

void add_recipe_flags(CLI::App& command, RecipeCommand& given) {
  std::vector<std::string> names;
  for (const io::Recipe& recipe : io::shipped_recipes()) names.push_back(recipe.name);
  command.add_option("recipe", given.recipe, "A file, or one of " + listed(names))->required()->type_name("");
  command
      .add_option(
          "inputs", given.inputs,
          "NAME=FILE for each of its inputs; NAME-series=UID and the like choose in it; STEP.FLAG=VALUE sets a flag")
      ->type_name("");
  command.add_flag("--samples", given.samples, "Try it on built-in samples, which are written into DIR/samples");
}

int run(int argc, char** argv) {
  Context context = console_context(stop_on_interrupt());
  CLI::App app("Fast image analysis on the GPU or the CPU. For research; not a medical device.", "tessera-cli");
  app.set_version_flag("--version", text("tessera-cli {}", version()));
  app.require_subcommand(0, 1);
  std::string input;
  std::string output;
  OpenOptions opening;
  bool json = false;
  DeviceFlags devices;

  CLI::App& describe = *app.add_subcommand("info", "Describes the images in a file or folder.");
  describe.add_option("input", input, "An image file, a folder or a zip")->required()->type_name("");
  add_opening_flags(describe, opening);
  describe.add_flag("--json", json, "Print JSON");
  describe.callback([&] { info(input, opening, json, context); });

  for (const Task* task : {&io::convert_command(), &io::apply_command()})
    add_job_flags(*app.add_subcommand(task->name, task->help), *task,
                  [&](const Job& job) { run_conversion(job, context); });
  add_pacs(app, context);
  add_models(app, context);

  const auto add_runner = [&](const std::string& name, const std::string& help) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, help);
    command.add_option("-o,--output", output, "The folder for the results")->required()->type_name("DIR");
    add_device_flags(command, devices);
    return command;
  };
  const auto run_job = [&](Job job) { run_task_command(std::move(job), output, devices, context); };
  for (const Task& task : catalogue().tasks) add_job_flags(add_runner(task.name, task.help), task, run_job);

  RecipeCommand recipe;
  CLI::App& chain = add_runner("recipe", "Runs the steps of a recipe, one after another.");
  add_recipe_flags(chain, recipe);
  chain.callback([&] { run_recipe_command(recipe, output, devices, context); });

  std::pair<int, int> shard{1, 1};
  CLI::App& cohort = add_runner("batch", "Runs a case for each row of a table, and carries on where it stopped.");
  cohort.add_option("manifest", input, "A CSV file with columns for the task, its inputs and any of its flags")
      ->required()
      ->type_name("");
  cohort.add_option("--shard", shard, "Run only every Nth case, starting with the Ith")
      ->delimiter('/')
      ->type_name("I/N");
  cohort.callback([&] { batch(input, output, {shard.first, shard.second}, devices, context); });

  add_runner("demo", "Runs every method that needs no network on its built-in sample.").callback([&] {
    demo(output, devices, context);
  });
  app.add_subcommand("doctor", "Shows the version, the GPU, OpenGL and the formats, and what to do about gaps.")
      ->callback(doctor);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    throw UsageError(error.what());
  }
  if (app.get_subcommands().empty()) throw UsageError("a command is needed");
  return 0;
}

int status_of_run(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const Cancelled&) {
    say("tessera-cli: interrupted");
    return interrupted;
  } catch (const UsageError& error) {
    say(text("tessera-cli: {} (see --help)", error.what()));
    return wrong_usage;
  } catch (const std::exception& error) {
    say(text("tessera-cli: {}", user_message(error)));
    return failed;
  }
}

}  // namespace
}  // namespace tessera::cli

int main(int argc, char** argv) {
  tessera::keep_heap_warm();
  const int status = tessera::cli::status_of_run(argc, argv);
  std::cout.flush();
  // Every file is closed by now. Taking CUDA and the file libraries down in order would only cost time.
  std::_Exit(status);
}
