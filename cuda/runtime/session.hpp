#pragma once

#include <vector>

#include "core/task/context.hpp"
#include "cuda/runtime/memory.hpp"

namespace tessera::gpu {

/// One run's turn on its context's GPU, and the way that images get there and back.
/// Declare it before the arrays that it serves. When it ends, the GPU has finished the run's work.
class Session {
 public:
  explicit Session(Context& context);
  Context& context() const { return context_; }

  /// The image on the GPU, in its own sample type; uploaded only if it is not there already.
  SampleView upload(const Image& image);
  /// The same for somebody who will use its samples after the session.
  std::shared_ptr<const GpuBytes> lend(const Image& image);
  void upload(std::span<const std::byte> from, void* to);
  void download(const void* from, std::span<std::byte> to);

  /// Makes the start of an array the samples of `image`. They stay on the GPU, for the next task to use, and are
  /// downloaded only when the host asks for them.
  template <class T>
  void hand_over(DeviceArray<T> array, Image& image) {
    keep(std::move(array).release(), image);
  }

 private:
  const void* upload_samples(const Image& image);
  static void keep(DeviceBytes bytes, Image& image);

  DeviceScope scope_;
  Context& context_;
  std::vector<std::shared_ptr<const void>> in_use_;
};

}  // namespace tessera::gpu
