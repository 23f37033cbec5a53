#pragma once

#include <algorithm>
#include <cstdint>
#include <mutex>

namespace tessera {

/// Counts the bytes of one kind of memory that are in use, and holds them to a limit.
class Meter {
 public:
  struct Reading {
    std::int64_t in_use = 0;
    std::int64_t peak = 0;       ///< The most in use since `restart`.
    std::int64_t announced = 0;  ///< The most that was said beforehand to be needed, since `restart`.
    std::int64_t limit = INT64_MAX;
  };

  /// Returns false, and counts nothing, if that would pass the limit.
  bool take(std::int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (bytes > now_.limit - now_.in_use) return false;
    now_.in_use += bytes;
    now_.peak = std::max(now_.peak, now_.in_use);
    return true;
  }
  void give_back(std::int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    now_.in_use -= bytes;
  }
  void announce(std::int64_t more) {
    const std::scoped_lock lock(mutex_);
    now_.announced = std::max(now_.announced, now_.in_use + more);
  }
  /// 0 lifts the limit.
  void set_limit(std::int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    now_.limit = bytes > 0 ? bytes : INT64_MAX;
  }
  void restart() {
    const std::scoped_lock lock(mutex_);
    now_.peak = now_.in_use;
    now_.announced = now_.in_use;
  }
  Reading read() const {
    const std::scoped_lock lock(mutex_);
    return now_;
  }

 private:
  mutable std::mutex mutex_;
  Reading now_;
};

}  // namespace tessera
