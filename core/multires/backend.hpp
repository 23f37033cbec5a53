#pragma once

#include <vector>

#include "core/multires/borders.hpp"
#include "core/multires/graph.hpp"
#include "core/multires/multires.hpp"

namespace tessera::multires {

/// The most keys that `Backend::sample_bids` can return.
constexpr int sample_capacity = 16384;

/// The loops of the method on one device.
class Backend {
 public:
  virtual ~Backend() = default;
  /// Makes a segment of each pixel with data, and returns their number.
  virtual std::int64_t start(const Image& image, const std::vector<Band>& bands, const CostModel& model,
                             Fitting fitting, Rule rule) = 0;
  virtual void change_rule(Rule rule) = 0;
  /// One round among the edges with keys up to `limit`. Returns the number of merges.
  virtual std::int64_t merge_round(Key limit) = 0;
  /// See Graph::sample; in any order. `stride` is a power of two.
  virtual std::vector<Key> sample_bids(std::uint32_t stride) = 0;
  /// Numbers the segments from 1 in the order of their first pixels.
  virtual void number_segments() = 0;
  /// Of the numbered segments.
  virtual std::vector<Fate> fates() = 0;
  /// To be called before any further round.
  virtual void write_labels(Image& labels, Refinement refinement) = 0;
};

}  // namespace tessera::multires
