
#include <map>
#include <memory>

#include "app/catalogue.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "app/cli/flags.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/version.hpp"

namespace tessera::cli {
namespace {

constexpr int failed = 1, wrong_usage = 2, interrupted = 130;

int run(int argc, char** argv) {
  Context context = console_context(stop_on_interrupt());
  CLI::App app("Fast image analysis on the GPU or the CPU. For research; not a medical device.", "tessera-cli");
  app.set_version_flag("--version", text("tessera-cli {}", version()));
  app.require_subcommand(0, 1);
  std::string input, output, reference;
  io::OpenOptions opening;
  bool json = false;
  DeviceFlags devices;

  CLI::App& describe = *app.add_subcommand("info", "Describes the images in a file or folder.");
  describe.add_option("input", input, "An image file, a folder or a zip")->required()->type_name("");
  add_opening_flags(describe, opening);
  describe.add_flag("--json", json, "Print JSON");
  describe.callback([&] { info(input, opening, json, context); });

  CLI::App& rewrite = *app.add_subcommand("convert", "Writes an image in another format.");
  rewrite.add_option("input", input, "An image file, a folder or a zip")->required()->type_name("");
  rewrite
      .add_option("output", output,
                  ".nii, .nii.gz, .tif, .png, .raw, or FOLDER/ for DICOM; for labels also .dcm, .stl, .csv, .gpkg, "
                  ".geojson, .shp")
      ->required()
      ->type_name("");
  add_opening_flags(rewrite, opening);
  rewrite
      .add_option("--reference", reference, "The image that labels belong to, or the series that DICOM is derived from")
      ->type_name("IMAGE");
  rewrite.callback([&] { convert(input, output, opening, reference, context); });

  const auto add_runner = [&](const std::string& name, const std::string& help) -> CLI::App& {
    CLI::App& command = *app.add_subcommand(name, help);
    command.add_option("-o,--output", output, "The folder for the results")->required()->type_name("DIR");
    add_device_flags(command, devices);
    return command;
  };
  std::map<std::string, TaskCommand> given;
  for (const Task& task : catalogue().tasks) {
    CLI::App& command = add_runner(task.name, task.help);
    add_task_flags(command, task, given[task.name]);
    command.callback([&] { run_task_command(task, given[task.name], output, devices, context); });
  }

  std::pair<int, int> shard{1, 1};
  CLI::App& cohort = add_runner("batch", "Runs a case for each row of a table, and carries on where it stopped.");
  cohort.add_option("manifest", input, "A CSV file with columns for the task, its inputs and any of its flags")
      ->required()
      ->type_name("");
  cohort.add_option("--shard", shard, "Run only every Nth case, starting with the Ith")
      ->delimiter('/')
      ->type_name("I/N");
  cohort.callback([&] { batch(input, output, {shard.first, shard.second}, devices, context); });

  add_runner("demo", "Runs every method on its built-in sample.").callback([&] { demo(output, devices, context); });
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

}  // namespace
}  // namespace tessera::cli

int main(int argc, char** argv) {
  using namespace tessera;
  try {
    return cli::run(argc, argv);
  } catch (const Cancelled&) {
    cli::say("tessera-cli: interrupted");
    return cli::interrupted;
  } catch (const UsageError& error) {
    cli::say(text("tessera-cli: {} (see --help)", error.what()));
    return cli::wrong_usage;
  } catch (const std::exception& error) {
    cli::say(text("tessera-cli: {}", user_message(error)));
    return cli::failed;
  }
}
