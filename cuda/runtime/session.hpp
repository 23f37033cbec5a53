#pragma once

#include <mutex>

#include "core/task/context.hpp"
#include "cuda/runtime/memory.hpp"

namespace tessera::gpu {

/// One run's hold on the card. Runs take turns, and their transfers are timed with events.
class Session {
 public:
  explicit Session(Context& context);

  Context& context() const { return context_; }

  /// The image on the card, in its own sample type; uploaded only if it is not there already.
  SampleView upload(const Image& image);

  void upload(std::span<const std::byte> from, void* to);
  void download(const void* from, std::span<std::byte> to);
  template <class T>
  void download(const DeviceArray<T>& from, Image& to) {
    download(from.data(), to.writable_bytes());
  }

 private:
  const void* upload_samples(const Image& image);

  std::unique_lock<std::mutex> turn_;
  Context& context_;
  std::vector<std::shared_ptr<Resident>> in_use_;
};

}  // namespace tessera::gpu
