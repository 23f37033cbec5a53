#pragma once

#include <cuda_runtime_api.h>

#include <atomic>
#include <future>
#include <mutex>
#include <source_location>

#include "core/task/resources.hpp"
#include "cuda/runtime/residents.hpp"

namespace tessera::gpu {

/// Throws GpuOutOfMemory or GpuFailure unless the call succeeded.
void check(cudaError_t result, std::source_location where = std::source_location::current());

/// The Gpu that CUDA code sees. Its public members hold once `status` has said that it is available.
class Card : public Gpu, public std::enable_shared_from_this<Card> {
 public:
  explicit Card(int device) : number(device) {}
  ~Card() override;
  Card(const Card&) = delete;
  Card& operator=(const Card&) = delete;

  void start() override;
  GpuStatus status() override;
  Meter& memory() override { return meter_; }
  void forget_images() override { residents.forget(); }
  Traffic traffic() const override { return {uploaded, downloaded}; }

  /// Waits for the stream. An error there lasts as long as the process, so the card is then given up.
  void settle() noexcept;
  /// What could be allocated now, within the limit. Asking the driver takes time, so if the pool alone has `enough`,
  /// only that is counted.
  std::int64_t memory_left(std::int64_t enough = INT64_MAX);

  const int number;
  cudaStream_t stream = nullptr;
  cudaMemPool_t pool = nullptr;
  int multiprocessors = 0;
  Residents residents;
  std::atomic<std::int64_t> uploaded = 0, downloaded = 0;

 private:
  friend class CardScope;
  GpuStatus open();
  /// A card may also drive the desktop, so between runs only an eighth of it is kept.
  void give_back_surplus() noexcept;

  std::int64_t total_memory_ = 0;
  Meter meter_;
  std::once_flag started_;
  std::shared_future<GpuStatus> opening_;
  std::atomic<cudaError_t> failure_ = cudaSuccess;
  std::recursive_mutex turn_;
};

/// The card behind a hold, once it has started. Throws Error if it cannot be used.
std::shared_ptr<Card> usable_card(const std::shared_ptr<Gpu>& gpu);

/// This thread's turn on a card. While it lives, launches and arrays go to that card, as CUDA's own calls go to the
/// current device. Scopes for the same card may overlap in any order.
class CardScope {
 public:
  /// Throws Error if the card cannot be used.
  explicit CardScope(const std::shared_ptr<Gpu>& gpu);
  ~CardScope();
  CardScope(const CardScope&) = delete;
  CardScope& operator=(const CardScope&) = delete;

 private:
  std::shared_ptr<Card> card_;
};

/// The card of this thread's scope.
Card& card();

/// Runs an empty kernel, which fails if the program holds no code for this card.
cudaError_t launch_probe(cudaStream_t stream);

}  // namespace tessera::gpu
