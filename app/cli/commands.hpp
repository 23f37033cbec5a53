#pragma once

#include "app/cli/devices.hpp"
#include "core/task/job.hpp"
#include "io/jobs/batch/batch.hpp"

namespace tessera::cli {

struct RecipeCommand {
  std::string recipe;
  std::vector<std::string> inputs;  ///< Each as NAME=VALUE.
  bool samples = false;
};

void run_task_command(Job job, const io::Path& folder, const DeviceFlags& devices, Context& context);
void run_conversion(const Job& job, Context& context);
void run_recipe_command(const RecipeCommand& command, const io::Path& folder, const DeviceFlags& devices,
                        Context& context);
void batch(const io::Path& manifest, const io::Path& folder, io::Shard shard, const DeviceFlags& devices,
           Context& context);
void info(const std::string& input, const OpenOptions& opening, bool json, Context& context);
void demo(const std::string& folder, const DeviceFlags& devices, Context& context);
void doctor();

}  // namespace tessera::cli
