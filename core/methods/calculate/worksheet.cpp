#include "core/methods/calculate/worksheet.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/compute/quantiles.hpp"
#include "core/task/part_steps.hpp"

namespace tessera::calculate {
namespace {

/// A mask takes data only from the first input, and must hold for the statistics of all.
Calculation where_first_has_data(Calculation calculation) {
  const ExpressionStep first{Operation::variable, 0, static_cast<int>(calculation.operands.size())};
  calculation.operands.emplace_back();
  calculation.expression.insert(calculation.expression.end(),
                                {first, {Operation::constant, 0}, {Operation::multiply}, {Operation::add}});
  return calculation;
}

}  // namespace

Worksheet::Worksheet(std::vector<Image> images, Engines engines, Context& context)
    : images_(std::move(images)),
      series_(std::ranges::max_element(images_, {}, &Image::frames) - images_.begin()),
      engines_(engines),
      context_(context) {}

int Worksheet::add_band(Operand band) {
  variables_.emplace_back(band);
  return static_cast<int>(variables_.size()) - 1;
}

int Worksheet::add_numbers(std::vector<float> by_frame) {
  variables_.emplace_back(std::move(by_frame));
  return static_cast<int>(variables_.size()) - 1;
}

int Worksheet::add_image(Image image) {
  images_.push_back(std::move(image));
  return add_band({static_cast<int>(images_.size()) - 1, 0});
}

int Worksheet::frames_of(const Expression& expression) const {
  int frames = 1;
  for (const ExpressionStep& step : expression) {
    if (step.operation != Operation::variable) continue;
    const auto& variable = variables_.at(step.variable);
    const auto* numbers = std::get_if<std::vector<float>>(&variable);
    frames = std::max(frames,
                      numbers ? static_cast<int>(numbers->size()) : image(std::get<Operand>(variable).image).frames());
  }
  return frames;
}

Calculation Worksheet::in_frame(Expression expression, int frame) const {
  Calculation calculation{{}, {}, {frame_for(image(0), frame)}};
  std::map<int, int> places{{0, 0}};
  for (ExpressionStep& step : expression) {
    if (step.operation != Operation::variable) continue;
    if (const auto* numbers = std::get_if<std::vector<float>>(&variables_.at(step.variable))) {
      step = {Operation::constant, numbers->at(numbers->size() > 1 ? frame : 0)};
      continue;
    }
    const Operand band = std::get<Operand>(variables_[step.variable]);
    if (places.emplace(band.image, places.size()).second)
      calculation.images.push_back(frame_for(image(band.image), frame));
    step.variable = static_cast<int>(calculation.operands.size());
    calculation.operands.push_back({places.at(band.image), band.channel});
  }
  calculation.expression = std::move(expression);
  return calculation;
}

Calculated Worksheet::over(const Expression& expression, int frames) const {
  std::vector<Image> results;
  Figures figures;
  for (int frame = 0; frame < frames; ++frame) {
    context_.check();
    const Calculated own = engines_.calculate(in_frame(expression, frame), context_);
    results.push_back(own.result);
    figures.add(own.figures);
  }
  Image all = as_frames(results, context_);
  if (frames > 1) inherit_times(all, series());
  return {all, figures};
}

int Worksheet::add_statistic(const Expression& expression, std::optional<double> percentile) {
  std::vector<float> by_frame;
  for (int frame = 0; frame < frames_of(expression); ++frame) {
    const auto [values, figures] = engines_.calculate(where_first_has_data(in_frame(expression, frame)), context_);
    const auto mean = static_cast<float>(figures.sum / static_cast<double>(figures.count));
    by_frame.push_back(percentile ? compute::exact_quantile(values.samples<float>(), *percentile / 100) : mean);
  }
  if (std::ranges::none_of(by_frame, has_value))
    throw Error("a mean, median or percentile in the expression has no value to go by");
  return add_numbers(by_frame);
}

int Worksheet::add_reduction(FrameReduction reduction, const std::vector<Expression>& arguments) {
  const int frames = series().frames();
  if (frames == 1) throw Error("the expression goes over frames, and the image has only one");
  const Image against = arguments.size() > 1 ? over(arguments[1], frames).result : Image();
  return add_image(engines_.reduce(reduction, over(arguments[0], frames).result, against, context_));
}

int Worksheet::add_frame(const Expression& expression, int frame) {
  const int frames = series().frames();
  if (frame >= frames || frame < -frames)
    throw Error(text("the expression needs frame {}, and they run from 0 to {}", frame, frames - 1));
  return add_image(engines_.calculate(in_frame(expression, (frame + frames) % frames), context_).result);
}

Reducers Worksheet::reducers() {
  return {std::bind_front(&Worksheet::add_statistic, this), std::bind_front(&Worksheet::add_reduction, this),
          std::bind_front(&Worksheet::add_frame, this)};
}

}  // namespace tessera::calculate
