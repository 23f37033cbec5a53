// What this installation can do, and what to do about the rest.
#pragma once

#include <string>
#include <vector>

#include "core/task/run_task.hpp"

namespace tessera::io {

struct Finding {
  std::string topic, found;
  std::string advice{};  ///< Only if something is missing.
};

/// From the renderer's name and version, or nothing if there is no usable OpenGL.
Finding opengl_finding(const std::string& renderer);

/// The version, the processor, the GPU, OpenGL and the formats.
std::vector<Finding> diagnose(const GpuStatus& gpu, const Finding& opengl);

}  // namespace tessera::io
