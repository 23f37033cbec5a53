#include "core/methods/multires/reference.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/crop.hpp"
#include "core/labels/label_sums.hpp"
#include "core/labels/overlap.hpp"

namespace tessera::multires {
namespace {

/// Pixels by segment.
using Shares = std::map<Label, double>;

Match match_level(const Cut& cut, const std::vector<double>& finest_sizes, const std::map<Label, Shares>& objects,
                  int least_pixels) {
  std::vector<double> sizes(cut.regions + std::size_t{1});
  std::vector<double> errors;
  for (std::size_t i = 1; i < finest_sizes.size(); ++i) sizes[cut.region_of[i]] += finest_sizes[i];
  Match result;
  for (const auto& object : objects) {
    Shares shares;
    Overlap inside;
    for (const auto& [segment, pixels] : object.second) {
      shares[cut.region_of[segment]] += pixels;
      inside.truth += pixels;
    }
    if (inside.truth < least_pixels) continue;
    for (const auto& [segment, pixels] : shares) {
      if (2 * pixels <= sizes[segment]) continue;
      inside.found += sizes[segment];
      inside.both += pixels;
    }
    const auto [segment, both] = *std::ranges::max_element(shares, {}, &Shares::value_type::second);
    errors.push_back((inside.truth + sizes[segment] - 2 * both) / inside.truth);
    result.rbsb += errors.back();
    result.achievable_iou += inside.iou();
  }
  if (errors.empty()) throw Error(text("no reference object has {} pixels or more on the image's data", least_pixels));
  std::ranges::sort(errors);
  const int count = static_cast<int>(errors.size());
  return {count, result.rbsb / count, (errors[count / 2] + errors[(count - 1) / 2]) / 2, result.achievable_iou / count};
}

}  // namespace

std::vector<Match> match(const Result& result, const Image& reference, int least_pixels) {
  if (reference.size() != result.labels.size()) throw Error("the reference is not on the image's grid");
  const auto labels = result.labels.samples<Label>();
  std::vector<double> sizes(result.levels.at(0).cut->region_of.size());
  std::map<Label, Shares> objects;
  with_labels(reference, [&](auto wanted) {
    for (std::size_t i = 0, end = 0; i < labels.size(); i = end) {
      while (end < labels.size() && labels[end] == labels[i] && wanted[end] == wanted[i]) ++end;
      sizes[labels[i]] += static_cast<double>(end - i);
      if (wanted[i] != 0 && labels[i] != 0) objects[wanted[i]][labels[i]] += static_cast<double>(end - i);
    }
  });
  std::vector<Match> matches;
  for (const Level& level : result.levels) matches.push_back(match_level(*level.cut, sizes, objects, least_pixels));
  return matches;
}

double mean_deviation(const Image& labels, const Image& image) {
  double spread = 0;
  double area = 0;
  for (int band = 0; band < image.channels(); ++band) {
    sum_labels(labels, channel_of(image.frame(0), band)).for_each([&](Label, const LabelSums& sums) {
      if (sums.measured > 0) spread += sums.deviation() * static_cast<double>(sums.measured);
      area += static_cast<double>(sums.measured);
    });
  }
  return spread / area;
}

Params fit(const Image& image, const Image& reference, int least_pixels, Params params, Context& context,
           BackendFactory backend) {
  constexpr std::array shapes{0.1, 0.3, 0.5, 0.7, 0.9};
  constexpr std::array compactnesses{0.1, 0.3, 0.7, 0.9};
  Params trial = params;
  trial.segments = {};
  trial.coarser = 0;
  trial.scales.clear();
  for (int step = -18; step <= 24; ++step) trial.scales.push_back(params.scales.at(0) * std::exp2(step / 6.0));
  double lowest = INFINITY;
  double done = 0;
  const auto attempt = [&](double shape, double compactness) {
    trial.shape = shape;
    trial.compactness = compactness;
    Context quiet = context.quiet();
    const Result result = segment(image, trial, quiet, backend);
    context.timing.upload_ms += quiet.timing.upload_ms;
    context.timing.download_ms += quiet.timing.download_ms;
    const std::vector<Match> matches = match(result, reference, least_pixels);
    const auto best = std::ranges::min_element(matches, {}, &Match::rbsb);
    if (best->rbsb < lowest) {
      lowest = best->rbsb;
      params.shape = shape;
      params.compactness = compactness;
      params.scales = {result.levels[best - matches.begin()].scale};
    }
    context.report("Fitting the reference", ++done / (shapes.size() + compactnesses.size()));
  };
  for (const double shape : shapes) attempt(shape, 0.5);
  for (const double compactness : compactnesses) attempt(params.shape, compactness);
  params.segments = {};
  return params;
}

}  // namespace tessera::multires
