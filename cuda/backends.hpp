#pragma once

#include "core/bcfcm/bcfcm.hpp"
#include "core/fluid/backend.hpp"
#include "core/grow/grow.hpp"
#include "core/multires/multires.hpp"
#include "core/soundspeed/backend.hpp"
#include "core/watershed/watershed.hpp"

/// A GPU back end, or null in a build without CUDA.
#ifdef TESSERA_CUDA
#define TESSERA_GPU_BACKEND(name) ::tessera::gpu::name
#else
#define TESSERA_GPU_BACKEND(name) nullptr
#endif

namespace tessera::gpu {

std::unique_ptr<bcfcm::Backend> bcfcm_backend(Context& context);
std::unique_ptr<fluid::Backend> fluid_backend(Context& context);
std::unique_ptr<grow::Backend> grow_backend(Context& context);
std::unique_ptr<multires::Backend> multires_backend(Context& context);
std::unique_ptr<soundspeed::Backend> soundspeed_backend(Context& context);
std::unique_ptr<watershed::Backend> watershed_backend(Context& context);

}  // namespace tessera::gpu
