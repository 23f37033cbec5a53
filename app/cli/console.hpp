#pragma once

#include <string>

#include "core/task/run_task.hpp"

namespace tessera::cli {

/// The token that Ctrl+C stops. Call it before any thread starts, because threads inherit the signal mask.
std::stop_token stop_on_interrupt();

/// A context that shows its progress as a bar, if standard error is a terminal.
Context console_context(std::stop_token stop);

/// One line on standard error, clear of the progress bar and of control characters.
void say(const std::string& line);
void warn(const std::vector<std::string>& warnings);

/// Results, on standard output.
void print(const std::string& lines);

/// A line for each run, and their comparison.
std::string timing_text(const Outcome& outcome);

}  // namespace tessera::cli
