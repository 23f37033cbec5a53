#pragma once

#include <CLI/CLI.hpp>

#include "core/cpu/memory.hpp"
#include "core/task/command_line.hpp"
#include "cuda/gpu.hpp"

namespace tessera {

/// Adds --memory and --gpu-memory, which set the limits as they are parsed.
inline void add_memory_flags(CLI::App& command) {
  const auto add = [&](const char* flag, Meter& meter, const char* help) {
    const auto set_limit = [flag, &meter](const std::string& size) { meter.set_limit(parse_memory_size(flag, size)); };
    command.add_option_function<std::string>(flag, set_limit, help)->type_name("SIZE");
  };
  add("--memory", host_memory(), "The most memory for images and working arrays, such as 12GB; a bare number is in MB");
  add("--gpu-memory", gpu::usual()->memory(), "The same on the GPU; a task that cannot keep to it runs on the CPU");
}

}  // namespace tessera
