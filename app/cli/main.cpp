#include <CLI/CLI.hpp>
#include <memory>

#include "app/catalogue.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/base/version.hpp"

namespace tessera::cli {
namespace {

constexpr int failed = 1, wrong_usage = 2, interrupted = 130;

struct DefaultText {
  std::string operator()(int number) const { return text("{}", number); }
  std::string operator()(double number) const { return text("{:g}", number); }
  std::string operator()(const std::string& choice) const { return choice; }
  std::string operator()(const auto& /*other*/) const { return {}; }
};

std::string help_for(const Parameter& parameter) {
  std::string facts;
  const std::string usual = std::visit(DefaultText(), parameter.default_value);
  for (const std::string& fact : {parameter.unit, allowed_text(parameter), usual.empty() ? "" : "default " + usual}) {
    if (!fact.empty()) facts += (facts.empty() ? "" : "; ") + fact;
  }
  return facts.empty() ? parameter.help : parameter.help + " (" + facts + ")";
}

void add_parameter(CLI::App& command, const Parameter& parameter, std::vector<std::string>& typed) {
  constexpr std::array spellings{"",     "N",        "X",          "NAME", "LOW,HIGH", "I,J,K[,LABEL[,LOW,HIGH]]",
                                 "FILE", "X[,X...]", "X0,X1,Y0,Y1"};
  const std::string flag = "--" + parameter.name;
  CLI::Option* option = nullptr;
  if (parameter.type == ParameterType::flag) {
    option = command.add_flag_callback(flag, [&typed] { typed.emplace_back(); }, parameter.help);
  } else if (parameter.type == ParameterType::seeds) {
    option = command.add_option(flag, typed, help_for(parameter))->allow_extra_args(false);
  } else {
    option = command.add_option_function<std::string>(
        flag, [&typed](const std::string& value) { typed = {value}; }, help_for(parameter));
  }
  option->type_name(spellings.at(static_cast<int>(parameter.type)));
  option->group(parameter.advanced ? "Advanced" : "Parameters");
}

void add_device_flags(CLI::App& command, DeviceFlags& flags) {
  command.add_option("--device", flags.device, "Where to run; auto takes the GPU if there is one")
      ->check(CLI::IsMember({"auto", "cpu", "gpu", "both"}))
      ->type_name("");
  command.add_option("--threads", flags.threads, "The most CPU threads to use (default: all)")
      ->check(CLI::Range(1, 4096).description(""))
      ->type_name("N");
}

void add_opening_flags(CLI::App& command, io::OpenOptions& options) {
  const auto add = [&](const char* flag, auto& value, const char* spelling, const char* help) {
    return command.add_option(flag, value, help)->type_name(spelling)->group("Input");
  };
  add("--series", options.series, "UID", "Which series, in a folder with several");
  add("--image", options.image, "N", "Which image, counted from 1 as `info` lists them")
      ->check(CLI::Range(1, INT_MAX).description(""));
  add("--frame", options.frame, "N", "Only this frame of a 4D image or cine, counted from 0")
      ->check(CLI::Range(0, INT_MAX).description(""));
  add("--bands", options.bands, "B[,B...]", "Which bands of a raster, by name or by number from 1")
      ->delimiter(',')
      ->allow_extra_args(false);
  add("--stack", options.stack, "FILE", "Another raster whose bands follow the input's")->allow_extra_args(false);
  add("--nodata", options.no_data, "X", "Pixels of a raster with this value in every band have no data");
}

void add_task(CLI::App& app, const Task& task, Context& context) {
  const auto given = std::make_shared<TaskCommand>();
  CLI::App& command = *app.add_subcommand(task.name, task.help);
  given->inputs.resize(task.inputs.size());
  for (std::size_t i = 0; i < task.inputs.size(); ++i) {
    command.add_option(task.inputs[i], given->inputs[i], "An image file, a folder or a zip")->required()->type_name("");
  }
  command.add_option("-o,--output", given->folder, "The folder for the results")->required()->type_name("DIR");
  add_device_flags(command, given->devices);
  add_opening_flags(command, given->opening);
  if (task.inputs.size() > 1) {
    command
        .add_option("--" + task.inputs[1] + "-series", given->second_series,
                    "Which series of the " + task.inputs[1] + " input")
        ->type_name("UID")
        ->group("Input");
  }
  for (const Parameter& parameter : task.parameters) add_parameter(command, parameter, given->values[parameter.name]);
  command.callback([&task, given, &context] { run_task_command(task, *given, context); });
}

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

  for (const Task& task : catalogue().tasks) add_task(app, task, context);

  CLI::App& show = *app.add_subcommand("demo", "Runs every method on its built-in sample.");
  show.add_option("-o,--output", output, "The folder for the results")->required()->type_name("DIR");
  add_device_flags(show, devices);
  show.callback([&] { demo(output, devices, context); });

  app.add_subcommand("doctor", "Shows the version, the processor and the GPU.")->callback(doctor);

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
