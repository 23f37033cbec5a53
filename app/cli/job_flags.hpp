// A task's declaration as the flags and the help of a command.
#pragma once

#include <CLI/CLI.hpp>

#include "io/jobs/text/job_builder.hpp"

namespace tessera::cli {

/// Adds the flags that choose an image in a file.
void add_opening_flags(CLI::App& command, OpenOptions& options);

/// Adds a task's inputs and flags, and for a conversion its output. Once they are parsed, `run` gets their job.
void add_job_flags(CLI::App& command, const Task& task, const std::function<void(Job)>& run);

}  // namespace tessera::cli
