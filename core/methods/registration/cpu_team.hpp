#pragma once

#include <algorithm>
#include <stop_token>
#include <vector>

#include "core/cpu/parallel.hpp"
#include "core/cpu/vectorised.hpp"
#include "core/methods/registration/field.hpp"

namespace tessera::registration {

template <class Body>
TESSERA_VECTORISED void each_in_rows(Extent size, std::int64_t begin, std::int64_t end, const Body body) {
  for (std::int64_t row = begin; row < end; ++row) {
    const Voxel start = size.row_start(row);
    TESSERA_INDEPENDENT
    for (int x = 0; x < size.x; ++x) body(Voxel{x, start.y, start.z});
  }
}

/// The team for `evaluate_metric`.
struct OneThread {
  template <class Body>
  void each(int count, const Body& body) const {
    TESSERA_INDEPENDENT
    for (int i = 0; i < count; ++i) body(i);
  }
};

/// Runs a body over a grid on all threads. The bodies of one pass write only at their own voxel.
struct CpuTeam {
  Extent size;
  std::stop_token stop{};

  /// Small grids are cut finely, so that many threads share them evenly.
  std::int64_t grain() const { return 1 + std::clamp<std::int64_t>(size.count() / 128, 512, 8192) / size.x; }

  template <class Body>
  void each(const Body& body) const {
    parallel_for(
        size.rows(), grain(), [&](std::int64_t begin, std::int64_t end) { each_in_rows(size, begin, end, body); },
        stop);
  }

  /// Folds what `body` returns into `total` with `join`, in an order that the number of threads does not change.
  template <class T, class Body, class Join>
  Two<T> fold(Two<T> total, const Body& body, const Join& join) const {
    std::vector<Two<T>> pieces(ceil_div(size.rows(), grain()), total);
    const auto piece = [&](std::int64_t begin, std::int64_t end) {
      // Keeping the values first leaves the body's loop free to be vectorised.
      std::vector<float> values(2 * (end - begin) * size.x);
      float* first = values.data();
      float* second = first + values.size() / 2;
      each_in_rows(size, begin, end, [=, grid = size, skipped = begin * size.x](Voxel at) {
        const Two<float> value = body(at);
        first[grid.offset(at) - skipped] = value.first;
        second[grid.offset(at) - skipped] = value.second;
      });
      Two<T> own = total;
      for (std::size_t i = 0; i < values.size() / 2; ++i)
        own = {join(own.first, first[i]), join(own.second, second[i])};
      pieces[begin / grain()] = own;
    };
    parallel_for(size.rows(), grain(), piece, stop);
    for (const Two<T>& one : pieces) total = {join(total.first, one.first), join(total.second, one.second)};
    return total;
  }

  template <class Body>
  Two<double> sum(const Body& body) const {
    return fold(Two<double>(), body, std::plus<double>());
  }
};

}  // namespace tessera::registration
