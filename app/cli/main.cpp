
#include <map>
#include <memory>

#include <cstdlib>
#include <iostream>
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

void add_apply(CLI::App& app, ApplyCommand& given, Context& context) {
  CLI::App& command = *app.add_subcommand("apply", "Brings an image, labels or points across a registration.");
  command.add_option("input", given.input, "An image, labels, or a .csv of points with the columns x, y and z")
      ->required()
      ->type_name("");
  command.add_option("output", given.output, "Any file that convert writes")->required()->type_name("");
  command
      .add_option("--transform", given.transforms,
                  "A folder of register's results, ITK's .tfm or .mat, or a displacement field; several from the "
                  "reference towards the input, as ANTs lists them")
      ->required()
      ->type_name("DIR|FILE");
  command.add_option("--like", given.like, "The image whose grid the output gets (default: the transform's)")
      ->type_name("REFERENCE");
  command.add_flag("--backward", given.backward, "Go from the fixed image to the moving one");
  command.add_option("--interpolation", given.interpolation, "Unless given, nearest for labels and otherwise linear")
      ->check(CLI::IsMember({"nearest", "linear", "cubic"}))
      ->type_name("");
  add_opening_flags(command, given.opening);
  add_opening_flags(command, given.opening_like, "like-");
  command.callback([&] { apply(given, context); });
}

void add_convert(CLI::App& app, ConvertCommand& given, Context& context) {
  CLI::App& command = *app.add_subcommand("convert", "Writes an image or labels in another format.");
  command.add_option("input", given.input, "An image file, a folder or a zip")->required()->type_name("");
  command
      .add_option("output", given.output,
                  ".nii, .nii.gz, .nrrd, .mha, .tif, .png, .raw, or FOLDER/ for DICOM; for labels also .dcm, .stl, "
                  ".csv, .gpkg, .geojson, .shp")
      ->required()
      ->type_name("");
  add_opening_flags(command, given.opening);
  command
      .add_option("--reference", given.reference,
                  "The image that labels belong to, or the series that DICOM is derived from")
      ->type_name("IMAGE");
  command
      .add_option("--as", given.form,
                  "For .dcm: a segmentation (the default), a structure set, or a report of volumes (TID 1500). For "
                  ".csv: each label's curve through the reference's frames")
      ->check(CLI::IsMember({"seg", "rtstruct", "report", "curves"}))
      ->type_name("");
  command
      .add_option("--algorithm", given.algorithm,
                  "For .dcm: what made the labels, or manual (default: as their file or its report.json says)")
      ->type_name("NAME");
  command.add_flag("--straighten", given.straighten, "Resample a tilted or oblique scan along the patient's axes");
  const auto for_map = [&](const char* flag, double& value, const char* spelling, const char* help) {
    command.add_option(flag, value, help)
        ->check(CLI::Range(0.0, 1e12).description(""))
        ->type_name(spelling)
        ->group("Maps");
  };
  for_map("--min-area", given.min_area, "HA",
          "Smaller patches join their largest neighbour; in pixels if it is no map");
  for_map("--simplify", given.generalisation.simplify, "M", "Let outlines move about this far to have fewer points");
  command.add_flag("--smooth", given.generalisation.smooth, "Round off the steps of the pixels")->group("Maps");
  command
      .add_flag("--dissolve", given.generalisation.dissolve,
                "A polygon for each patch of a class, as a GeoTIFF with named classes gets anyway")
      ->group("Maps");
  command.callback([&] { convert(given, context); });
}

int run(int argc, char** argv) {
  Context context = console_context(stop_on_interrupt());
  CLI::App app("Fast image analysis on the GPU or the CPU. For research; not a medical device.", "tessera-cli");
  app.set_version_flag("--version", text("tessera-cli {}", version()));
  app.require_subcommand(0, 1);
  std::string input, output;
  io::OpenOptions opening;
  bool json = false;
  DeviceFlags devices;

  CLI::App& describe = *app.add_subcommand("info", "Describes the images in a file or folder.");
  describe.add_option("input", input, "An image file, a folder or a zip")->required()->type_name("");
  add_opening_flags(describe, opening);
  describe.add_flag("--json", json, "Print JSON");
  describe.callback([&] { info(input, opening, json, context); });

  ConvertCommand converting;
  add_convert(app, converting, context);

  ApplyCommand applying;
  add_apply(app, applying, context);
  add_pacs(app, context);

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
  const int status = tessera::cli::status_of_run(argc, argv);
  std::cout.flush();
  // Every file is closed by now. Taking CUDA and the file libraries down in order would only cost time.
  std::_Exit(status);
}
