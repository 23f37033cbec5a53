#pragma once

#include "core/methods/bcfcm/foreground.hpp"
#include "core/methods/bcfcm/model.hpp"

namespace tessera::bcfcm {

/// The loops of the method on one device. The driver calls them in this order.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Throws unless the device has room for the working arrays and results, and a GPU for the inputs too.
  virtual void require(std::int64_t working_bytes, std::int64_t input_bytes) const = 0;

  /// Takes the inputs, which outlive the back end, and sums them over the cells. `mask` may be empty.
  virtual std::vector<CellSums> sum_cells(const Image& image, const Image& mask, RobustRange typical,
                                          CellGrid grid) = 0;

  /// Copies the foreground into the working volume, and returns the values on its lattice, `no_value` included.
  virtual std::vector<float> load(const ForegroundPlan& plan, const Layout& layout) = 0;

  /// Begins from the centres and the field of `state`.
  virtual void start(const Model& model, const Penalty& penalty, const State& state) = 0;

  /// How many iterations make a batch that is worth a look from the host; at most `max_batch`.
  virtual int batch() const = 0;

  /// Runs up to this many iterations, stopping by itself when it is done.
  virtual State advance(int iterations) = 0;

  /// Fills those images of `result` that are not empty, going by the sorted centres of `state`.
  virtual void write(const State& state, Result& result) = 0;
};

}  // namespace tessera::bcfcm
