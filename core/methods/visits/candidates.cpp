#include "core/methods/visits/candidates.hpp"

#include <utility>

#include "core/base/text.hpp"
#include "core/labels/axial_diameters.hpp"
#include "core/labels/run_components.hpp"

namespace tessera::visits {
namespace {

/// About a ball of 3 mm, the least that is read as a lesion.
constexpr double least_mm3 = 15;

const char* kind_of_change(bool rose, bool seeks_bright, bool at_both_visits) {
  if (!seeks_bright) return rose ? "brighter" : "darker";
  if (!at_both_visits) return rose ? "new" : "gone";
  return rose ? "enlarging" : "shrinking";
}

// `signs_of(run)` gives those of a run's voxels.

/// Without the halo that the blur leaves around a strong change.
Runs without_halo(const Runs& runs, const auto& signs_of) {
  constexpr float share_of_peak = 0.25F;
  float peak = 0;
  for (const LabelRun& run : runs) {
    for (const Sign& sign : signs_of(run)) peak = std::max(peak, std::abs(sign.difference));
  }
  Runs kept;
  for (const LabelRun& run : runs) {
    bool goes_on = false;
    for (std::int64_t voxel = run.first; const Sign& sign : signs_of(run)) {
      const bool stays = std::abs(sign.difference) >= share_of_peak * peak;
      if (stays && !goes_on) kept.push_back({voxel, 0, run.label});
      if (stays) ++kept.back().count;
      goes_on = stays;
      ++voxel;
    }
  }
  return kept;
}

std::optional<Candidate> candidate_from(const Runs& runs, const Problem& problem, const auto& signs_of) {
  const double voxel_mm3 = problem.first.geometry().voxel_volume();
  const auto voxels = static_cast<double>(voxels_in(runs));
  if (voxels * voxel_mm3 < least_mm3) return {};
  Candidate candidate{{}, {}, runs[0].label == 1};
  bool is_decisive = false;
  double by_lesion = 0;
  double bright = 0;
  for (const LabelRun& run : runs) {
    for (const Sign& sign : signs_of(run)) {
      is_decisive = is_decisive || sign.is_decisive;
      by_lesion += sign.is_by_lesion ? 1 : 0;
      bright += sign.was_bright ? 1 : 0;
      candidate.score += std::pow(std::max(0.0, sign.excess - 1.0), 2) * voxel_mm3;
    }
  }
  if (!is_decisive) return {};
  candidate.kind =
      kind_of_change(candidate.rose, problem.seeks_bright, by_lesion >= voxels / 40 || bright >= voxels / 4);
  candidate.runs = without_halo(runs, signs_of);
  for (const LabelRun& run : candidate.runs) {
    for (const Sign& sign : signs_of(run)) candidate.difference += sign.difference;
  }
  candidate.difference /= static_cast<double>(voxels_in(candidate.runs));
  return candidate;
}

}  // namespace

std::vector<Candidate> candidates_in(const Subtraction& subtraction, const Problem& problem) {
  std::vector<Candidate> candidates;
  std::size_t signs_before = 0;
  for (const auto& [direction, runs] : subtraction.differing) {
    std::vector<std::size_t> starts;
    for (const LabelRun& run : runs) starts.push_back(std::exchange(signs_before, signs_before + run.count));
    const auto signs_of = [&](const LabelRun& run) {
      const auto whole = std::ranges::upper_bound(runs, run.first, {}, &LabelRun::first) - 1;
      return std::span(subtraction.signs).subspan(starts[whole - runs.begin()] + run.first - whole->first, run.count);
    };
    for (const Runs& component : components_of(runs, problem.first.size())) {
      if (auto candidate = candidate_from(component, problem, signs_of)) candidates.push_back(std::move(*candidate));
    }
  }
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::score);
  return candidates;
}

Labels labels_of(const std::vector<Candidate>& candidates, const Image& grid) {
  constexpr Colour warm = 0xFF7A45;
  constexpr Colour cool = 0x4CC2FF;
  Labels labels{Image::zeros(label_type(candidates.size()), grid.size(), grid.geometry()), {}, "Candidate"};
  for (Label number = 1; Candidate candidate : candidates) {
    for (LabelRun& run : candidate.runs) run.label = number;
    paint_runs(labels.image, candidate.runs);
    candidate.kind[0] = static_cast<char>(std::toupper(candidate.kind[0]));
    labels.styles[number] = {text("{} {}", candidate.kind, number), candidate.rose ? warm : cool};
    ++number;
  }
  return labels;
}

Table table_of(const std::vector<Candidate>& candidates, const Image& grid) {
  Table table;
  for (const char* title :
       {"label", "kind", "volume_ml", "long_axis_mm", "short_axis_mm", "difference", "score", "x_mm", "y_mm", "z_mm"})
    table.columns.push_back({title, {}});
  for (double number = 1; const Candidate& candidate : candidates) {
    const Measurement calipers = axial_diameters(candidate.runs, grid);
    const Vec3 centre = (calipers.points[0] + calipers.points[1]) * 0.5;
    const double volume_ml = static_cast<double>(voxels_in(candidate.runs)) * grid.geometry().voxel_volume() / 1000;
    table.columns[0].values.push_back(number++);
    table.columns[1].words.push_back(candidate.kind);
    for (int column = 2; const double value : {volume_ml, long_axis(calipers), short_axis(calipers),
                                               candidate.difference, candidate.score, centre.x, centre.y, centre.z})
      table.columns[column++].values.push_back(std::round(value * 1e4) / 1e4);
  }
  return table;
}

}  // namespace tessera::visits
