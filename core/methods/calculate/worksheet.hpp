#pragma once

#include <map>

#include "core/methods/calculate/calculate.hpp"

namespace tessera::calculate {

/// The variables of an expression over images with any number of frames, and the means to work it out.
class Worksheet {
 public:
  /// The images lie on one grid, and have one frame or all the same number.
  Worksheet(std::vector<Image> images, Engines engines, Context& context);

  const Image& image(int index) const { return images_.at(index); }
  /// The first of the images with most frames.
  const Image& series() const { return images_.at(series_); }

  // These give a new variable.
  int add_band(Operand band);
  /// It has the same value all over a frame: one for all, or one for each.
  int add_numbers(std::vector<float> by_frame);

  /// For the parser. What they reduce is worked out at once. A statistic of the whole image is of each frame alone,
  /// over the voxels where the first image has data.
  Reducers reducers();
  /// It has frames if any of its variables has.
  Calculated result_of(const Expression& expression) const { return over(expression, frames_of(expression)); }

 private:
  int add_image(Image image);
  int frames_of(const Expression& expression) const;
  Calculation in_frame(Expression expression, int frame) const;
  Calculated over(const Expression& expression, int frames) const;
  int add_statistic(const Expression& expression, std::optional<double> percentile);
  int add_reduction(FrameReduction reduction, const std::vector<Expression>& arguments);
  int add_frame(const Expression& expression, int frame);

  std::vector<Image> images_;
  std::ptrdiff_t series_;
  std::vector<std::variant<Operand, std::vector<float>>> variables_;
  Engines engines_;
  Context& context_;
};

}  // namespace tessera::calculate
