#pragma once

#include <deque>

#include "core/methods/prompt/segmenter.hpp"

namespace tessera::prompt {

/// What SAM remembers of an object: the slice that was prompted, and the last few on the way from it.
class MemoryBank {
 public:
  /// The segmenter must outlive it.
  MemoryBank(Segmenter& segmenter, const Outline& start);

  /// The object on the next tile.
  Reading find_on(const Tile& tile) const;
  void add(const Tile& tile, const Reading& reading);

 private:
  network::Tensor memory_of(const Tile& tile, const Reading& reading, float sharpness) const;

  Segmenter& segmenter_;
  network::Tensor first_memory_, first_pointer_;
  std::deque<network::Tensor> memories_, pointers_;  ///< The latest comes first.
  int added_ = 0;
};

}  // namespace tessera::prompt
