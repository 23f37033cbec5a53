#include "core/compute/band_matrix.hpp"

#include <algorithm>
#include <cmath>

#include "core/compute/gaussian.hpp"

namespace tessera::compute {

void BandMatrix::add(int output, int input, double weight) {
  if (weight == 0) return;
  Row& row = rows_[output];
  input = std::clamp(input, 0, inputs_ - 1);
  if (row.weights.empty()) row.first = input;
  if (input < row.first) row.weights.insert(row.weights.begin(), row.first - input, 0);
  row.first = std::min(row.first, input);
  if (input - row.first >= std::ssize(row.weights)) row.weights.resize(input - row.first + 1);
  row.weights[input - row.first] += static_cast<float>(weight);
}

bool BandMatrix::is_identity() const {
  int output = 0;
  return std::ssize(rows_) == inputs_ && std::ranges::all_of(rows_, [&](const Row& row) {
           return row.first == output++ && row.weights.size() == 1 && std::abs(row.weights[0] - 1) < 1e-6;
         });
}

BandMatrix BandMatrix::transposed() const {
  BandMatrix result(inputs_, static_cast<int>(rows_.size()));
  for (int from = 0; from < result.inputs_; ++from) {
    for (int to = rows_[from].first; const float weight : rows_[from].weights) result.add(to++, from, weight);
  }
  return result;
}

PackedTaps BandMatrix::packed() const {
  PackedTaps taps;
  for (const Row& row : rows_) {
    taps.spans.push_back({row.first, static_cast<int>(row.weights.size()), static_cast<int>(taps.weights.size())});
    taps.weights.insert(taps.weights.end(), row.weights.begin(), row.weights.end());
  }
  return taps;
}

BandMatrix operator*(const BandMatrix& outer, const BandMatrix& inner) {
  BandMatrix result(static_cast<int>(outer.rows().size()), inner.inputs());
  for (int output = 0; output < std::ssize(outer.rows()); ++output) {
    for (int between = outer.rows()[output].first; const float factor : outer.rows()[output].weights) {
      const BandMatrix::Row& row = inner.rows()[between++];
      for (int input = row.first; const float weight : row.weights) result.add(output, input++, factor * weight);
    }
  }
  return result;
}

BandMatrix gaussian(int inputs, double sigma, Edge edge, int stride) {
  const std::vector<double> bell = half_gaussian<double>(inputs == 1 ? 0 : sigma);
  const int radius = static_cast<int>(bell.size()) - 1;
  BandMatrix result(ceil_div(inputs, stride), inputs);
  for (int centre = 0; centre < inputs; centre += stride) {
    for (int input = centre - radius; input <= centre + radius; ++input) {
      if (edge == Edge::repeated || (input >= 0 && input < inputs))
        result.add(centre / stride, input, bell[std::abs(input - centre)]);
    }
  }
  return result;
}

BandMatrix linear_interpolation(int outputs, int inputs, double step) {
  BandMatrix result(outputs, inputs);
  for (int output = 0; output < outputs; ++output) {
    const int whole = static_cast<int>(output * step);
    result.add(output, whole, 1 - (output * step - whole));
    result.add(output, whole + 1, output * step - whole);
  }
  return result;
}

BandMatrix cubic_spline(int outputs, int inputs, double step) {
  BandMatrix result(outputs, inputs);
  for (int output = 0; output < outputs; ++output) {
    const int whole = static_cast<int>(output * step);
    for (int input = whole - 1; input <= whole + 2; ++input) {
      const double distance = std::abs(output * step - input);
      const double near = std::max(0.0, 1 - distance);
      const double far = 2 - distance;
      result.add(output, input, (far * far * far - 4 * near * near * near) / 6);
    }
  }
  return result;
}

BandMatrix first_moments(int inputs) {
  BandMatrix result(2, inputs);
  for (int input = 0; input < inputs; ++input) {
    result.add(0, input, 1);
    result.add(1, input, input - (inputs - 1) / 2.0);
  }
  return result;
}

}  // namespace tessera::compute
