#pragma once

// Separable linear filters. Blurring, shrinking, spline interpolation and its transpose are each a band matrix for
// every axis, so one loop on each device serves them all, and two in a row cost one pass.

#include <array>
#include <vector>

#include <cstdint>
#include "core/base/host_device.hpp"

namespace tessera::compute {

struct PackedTaps;

class BandMatrix {
 public:
  struct Row {
    int first = 0;
    std::vector<float> weights;
  };

  BandMatrix() = default;
  BandMatrix(int outputs, int inputs) : rows_(outputs), inputs_(inputs) {}

  /// An input beyond the edge stands for the edge.
  void add(int output, int input, double weight);
  const std::vector<Row>& rows() const { return rows_; }
  int inputs() const { return inputs_; }
  bool is_identity() const;
  BandMatrix transposed() const;
  PackedTaps packed() const;

 private:
  std::vector<Row> rows_;
  int inputs_ = 0;
};

/// `outer` applied after `inner`.
BandMatrix operator*(const BandMatrix& outer, const BandMatrix& inner);

using Separable = std::array<BandMatrix, 3>;

enum class Edge : std::uint8_t { zero, repeated };

/// Blurs, and keeps every `stride`th value.
BandMatrix gaussian(int inputs, double sigma, Edge edge, int stride = 1);

// Output i lies at input i * `step`.
BandMatrix linear_interpolation(int outputs, int inputs, double step);
BandMatrix cubic_spline(int outputs, int inputs, double step);

/// The sum of the inputs, and their sum weighted by the distance from the middle.
BandMatrix first_moments(int inputs);

/// A band matrix as the loops read it.
struct Taps {
  struct Span {
    int first, count, weights;
  };

  const Span* spans = nullptr;
  const float* weights = nullptr;

  TESSERA_HD float apply(int output, const float* line, std::int64_t stride) const {
    const Span span = spans[output];
    float sum = 0;
    for (int i = 0; i < span.count; ++i) sum += weights[span.weights + i] * line[(span.first + i) * stride];
    return sum;
  }
};

/// What those point to.
struct PackedTaps {
  std::vector<Taps::Span> spans;
  std::vector<float> weights;
};

}  // namespace tessera::compute
