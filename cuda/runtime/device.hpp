#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <future>
#include <mutex>
#include <source_location>

#include "core/task/resources.hpp"
#include "cuda/runtime/residents.hpp"
#include "cuda/runtime/staging.hpp"

namespace tessera::gpu {

/// Throws GpuOutOfMemory or GpuFailure unless the call succeeded.
void check(cudaError_t result, std::source_location where = std::source_location::current());

/// The Gpu that CUDA code sees. Its public members hold once `status` has said that it is available.
class CudaDevice : public Gpu, public std::enable_shared_from_this<CudaDevice> {
 public:
  explicit CudaDevice(int device) : number(device) {}
  ~CudaDevice() override;
  CudaDevice(const CudaDevice&) = delete;
  CudaDevice& operator=(const CudaDevice&) = delete;

  void start() override;
  GpuStatus status() override;
  Meter& memory() override { return meter_; }
  void forget_images() override { residents.forget(); }
  Traffic traffic() const override { return {uploaded, downloaded}; }
  int ordinal() const override { return number; }
  const PartSteps* part_steps() const override;

  /// Waits for the stream. An error there lasts as long as the process, so the GPU is then given up.
  void settle() noexcept;
  /// What could be allocated now, within the limit. Asking the driver takes time, so if the pool alone has `enough`,
  /// only that is counted.
  std::int64_t memory_left(std::int64_t enough = INT64_MAX);

  const int number;
  cudaStream_t stream = nullptr;
  cudaMemPool_t pool = nullptr;
  int multiprocessors = 0;
  Residents residents;
  Staging staging;
  std::atomic<std::int64_t> uploaded = 0, downloaded = 0;

 private:
  friend class DeviceScope;
  GpuStatus open();
  /// A GPU may also drive the desktop, so between runs only an eighth of it is kept.
  void give_back_surplus() noexcept;

  std::int64_t total_memory_ = 0;
  Meter meter_;
  std::once_flag started_;
  std::shared_future<GpuStatus> opening_;
  std::atomic<cudaError_t> failure_ = cudaSuccess;
  std::recursive_mutex turn_;
};

/// The GPU behind a hold, once it has started. Throws Error if it cannot be used.
std::shared_ptr<CudaDevice> usable_device(const std::shared_ptr<Gpu>& gpu);

/// This thread's turn on a GPU. While it lives, launches and arrays go to that GPU, as CUDA's own calls go to the
/// current device. Scopes for the same GPU may overlap in any order.
class DeviceScope {
 public:
  /// Throws Error if the GPU cannot be used.
  explicit DeviceScope(const std::shared_ptr<Gpu>& gpu);
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  std::shared_ptr<CudaDevice> device_;
};

/// The GPU of this thread's scope.
CudaDevice& current_device();

/// Runs an empty kernel, which fails if the program holds no code for this GPU.
cudaError_t launch_probe(cudaStream_t stream);

}  // namespace tessera::gpu
