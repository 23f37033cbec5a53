#pragma once

#include "core/cpu/memory.hpp"
#include "cuda/gpu.hpp"

namespace tessera::test {

/// The meter of a device, with no images of earlier runs in it.
inline Meter& meter_of(DeviceChoice device) {
  gpu::usual()->forget_images();
  return device == DeviceChoice::gpu ? gpu::usual()->memory() : host_memory();
}

/// While it lives, a device has only this many bytes more than are in use now.
class MemoryLimit {
 public:
  MemoryLimit(DeviceChoice device, std::int64_t bytes) : meter_(meter_of(device)) {
    meter_.set_limit(meter_.read().in_use + bytes);
  }
  ~MemoryLimit() { meter_.set_limit(0); }
  MemoryLimit(const MemoryLimit&) = delete;
  MemoryLimit& operator=(const MemoryLimit&) = delete;

 private:
  Meter& meter_;
};

}  // namespace tessera::test
