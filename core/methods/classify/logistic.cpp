#include "core/methods/classify/logistic.hpp"

#include <Eigen/Core>
#include <deque>

#include "core/cpu/parallel.hpp"

namespace tessera::classify {
namespace {

/// A feature with no value counts as usual, and one that is far out as no more than five deviations.
float standardised(float value, float mean, float deviation) {
  return has_value(value) ? std::clamp((value - mean) / deviation, -5.F, 5.F) : 0;
}

void measure_spreads(Logistic& model, const Image& measures, const std::vector<int>& columns) {
  const std::size_t rows = measures.size().x;
  model.means.resize(columns.size());
  model.deviations.resize(columns.size());
  parallel_each(std::ssize(columns), 8, [&](std::int64_t feature) {
    double count = 0;
    double sum = 0;
    double squares = 0;
    for (const double value : measures.samples<float>().subspan(columns[feature] * rows, rows)) {
      if (!std::isfinite(value)) continue;
      ++count;
      sum += value;
      squares += value * value;
    }
    const double mean = sum / std::max(count, 1.0);
    const double variance = squares / std::max(count, 1.0) - mean * mean;
    model.means[feature] = static_cast<float>(mean);
    model.deviations[feature] = variance > 1e-12 * mean * mean + 1e-30 ? static_cast<float>(std::sqrt(variance)) : 1;
  });
}

/// The weighted mean of the examples' cross-entropies, and the penalty.
class Loss {
 public:
  Loss(const Examples& examples, const Logistic& model)
      : examples_(examples),
        rows_(examples.features + 1, examples.size()),
        shares_(Eigen::VectorXf::Map(examples.weights.data(), std::ssize(examples.weights))),
        // Neighbouring objects are alike, so the penalty never fades however many there are.
        penalty_(0.05F + 2 / static_cast<float>(examples.size())) {
    shares_ /= shares_.sum();
    rows_.setOnes();
    for (Eigen::Index example = 0; example < rows_.cols(); ++example) {
      for (int i = 0; i < examples.features; ++i)
        rows_(i, example) = standardised(examples.row(example)[i], model.means[i], model.deviations[i]);
    }
  }

  /// The weights have a column for each class.
  double operator()(const Eigen::MatrixXf& weights, Eigen::MatrixXf& gradient) const {
    gradient = penalty_ * weights;
    gradient.bottomRows(1).setZero();
    double loss = gradient.cwiseProduct(weights).sum() / 2;
    for (Eigen::Index example = 0; example < rows_.cols(); ++example) {
      Eigen::VectorXf chances(weights.cols());
      for (Eigen::Index own = 0; own < weights.cols(); ++own) chances[own] = weights.col(own).dot(rows_.col(example));
      chances = (chances.array() - chances.maxCoeff()).exp();
      chances /= chances.sum();
      loss -= shares_[example] * std::log(std::max(chances[examples_.class_of[example]], 1e-30F));
      chances[examples_.class_of[example]] -= 1;
      for (Eigen::Index own = 0; own < weights.cols(); ++own)
        gradient.col(own) += shares_[example] * chances[own] * rows_.col(example);
    }
    return loss;
  }

 private:
  const Examples& examples_;
  Eigen::MatrixXf rows_;  ///< A column for each example, which ends in 1.
  Eigen::VectorXf shares_;
  float penalty_;
};

float inner_product(const Eigen::MatrixXf& a, const Eigen::MatrixXf& b) { return a.cwiseProduct(b).sum(); }

/// A step, and what it did to the gradient.
using Secant = std::pair<Eigen::MatrixXf, Eigen::MatrixXf>;

/// The two loops of L-BFGS (Nocedal 1980). The latest secant comes first.
Eigen::MatrixXf descent_from(Eigen::MatrixXf direction, const std::deque<Secant>& secants) {
  std::vector<float> factors;
  for (const auto& [step, change] : secants) {
    factors.push_back(inner_product(step, direction) / inner_product(step, change));
    direction -= factors.back() * change;
  }
  if (!secants.empty())
    direction *= inner_product(secants[0].first, secants[0].second) / secants[0].second.squaredNorm();
  for (std::size_t i = secants.size(); i > 0; --i) {
    const auto& [step, change] = secants[i - 1];
    direction += (factors[i - 1] - inner_product(change, direction) / inner_product(step, change)) * step;
  }
  return -direction;
}

Eigen::MatrixXf minimum_of(const Loss& loss, Eigen::MatrixXf weights, const Context& context) {
  Eigen::MatrixXf gradient;
  double value = loss(weights, gradient);
  std::deque<Secant> secants;
  for (int iteration = 0; iteration < 200 && gradient.norm() > 1e-3; ++iteration) {
    context.check();
    Eigen::MatrixXf step = descent_from(gradient, secants);
    Eigen::MatrixXf next_gradient;
    double next = loss(weights + step, next_gradient);
    for (int halvings = 0; next > value + 1e-4 * inner_product(gradient, step); ++halvings) {
      // What is left is lost in rounding.
      if (halvings == 20) return weights;
      step /= 2;
      next = loss(weights + step, next_gradient);
    }
    if (inner_product(step, next_gradient - gradient) > 0) secants.emplace_front(step, next_gradient - gradient);
    if (secants.size() > 10) secants.pop_back();
    weights += step;
    gradient = next_gradient;
    value = next;
  }
  return weights;
}

}  // namespace

Logistic fit_logistic(const Examples& examples, const Image& measures, const std::vector<int>& columns,
                      const Context& context) {
  Logistic model;
  measure_spreads(model, measures, columns);
  const Eigen::MatrixXf weights =
      minimum_of(Loss(examples, model), Eigen::MatrixXf::Zero(examples.features + 1, examples.classes), context);
  model.weights.assign(weights.data(), weights.data() + weights.size());
  return model;
}

std::vector<Vote> logistic_votes(const Logistic& model, const Image& measures, const std::vector<int>& columns,
                                 const Context& context) {
  const std::int64_t rows = measures.size().x;
  const std::int64_t width = std::ssize(columns) + 1;
  const auto weights = Eigen::MatrixXf::Map(model.weights.data(), width, std::ssize(model.weights) / width);
  const auto values = measures.samples<float>();
  std::vector<Vote> votes(rows);
  const auto vote_on = [&](std::int64_t begin, std::int64_t end) {
    Eigen::MatrixXf scores = weights.bottomRows(1).replicate(end - begin, 1);
    Eigen::VectorXf feature(end - begin);
    for (std::int64_t i = 0; i + 1 < width; ++i) {
      for (std::int64_t row = begin; row < end; ++row)
        feature[row - begin] = standardised(values[columns[i] * rows + row], model.means[i], model.deviations[i]);
      for (Eigen::Index own = 0; own < scores.cols(); ++own) scores.col(own) += weights(i, own) * feature;
    }
    for (std::int64_t row = begin; row < end; ++row) {
      if (!has_value(values[columns[0] * rows + row])) continue;
      const float best = scores.row(row - begin).maxCoeff(&votes[row].winner);
      votes[row].share = 1 / (scores.row(row - begin).array() - best).exp().sum();
    }
  };
  parallel_for(rows, 512, vote_on, context.stop);
  return votes;
}

}  // namespace tessera::classify
