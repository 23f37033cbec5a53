#pragma once

#include <memory>
#include <string>

#include "core/cpu/memory.hpp"

namespace tessera {

struct GpuStatus {
  bool available = false;
  std::string name;       ///< The GPU, if available.
  std::string reason;     ///< Why not, otherwise.
  std::string details{};  ///< Its memory, generation and driver.
  bool lost = false;      ///< It was available, and has failed since.
};

/// The bytes of images and hierarchies that have crossed to and from a GPU.
struct Traffic {
  std::int64_t uploaded = 0, downloaded = 0;
};

struct PartSteps;

/// A hold on a GPU, with a stream, a pool, a limit and a cache of its own. Runs that share one take turns; runs with
/// one each go side by side, also on the same GPU. Any thread may call it.
class Gpu {
 public:
  virtual ~Gpu() = default;
  /// Begins start-up in the background, if it has not begun.
  virtual void start() = 0;
  /// Starts the GPU if need be, and waits for that. A GPU that has failed is no longer available.
  virtual GpuStatus status() = 0;
  /// Counts what is held on the GPU. A run that would pass its limit fails with GpuOutOfMemory.
  virtual Meter& memory() = 0;
  /// Frees the copies of images that the host has too, so that the next run uploads its input again.
  virtual void forget_images() = 0;
  virtual Traffic traffic() const = 0;
  /// Which of the computer's GPUs it is, from 0.
  virtual int ordinal() const { return 0; }
  virtual const PartSteps* part_steps() const { return nullptr; }
};

class Cache;

/// What a job may use.
struct Resources {
  std::shared_ptr<Gpu> gpu{};          ///< With null, tasks run on the CPU.
  std::shared_ptr<HostMemory> host{};  ///< Null stands for the program's own.
  Cache* cache = nullptr;              ///< The runner's, for as long as the job runs. With null, nothing is kept.

  GpuStatus gpu_status() const { return gpu ? gpu->status() : GpuStatus{.name = {}, .reason = "no GPU was chosen"}; }
};

}  // namespace tessera
