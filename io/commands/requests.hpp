// From what was typed to a task's request.
#pragma once

#include "io/commands/commands.hpp"

namespace tessera::io {

/// All but the data, which have only their files' names. So a mistyped value is caught before any file is read.
Arguments parse_arguments(const Task& task, const TaskCommand& command);

/// The file of a parameter, for an input.
Data read_argument(const Task& task, const TaskCommand& command, const Parameter& parameter, const std::string& path,
                   const Image& input, Context& context);

/// Reads the files of a request's arguments, and brings all into the first input's coordinate system.
void read_arguments(const Task& task, const TaskCommand& command, Request& request, Context& context);

/// A first input that is a large raster, with the box of it that the task will look at.
struct LargeScene {
  Found found;
  Image outline;
  Box box;
};

/// Nothing for any other input, or for a task that needs all of it at once.
std::optional<LargeScene> large_scene_of(const Task& task, const TaskCommand& command, Context& context);

/// Checks the parameters, and then reads the images: of a large scene, only its box.
Request read_request(const Task& task, const TaskCommand& command, const std::optional<LargeScene>& scene,
                     Context& context);
Request read_request(const Task& task, const TaskCommand& command, Context& context);

/// Its errors name the first input.
Outcome run_request(const Task& task, const Request& request, const RunOptions& options, Context& context);

}  // namespace tessera::io
