#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/task/runner.hpp"
#include "io/open.hpp"

namespace tessera::cli {

struct DeviceFlags {
  std::string device = "auto";
  int threads = 0;

  /// Begins the GPU's start-up if it will be needed, so that it overlaps with reading the input.
  void prepare() const;
  RunOptions options() const;
};

struct TaskCommand {
  std::vector<std::string> inputs;
  io::OpenOptions opening;
  std::string second_series;
  /// As typed, by parameter name. A flag has one empty string.
  std::map<std::string, std::vector<std::string>> values;
};

/// Checks the parameters, and then reads the images.
Request read_request(const Task& task, const TaskCommand& command, Context& context);
/// Prints the warnings.
Outcome run_request(const Task& task, const Request& request, const DeviceFlags& devices, Context& context);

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
void convert(const std::string& input, const std::string& output, const io::OpenOptions& opening,
             const std::string& reference, Context& context);
void demo(const std::string& folder, const DeviceFlags& devices, Context& context);
void doctor();

}  // namespace tessera::cli
