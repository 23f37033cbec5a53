#pragma once

#include <map>
#include <string>
#include <vector>

#include "app/cli/devices.hpp"
#include "core/task/runner.hpp"
#include "io/export/report.hpp"
#include "io/raster/raster.hpp"

namespace tessera::cli {

struct TaskCommand {
  std::vector<std::string> inputs;
  std::vector<std::string> further_inputs;
  io::InputFlags input_flags;
  /// As typed, by parameter name. A flag has one empty string.
  std::map<std::string, std::vector<std::string>> values;
};

/// What the flags that choose an image in an input's file start with: nothing for the first, else its name and a dash.
inline std::string flag_prefix(const Task& task, const std::string& input) {
  return input == task.inputs[0].name ? "" : input + "-";
}

/// Checks the parameters, and then reads the images.
Request read_request(const Task& task, const TaskCommand& command, Context& context);
/// Its errors name the first input.
Outcome run_request(const Task& task, const Request& request, const RunOptions& options, Context& context);

/// Every `count`th case, starting with that numbered `index`. 0 stands for `count`, so shards may be counted from
/// either.
struct Shard {
  int index = 1, count = 1;
};

void run_task_command(const Task& task, const TaskCommand& command, const io::Path& folder, const DeviceFlags& devices,
                      Context& context);
void batch(const io::Path& manifest_file, const io::Path& folder, Shard shard, const DeviceFlags& devices,
           Context& context);
void info(const std::string& input, const io::OpenOptions& opening, bool json, Context& context);
struct ConvertCommand {
  std::string input, output, reference;
  std::string form;       ///< "seg", "rtstruct", "report" or "curves"; without one, the ending decides.
  std::string algorithm;  ///< What made the labels.
  bool straighten = false;
  double min_area = 0;
  io::Generalisation generalisation;
  io::OpenOptions opening;
};
void convert(const ConvertCommand& command, Context& context);

struct ApplyCommand {
  std::string input, output, like, interpolation;
  std::vector<std::string> transforms;
  bool backward = false;
  io::OpenOptions opening, opening_like;
};
void apply(const ApplyCommand& command, Context& context);

void demo(const std::string& folder, const DeviceFlags& devices, Context& context);
void doctor();

}  // namespace tessera::cli
