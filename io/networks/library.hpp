// ONNX Runtime's library, which is loaded only when a network is asked for.
#pragma once

#include "io/file/path.hpp"

namespace tessera::io {

struct RuntimeLibrary {
  std::string version;
  std::string cuda_objection;  ///< Why its CUDA provider cannot be used, or nothing.
};

/// Where its makers' package for CUDA is looked for: TESSERA_CUDA_PROVIDER, or else among the user's data.
Path cuda_provider_folder();

/// The command that puts it there.
std::string cuda_provider_command();

/// Loads it the first time, with its telemetry off: the one in that folder if there is any, or else Tessera's own,
/// which has only the CPU. Throws Error if neither can be loaded.
const RuntimeLibrary& runtime_library();

/// Loads the CUDA libraries that the provider needs, the first time. Returns why it cannot be used, or nothing.
const std::string& load_cuda_provider();

}  // namespace tessera::io
