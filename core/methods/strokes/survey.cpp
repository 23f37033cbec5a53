#include "core/methods/strokes/survey.hpp"

#include <set>

#include "core/compute/quantiles.hpp"

namespace tessera::strokes {

double Survey::shrinkage() const {
  if (chances.empty()) return 0;
  const auto filled = std::ranges::count_if(chances, [](float chance) { return chance > 0.5F; });
  const double fill = static_cast<double>(filled) / static_cast<double>(chances.size());
  constexpr double ramp = 0.1;
  // Among neighbours an object's share of the loops is uncertain, and a thin one seems to fill little of them.
  const double firm_hold = has_neighbours ? 0.7 : 0.8;
  return std::clamp(std::min(firm_hold - hold, 0.5 - fill) / ramp, 0.0, 1.0);
}

double Survey::level() const {
  // People draw a loop with a little under half of it on the object. The level lies half way, on a scale of ratios,
  // between what would give that and what is usual.
  constexpr double usual = 0.22;
  std::vector<float> ranked = chances;
  return std::clamp(std::sqrt(usual * compute::quantile(ranked, 0.6)), has_neighbours ? 0.2 : 0.01, 0.5);
}

std::vector<Survey> surveys_of(int objects, Extent size, const std::vector<int>& looped, const std::vector<Mark>& marks,
                               const CellReadings& readings) {
  const std::size_t count = readings.claims.size();
  std::vector<Survey> surveys(
      objects + 1, {.bands = std::vector<Appearance>(readings.values.size() / count), .has_neighbours = objects > 1});
  const auto note = [&](Object object, std::vector<float> Appearance::* part, std::size_t reading) {
    for (Appearance& band : surveys[object].bands) {
      (band.*part).push_back(readings.values[reading]);
      reading += count;
    }
  };
  std::set<Object> in_loops;
  for (const Mark& mark : marks) {
    if (std::ranges::binary_search(looped, mark.cell)) in_loops.insert(mark.object);
  }
  for (std::size_t i = 0; i < looped.size(); ++i) {
    const auto [object, chance] = readings.claims[i];
    // It would only be the margin of a neighbour's loop.
    if (!in_loops.contains(object)) continue;
    surveys[object].looped.push_back(looped[i]);
    surveys[object].chances.push_back(chance);
    note(object, &Appearance::looped, i);
  }
  for (std::size_t i = 0; i < marks.size(); ++i) {
    const std::size_t reading = looped.size() + i;
    if (marks[i].object != 0) note(marks[i].object, &Appearance::line, reading);
    // A background mark is part of the loop of the object whose looped cells it touches.
    for (int face = 0; face < face_count && marks[i].object == 0; ++face) {
      const Voxel next = across_face(size.voxel(marks[i].cell), face);
      const auto found = std::ranges::lower_bound(looped, size.offset(next));
      if (!size.contains(next) || found == looped.end() || *found != size.offset(next)) continue;
      note(readings.claims[found - looped.begin()].object, &Appearance::loop, reading);
      break;
    }
  }
  return surveys;
}

}  // namespace tessera::strokes
