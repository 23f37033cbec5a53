// The flags that several commands share. A batch parses each of its cases with those of its task.
#pragma once

#include <CLI/CLI.hpp>

#include "app/cli/commands.hpp"

namespace tessera::cli {

void add_device_flags(CLI::App& command, DeviceFlags& flags);
/// The flags that choose an image in a file. With a prefix they are those of a further input, and the help leaves them
/// out.
void add_opening_flags(CLI::App& command, io::OpenOptions& options, const std::string& prefix = {});

/// The inputs, the flags that choose images in them, and the parameters.
void add_task_flags(CLI::App& command, const Task& task, TaskCommand& given);

/// The command `pacs` with those under it. The context must outlive the parsing.
void add_pacs(CLI::App& app, Context& context);

}  // namespace tessera::cli
