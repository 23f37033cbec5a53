#include "app/cli/commands.hpp"

#include "app/catalogue.hpp"
#include "app/cli/console.hpp"
#include "core/base/text.hpp"

#include "core/cpu/parallel.hpp"

#include "core/image/resample.hpp"
#include "cuda/gpu.hpp"
#include "io/export/report.hpp"
#include "io/export/save.hpp"
#include "io/open.hpp"

namespace tessera::cli {
namespace {

/// The image under the name that the user typed.
NamedImage open_input(const std::string& path, Context& context, const io::OpenOptions& opening = {}) {
  NamedImage input{path, io::open_image(path, context, opening).image};
  warn(input.image.metadata().warnings);
  return input;
}

/// All but the layers, so that a mistyped value is caught before any file is read.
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
    } else if (parameter.type == ParameterType::label_layer) {
      arguments.set(parameter.name, NamedImage{typed->second[0], {}});
    } else {
      arguments.set(parameter.name, parse_value(parameter, typed->second[0]));
    }
  }
  return complete(task.parameters, arguments);
}

}  // namespace

void DeviceFlags::prepare() const {
  if (device != "cpu") gpu::start();
}

RunOptions DeviceFlags::options() const {
  if (device == "cpu") return {DeviceChoice::cpu, threads, {}};
  const auto choice = device == "auto"  ? DeviceChoice::automatic
                      : device == "gpu" ? DeviceChoice::gpu
                                        : DeviceChoice::both;
  return {choice, threads, catalogue().gpu()};
}

Request read_request(const Task& task, const TaskCommand& command, Context& context) {
  Request request{{}, parse_arguments(task, command)};
  for (const std::string& path : command.inputs) {
    const io::OpenOptions opening =
        request.inputs.empty() ? command.opening : io::OpenOptions{.series = command.second_series};
    request.inputs.push_back({path, io::open_image(path, context, opening).image});
  }
  for (const Parameter& parameter : task.parameters) {
    if (parameter.type != ParameterType::label_layer || !request.arguments.has(parameter.name)) continue;
    const std::string path = request.arguments.get<NamedImage>(parameter.name).name;
    request.arguments.set(
        parameter.name, NamedImage{path, io::open_labels(path, request.inputs[parameter.input].image, context).image});
  }
  return request;
}

Outcome run_request(const Task& task, const Request& request, const DeviceFlags& devices, Context& context) {
  for (const NamedImage& input : request.inputs) warn(input.image.metadata().warnings);
  Outcome outcome =
      io::about_file(request.inputs[0].name, [&] { return run_task(task, request, devices.options(), context); });
  warn(outcome.result.warnings);
  return outcome;
}

void run_task_command(const Task& task, const TaskCommand& command, const io::Path& folder, const DeviceFlags& devices,
                      Context& context) {
  devices.prepare();
  with_threads(usable_threads(devices.threads), [&] {
    const Request request = read_request(task, command, context);
    const Outcome outcome = run_request(task, request, devices, context);
    io::save_outcome(task, request, outcome, folder, context.stop, command.opening);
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

void convert(const std::string& input, const std::string& output, const io::OpenOptions& opening,
             const std::string& reference, Context& context) {
  io::check_ending(output);
  io::protect_inputs(output, {input, reference});
  io::OpenOptions options = opening;
  options.as_labels = io::is_for_labels(output);
  // With a reference, the flags that choose a series or a frame choose among its images.
  const io::OpenOptions of_reference{.series = opening.series, .image = opening.image, .frame = opening.frame};
  const bool second = !reference.empty() && !std::filesystem::is_directory(input);
  if (second)
    options = {
        .bands = opening.bands, .stack = opening.stack, .no_data = opening.no_data, .as_labels = options.as_labels};
  const NamedImage opened = io::open_image(input, context, options);
  warn(opened.image.metadata().warnings);
  Layer layer{.name = opened.name, .image = opened.image, .styles = styles_of(opened.image.metadata())};
  Image intensities = reference.empty()
                          ? layer.image
                          : open_input(reference, context, second ? of_reference : io::OpenOptions()).image.frame(0);
  if (options.as_labels) {
    layer.kind = LayerKind::labels;
    layer.image = on_grid_of(intensities, io::about_file(input, [&] { return as_labels(layer.image); }));
    if (reference.empty()) intensities.set_validity(Image::zeros(SampleType::uint8, layer.image.size()));
  } else {
    prepare_layer(layer, intensities);
  }
  io::save_layer(layer, intensities, output, context.stop);
}

}  // namespace tessera::cli
