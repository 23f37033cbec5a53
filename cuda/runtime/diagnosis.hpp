#pragma once

#include <string>

#include "core/base/text.hpp"

namespace tessera::gpu {

/// What is wrong with the driver, or nothing. Versions are as CUDA gives them: 13000 is 13.0, and 0 is no driver.
inline std::string driver_problem(int driver, int runtime) {
  if (driver == 0) return "no NVIDIA driver is installed";
  if (driver / 1000 >= runtime / 1000) return {};
  return text("the NVIDIA driver supports only CUDA {}.{}; Tessera needs CUDA {}, which is driver 580 or later",
              driver / 1000, driver % 1000 / 10, runtime / 1000);
}

}  // namespace tessera::gpu
