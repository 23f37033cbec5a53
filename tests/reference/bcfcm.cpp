#include "tests/reference/bcfcm.hpp"

#include <algorithm>
#include <numeric>

#include "tests/reference/neighbours.hpp"

namespace tessera::reference {
namespace {

using Vector = std::vector<double>;
using Matrix = std::vector<Vector>;

/// Gaussian elimination of an augmented, positive definite system.
Vector solve(Matrix system) {
  const std::size_t n = system.size();
  for (std::size_t pivot = 0; pivot < n; ++pivot) {
    for (std::size_t row = 0; row < n; ++row) {
      const double factor = row == pivot ? 0 : system[row][pivot] / system[pivot][pivot];
      for (std::size_t column = 0; column <= n; ++column) system[row][column] -= factor * system[pivot][column];
    }
  }
  Vector solution;
  for (std::size_t row = 0; row < n; ++row) solution.push_back(system[row][n] / system[row][row]);
  return solution;
}

class Oracle {
 public:
  Oracle(const Vector& image, Extent size, const bcfcm::Params& params)
      : image_(image),
        size_(size),
        params_(params),
        logarithms_(params.field == bcfcm::Field::per_voxel),
        field_(image.size()) {
    Vector sorted;
    for (std::int64_t k = 0; k < size.count(); ++k) {
      if (std::isnan(image[k])) continue;
      inside_.push_back(k);
      sorted.push_back(corrected(k));
    }
    std::ranges::sort(sorted);
    for (int i = 0; i < params.classes; ++i) {
      centres_.push_back(
          sorted[std::lround((0.1 + 0.75 * i / (params.classes - 1)) * static_cast<double>(sorted.size() - 1))]);
    }
  }

  void iterate() {
    const Matrix u = memberships();
    const Vector before = centres_;
    for (int i = 0; i < params_.classes; ++i) {
      double sum = 0;
      double total = 0;
      for (const std::int64_t k : inside_) {
        sum += std::pow(u[k][i], params_.fuzziness) * with_neighbours(k, [](double x) { return x; });
        total += std::pow(u[k][i], params_.fuzziness) * (1 + params_.neighbour_weight);
      }
      centres_[i] = sum / total;
    }
    if (params_.field == bcfcm::Field::smooth) fit_field(u, before);
    if (logarithms_) free_field(memberships());
  }

  Clustering result() {
    std::ranges::sort(centres_);
    const Matrix u = memberships();
    Clustering out{centres_, Vector(image_.size(), 1), Vector(image_.size())};
    for (double& centre : out.centres) centre = logarithms_ ? std::exp(centre) : centre;
    for (const std::int64_t k : inside_) {
      out.bias[k] = std::exp(field_[k]);
      out.labels[k] = 1 + static_cast<double>(std::ranges::max_element(u[k]) - u[k].begin());
    }
    return out;
  }

 private:
  double corrected(std::int64_t k) const {
    return logarithms_ ? std::log(image_[k]) - field_[k] : image_[k] / std::exp(field_[k]);
  }

  /// f of the voxel, plus the neighbour weight times the mean f of its neighbours.
  template <class Function>
  double with_neighbours(std::int64_t k, Function f) const {
    double sum = 0;
    double count = 0;
    for (const std::int64_t r : neighbours(size_, k, params_.neighbourhood == bcfcm::Neighbourhood::full)) {
      if (std::isnan(image_[r])) continue;
      sum += f(corrected(r));
      ++count;
    }
    return f(corrected(k)) + params_.neighbour_weight * (count > 0 ? sum / count : f(corrected(k)));
  }

  Matrix memberships() const {
    Matrix u(image_.size(), Vector(params_.classes));
    for (const std::int64_t k : inside_) {
      for (int i = 0; i < params_.classes; ++i) {
        const double distance = with_neighbours(k, [&](double x) { return std::pow(x - centres_[i], 2); });
        u[k][i] = std::pow(distance + 1e-12, -1 / (params_.fuzziness - 1));
      }
      const double total = std::reduce(u[k].begin(), u[k].end());
      for (double& share : u[k]) share /= total;
    }
    return u;
  }

  void free_field(const Matrix& u) {
    for (const std::int64_t k : inside_) {
      double sum = 0;
      double total = 0;
      for (int i = 0; i < params_.classes; ++i) {
        sum += std::pow(u[k][i], params_.fuzziness) * centres_[i];
        total += std::pow(u[k][i], params_.fuzziness);
      }
      field_[k] = std::log(image_[k]) - sum / total;
    }
  }

  std::vector<Voxel> degrees() const {
    std::vector<Voxel> all;
    for (int i = 1; i < 125; ++i) {
      const Voxel degree{i % 5, i / 5 % 5, i / 25};
      if (degree.x + degree.y + degree.z <= 4 && size_.contains(degree)) all.push_back(degree);
    }
    return all;
  }

  Vector basis(std::int64_t k, const std::vector<Voxel>& terms) const {
    Vector values(terms.size(), 1);
    for (std::size_t t = 0; t < terms.size(); ++t) {
      for (int axis = 0; axis < 3; ++axis) {
        if (terms[t][axis] > 0)
          values[t] *= std::legendre(terms[t][axis], 2.0 * size_.voxel(k)[axis] / (size_[axis] - 1) - 1);
      }
    }
    return values;
  }

  void fit_field(const Matrix& u, const Vector& centres) {
    const std::vector<Voxel> terms = degrees();
    const std::size_t unknowns = terms.size() + centres.size();
    Matrix system(unknowns, Vector(unknowns + 1));
    double total = 0;
    std::vector<std::vector<std::pair<double, double>>> weighted_logs(centres.size());
    for (const std::int64_t k : inside_) {
      const Vector polynomials = basis(k, terms);
      for (std::size_t i = 0; i < centres.size(); ++i) {
        double around = 0;
        for (const std::int64_t r : neighbours(size_, k)) around += u[r][i] / (size_.z > 1 ? 6 : 4);
        const double weight = std::pow(u[k][i] * centres[i] / std::ranges::max(centres), 2) * std::pow(around, 8);
        Vector row = polynomials;
        row.resize(unknowns + 1);
        row[terms.size() + i] = 1;
        row[unknowns] = std::log(image_[k]);
        for (std::size_t a = 0; a < unknowns; ++a) {
          for (std::size_t b = 0; b <= unknowns; ++b) system[a][b] += weight * row[a] * row[b];
        }
        total += weight;
        weighted_logs[i].emplace_back(weight, std::log(corrected(k)));
      }
    }
    double variance = 0;
    for (const auto& members : weighted_logs) {
      double weights = 0;
      double sum = 0;
      for (const auto& [weight, value] : members) {
        weights += weight;
        sum += weight * value;
      }
      for (const auto& [weight, value] : members) variance += weight * std::pow(value - sum / weights, 2) / total;
    }
    Vector falling = centres;
    std::ranges::sort(falling, std::greater());
    const double spread = std::sqrt(variance);
    const double contrast = std::min(std::log(falling[0] / falling[1]), 0.4);
    const double stiffness = std::clamp(std::pow(spread / (0.15 * contrast), 4), 1.0, 10.0) *
                             std::clamp(std::pow(spread / 0.12, 4), 1.0, 10.0);
    for (std::size_t t = 0; t < terms.size(); ++t) {
      system[t][t] +=
          total * stiffness *
          (1e-4 * params_.smoothness * (3 * std::pow(terms[t].x + terms[t].y + terms[t].z - 1, 2) + 30) + 1e-6);
    }
    const Vector coefficients = solve(system);
    double mean = 0;
    for (const std::int64_t k : inside_) {
      const Vector polynomials = basis(k, terms);
      field_[k] = std::inner_product(polynomials.begin(), polynomials.end(), coefficients.begin(), 0.0);
      mean += field_[k] / static_cast<double>(inside_.size());
    }
    for (const std::int64_t k : inside_) field_[k] -= mean;
  }

  const Vector& image_;
  Extent size_;
  const bcfcm::Params& params_;
  bool logarithms_;
  Vector field_, centres_;
  std::vector<std::int64_t> inside_;
};

}  // namespace

Clustering bcfcm(const std::vector<double>& image, Extent size, const bcfcm::Params& params) {
  Oracle oracle(image, size, params);
  for (int i = 0; i < params.max_iterations; ++i) oracle.iterate();
  return oracle.result();
}

}  // namespace tessera::reference
