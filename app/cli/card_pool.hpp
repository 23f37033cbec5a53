#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>
#include "core/task/resources.hpp"

namespace tessera::cli {

/// Lends holds on cards to threads, one at a time each.
class CardPool {
 public:
  explicit CardPool(std::vector<std::shared_ptr<Gpu>> cards) : free_(std::move(cards)) {}

  /// Waits for a card, which goes back when the last copy of the result does. The pool must outlive that.
  std::shared_ptr<Gpu> borrow() {
    std::unique_lock lock(mutex_);
    returned_.wait(lock, [this] { return !free_.empty(); });
    const std::shared_ptr<Gpu> card = free_.front();
    free_.erase(free_.begin());
    return {card.get(), [this, card](Gpu*) { give_back(card); }};
  }

 private:
  void give_back(const std::shared_ptr<Gpu>& card) {
    const std::scoped_lock lock(mutex_);
    free_.push_back(card);
    returned_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<std::shared_ptr<Gpu>> free_;
};

}  // namespace tessera::cli
