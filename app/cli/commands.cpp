#include "app/cli/commands.hpp"

#include "app/cli/console.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/resample.hpp"
#include "io/export/outcome.hpp"
#include "io/export/report.hpp"
#include "io/export/save.hpp"
#include "io/nifti/nifti.hpp"
#include "io/open.hpp"
#include "io/raster/raster.hpp"
#include "io/raster/reproject.hpp"
#include "io/transform/transform.hpp"

namespace tessera::cli {
namespace {

/// Channel data is formed into a picture only for a task that cannot take it as it is.
/// Polygons are drawn on the grid of `like`, if there is one.
Data read_input(const Input& input, const std::string& path, io::OpenOptions options, const Image& like,
                Context& context) {
  options.as_labels = input.kinds.at(0) == Kind::labels;
  if (options.as_labels && !like.empty()) return io::open_labels(path, like, context, options).image;
  if (std::ranges::count(input.kinds, Kind::recording) > 0) return io::open_data(path, context, options).data;
  return io::open_image(path, context, options).image;
}

Data read_argument(const Parameter& parameter, const std::string& path, const Image& input,
                   const io::OpenOptions& options, Context& context) {
  if (parameter.kind == Kind::transform) return io::read_transform(path, context);
  if (parameter.kind == Kind::image && !parameter.is_mask) return io::open_image(path, context, options).image;
  const Image image = io::open_labels(path, input, context, options).image;
  return io::about_file(path, [&] { return converted(image, parameter.kind); });
}

/// Bands that are chosen for the first input hold for a later one too, unless it has its own choice or only one band.
io::OpenOptions with_bands_of(const io::OpenOptions& first, io::OpenOptions own, const std::string& path) {
  if (first.bands.empty() || !own.bands.empty()) return own;
  Context quiet;
  if (io::find_images(path, quiet, own)[0].bands.size() > 1) own.bands = first.bands;
  return own;
}

/// All but the data, so that a mistyped value is caught before any file is read.
Arguments parse_arguments(const Task& task, const TaskCommand& command) {
  Arguments arguments;
  for (const Parameter& parameter : task.parameters) {
    const auto typed = command.values.find(parameter.name);
    if (typed == command.values.end() || typed->second.empty()) continue;
    if (parameter.type == ParameterType::flag) {
      arguments.set(parameter.name, true);
    } else if (parameter.type == ParameterType::seeds) {
      std::vector<Seed> seeds;
      for (const auto& one : typed->second)
        seeds.push_back(std::get<std::vector<Seed>>(parse_value(parameter, one))[0]);
      arguments.set(parameter.name, seeds);
    } else if (parameter.type == ParameterType::data) {
      arguments.set(parameter.name, NamedData(typed->second[0], Image()));
    } else if (parameter.type == ParameterType::several) {
      std::vector<NamedData> files;
      for (const std::string& path : typed->second) files.emplace_back(path, Image());
      arguments.set(parameter.name, files);
    } else {
      arguments.set(parameter.name, parse_value(parameter, typed->second[0]));
    }
  }
  return complete(task.parameters, arguments);
}

}  // namespace

Request read_request(const Task& task, const TaskCommand& command, Context& context) {
  Request request{{}, parse_arguments(task, command)};
  const auto options_for = [&](const std::string& input) { return command.input_flags.at(flag_prefix(task, input)); };
  for (const std::string& path : command.inputs) request.inputs.emplace_back(path, Image());
  // Only NIfTI files are read side by side: the libraries behind some other formats have one state for all threads.
  const bool together = std::ranges::all_of(command.inputs, io::is_nifti_name);
  const auto read_one = [&](std::int64_t i, std::int64_t) {
    Context quiet;
    quiet.stop = context.stop;
    const std::string& path = command.inputs[i];
    const io::OpenOptions options =
        with_bands_of(options_for(task.inputs[0].name), options_for(task.inputs[i].name), path);
    const Image like = together ? Image() : request.inputs[0].image();
    request.inputs[i].data = read_input(task.inputs[i], path, options, like, i == 0 ? context : quiet);
  };
  if (together) parallel_for(std::ssize(task.inputs), 1, read_one);
  for (std::int64_t i = 0; i < std::ssize(task.inputs) && !together; ++i) read_one(i, i + 1);
  for (const Parameter& parameter : task.parameters) {
    if (!parameter.takes_data()) continue;
    Value value = request.arguments.values().at(parameter.name);
    const Image& input = request.inputs[parameter.input].image();
    for (NamedData& file : data_in(value))
      file.data = read_argument(parameter, file.name, input, options_for(parameter.name), context);
    request.arguments.set(parameter.name, std::move(value));
  }
  io::bring_into_one_system(task, request);
  return request;
}

Outcome run_request(const Task& task, const Request& request, const RunOptions& options, Context& context) {
  return io::about_file(request.inputs[0].name, [&] { return run_task(task, request, options, context); });
}

void run_task_command(const Task& task, const TaskCommand& command, const io::Path& folder, const DeviceFlags& devices,
                      Context& context) {
  const Arguments arguments = parse_arguments(task, command);
  io::ResultsFolder results(folder);
  context.resources.gpu = devices.open_cards()[0];
  RunOptions options = devices.options();
  if (worth_an_early_start(task, command.inputs[0], arguments, devices)) {
    context.resources.gpu->start();
    // What is left of the start, once the input has been read.
    options.gpu_start_ms /= 4;
  }
  with_threads(usable_threads(devices.threads), [&] {
    const Request request = read_request(task, command, context);
    for (const NamedData& input : request.inputs) warn(input.image().metadata().warnings);
    const Outcome outcome = run_request(task, request, options, context);
    warn(outcome.result.warnings);
    io::save_outcome(task, request, outcome, results, context.stop, command.input_flags);
    print(outcome.result.summary + "\n" + timing_text(outcome));
  });
}

void info(const std::string& input, const io::OpenOptions& opening, bool json, Context& context) {
  io::ImageReport report;
  const auto found = io::find_images(input, context, opening);
  std::size_t failures = 0;
  for (const io::Found& one : found) {
    try {
      report.add({one.name, one.read(context)},
                 opening.image > 0 ? opening.image : static_cast<int>(&one - found.data()) + 1);
    } catch (const Error& error) {
      // One bad series should not hide the others.
      if (++failures == found.size()) throw;
      warn({error.what()});
    }
  }
  if (found[0].skipped) report.skipped = *found[0].skipped;
  print(json ? report.json() : report.plain());
}

}  // namespace tessera::cli
