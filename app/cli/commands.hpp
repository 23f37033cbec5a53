#pragma once

#include "app/cli/devices.hpp"
#include "io/commands/commands.hpp"

namespace tessera::cli {

/// Every `count`th case, starting with that numbered `index`. 0 stands for `count`, so shards may be counted from
/// either.
struct Shard {
  int index = 1, count = 1;
};

struct RecipeCommand {
  std::string recipe;
  std::vector<std::string> inputs;  ///< Each as NAME=VALUE.
  bool samples = false;
};

void run_task_command(const Task& task, const io::TaskCommand& command, const io::Path& folder,
                      const DeviceFlags& devices, Context& context);
void run_recipe_command(const RecipeCommand& command, const io::Path& folder, const DeviceFlags& devices,
                        Context& context);
void batch(const io::Path& manifest_file, const io::Path& folder, Shard shard, const DeviceFlags& devices,
           Context& context);
void info(const std::string& input, const io::OpenOptions& opening, bool json, Context& context);
void demo(const std::string& folder, const DeviceFlags& devices, Context& context);
void doctor();

}  // namespace tessera::cli
