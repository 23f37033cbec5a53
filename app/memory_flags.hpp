#pragma once

#include <CLI/CLI.hpp>
#include <map>

#include "core/cpu/memory.hpp"
#include "cuda/gpu.hpp"
#include "io/commands/flags.hpp"

namespace tessera {

/// Adds --memory and --gpu-memory, which set the limits as they are parsed.
inline void add_memory_flags(CLI::App& command) {
  const std::map<std::string, double> megabytes{{"m", 1},   {"mb", 1},   {"mib", 1.048576},
                                                {"g", 1e3}, {"gb", 1e3}, {"gib", 1073.741824}};
  const auto add = [&](const char* flag, Meter& meter, const char* help) {
    command
        .add_option_function<double>(
            flag, [&meter](double size) { meter.set_limit(static_cast<std::int64_t>(size * 1e6)); }, help)
        ->transform(CLI::AsNumberWithUnit(megabytes).description(""))
        ->transform(CLI::Validator(io::refuse_comma, ""))
        ->check(CLI::Range(1.0, 1e9).description(""))
        ->type_name("SIZE");
  };
  add("--memory", host_memory(), "The most memory for images and working arrays, such as 12GB; a bare number is in MB");
  add("--gpu-memory", gpu::device_memory(), "The same on the GPU; a task that cannot keep to it runs on the CPU");
}

}  // namespace tessera
