#include "core/methods/predict/scores.hpp"

#include <regex>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace tessera::predict {
namespace {

using network::Shape;
using network::Tensor;

Tensor transposed(const Tensor& matrix, std::int64_t rows) {
  const std::int64_t columns = std::ssize(matrix.floats) / rows;
  std::vector<float> values(matrix.floats.size());
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t column = 0; column < columns; ++column)
      values[column * rows + row] = matrix.floats[row * columns + column];
  }
  return Tensor::of({columns, rows}, std::move(values));
}

Tensor one_hot(const Tensor& numbers, std::int64_t classes) {
  const std::int64_t cells = std::ssize(numbers.floats);
  std::vector<float> values(classes * cells);
  for (std::int64_t cell = 0; cell < cells; ++cell) {
    const auto number = static_cast<std::int64_t>(numbers.floats[cell]);
    if (number < 0 || number >= classes)
      throw Error(text("the network gives the class number {}; list all its \"classes\" in a description", number));
    values[number * cells + cell] = 1;
  }
  return Tensor::of({classes, cells}, std::move(values));
}

std::string shape_text(const Shape& shape) {
  std::vector<std::string> lengths;
  for (const std::int64_t length : shape) lengths.push_back(std::to_string(length));
  return joined(lengths, " x ");
}

bool names_background(const std::string& name) {
  return name.size() < 100 &&
         std::regex_match(
             name,
             std::regex(
                 "[ _]*(back_?ground|bg|none|nothing|unlabell?ed|no[ _]?data|void|not?[ _-].*|non[ _-].*|0?)[ _]*",
                 std::regex::icase));
}

}  // namespace

Tensor as_input(Tensor window, const InputForm& form, const Shape& sides) {
  const std::int64_t channels = window.shape[0];
  if (form.channels_last) window = transposed(window, channels);
  window.shape = sides;
  window.shape.insert(form.channels_last ? window.shape.end() : window.shape.begin(), channels);
  window.shape.insert(window.shape.begin(), 1);
  return window;
}

Tensor as_scores(Tensor output, bool holds_classes, const InputForm& form, const Shape& sides,
                 const Convention& convention) {
  const std::int64_t cells = network::element_count(sides);
  const Shape& shape = output.shape;
  const auto has_sides_from = [&](std::int64_t axis) {
    return axis >= 0 && axis + std::ssize(sides) <= std::ssize(shape) &&
           std::equal(sides.begin(), sides.end(), shape.begin() + axis);
  };
  const std::int64_t spare = std::ssize(shape) - std::ssize(sides);
  const bool is_last = spare == 2 && has_sides_from(1) && (form.channels_last || !has_sides_from(2));
  if (spare > 2 || (!is_last && !has_sides_from(spare)) || output.floats.empty())
    throw Error(text("the network gives {} for a window of {}, and not a score for each class and voxel",
                     shape_text(shape), shape_text(sides)));
  if (!std::ranges::all_of(output.floats, [](float score) { return std::isfinite(score); }))
    throw Error("the network gives values that are not numbers; check the scaling in its description");
  const std::int64_t classes = std::ssize(output.floats) / cells;
  if (classes > 0xFFFE) throw Error(text("the network has {} classes, which is too many", classes));
  if (holds_classes && classes == 1) return one_hot(output, std::max<std::int64_t>(std::ssize(convention.classes), 2));
  if (is_last) return transposed(output, cells);
  output.shape = {classes, cells};
  return output;
}

Decision::Decision(const Tensor& scores, const Convention& convention) {
  const std::int64_t classes = scores.shape[0];
  std::vector<std::string> names = convention.classes;
  if (classes <= 2 && names.size() == 1) names.insert(names.begin(), "background");
  if (!names.empty() && std::ssize(names) != std::max<std::int64_t>(classes, 2))
    throw Error(text("the network gives {} class{}, and {} are named; the background counts too", classes,
                     classes == 1 ? "" : "es", names.size()));
  if (classes > 1 && !names.empty() && !names_background(names[0])) first_label_ = 1;
  for (Label number = 1 - first_label_; number < std::max<std::int64_t>(classes, 2); ++number) {
    const Label label = number + first_label_;
    styles_[label] = {names.empty() ? text("Class {}", label) : names[number], default_colour(label)};
  }
  const auto [low, high] = std::ranges::minmax(scores.floats);
  const bool are_probabilities = low >= 0 && high <= 1;
  const double threshold = convention.threshold.value_or(classes == 1 ? 0.5 : 0);
  if (are_probabilities && threshold > 0) least_ = static_cast<float>(threshold);
  if (!are_probabilities && classes == 1) least_ = static_cast<float>(std::log(threshold / (1 - threshold)));
}

Label Decision::operator()(std::span<const float> scores) const {
  const auto best = std::ranges::max_element(scores);
  if (*best <= least_) return 0;
  return scores.size() == 1 ? 1 : first_label_ + static_cast<Label>(best - scores.begin());
}

}  // namespace tessera::predict
