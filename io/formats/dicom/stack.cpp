#include "io/formats/dicom/stack.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <set>

#include "core/base/text.hpp"

namespace tessera::io {
namespace {

bool lie_alike(const Slice& a, const Slice& b) {
  const auto near = [](const auto& p, const auto& q) {
    return p && q ? std::abs((*p)[0] / (*q)[0] - 1) + std::abs((*p)[1] / (*q)[1] - 1) < 1e-3 : !p && !q;
  };
  return a.position.has_value() == b.position.has_value() && a.columns == b.columns && a.rows == b.rows &&
         near(a.spacing, b.spacing) &&
         length(a.along_row - b.along_row) + length(a.along_column - b.along_column) < 0.01;
}

/// Instance numbers are often jumbled, so all that tells of time or contrast comes before them.
auto time_order(const Slice& slice) {
  return std::tie(slice.acquisition, slice.dimensions, slice.b_value, slice.trigger_time, slice.file->instance_number,
                  slice.file->instance_uid, slice.file->path, slice.frame);
}

Stack by_position(std::vector<Slice> slices) {
  const auto height = [normal = slices[0].normal()](const Slice& slice) { return dot(slice.origin(), normal); };
  std::ranges::sort(slices, {}, height);
  Stack stack;
  for (Slice& slice : slices) {
    if (stack.positions.empty() || height(slice) - height(stack.positions.back()[0]) > 1e-3)
      stack.positions.emplace_back();
    stack.positions.back().push_back(std::move(slice));
  }
  for (auto& repeats : stack.positions) std::ranges::sort(repeats, {}, time_order);
  return stack;
}

/// One group for each echo time if any position has several. Otherwise the time may differ from slice to slice.
std::vector<std::vector<Slice>> by_echo(std::vector<Slice> slices) {
  std::map<double, std::vector<Slice>> echoes;
  const auto has_echoes = [](const std::vector<Slice>& repeats) {
    std::set<double> times;
    for (const Slice& slice : repeats) times.insert(slice.echo_time);
    // Maps that were computed from the echoes have a time of 0.
    times.erase(0);
    return times.size() > 1;
  };
  const bool several = std::ranges::any_of(by_position(slices).positions, has_echoes);
  for (Slice& slice : slices) echoes[several ? slice.echo_time : 0].push_back(std::move(slice));
  std::vector<std::vector<Slice>> groups;
  for (auto& entry : echoes) groups.push_back(std::move(entry.second));
  return groups;
}

/// Takes out the slices that keep the positions from having as many each: the acquisitions that do not cover them all,
/// or else the later repeats.
std::vector<Slice> trim_ragged(Stack& stack) {
  const auto count = [](const auto& repeats) { return repeats.size(); };
  const auto is_even = [&](const Stack& one) {
    return count(std::ranges::min(one.positions, {}, count)) == count(std::ranges::max(one.positions, {}, count));
  };
  if (stack.is_segmentation() || is_even(stack)) return {};
  std::map<int, std::set<const void*>> covered;
  for (const auto& repeats : stack.positions) {
    for (const Slice& slice : repeats) covered[slice.acquisition].insert(&repeats);
  }
  Stack whole = stack;
  std::vector<Slice> rest;
  for (auto& repeats : whole.positions) {
    const auto partial = [&](const Slice& slice) { return covered[slice.acquisition].size() < whole.positions.size(); };
    std::ranges::copy_if(repeats, std::back_inserter(rest), partial);
    std::erase_if(repeats, partial);
  }
  if (!whole.positions[0].empty() && is_even(whole)) {
    stack = std::move(whole);
    return rest;
  }
  rest.clear();
  const std::size_t fewest = count(std::ranges::min(stack.positions, {}, count));
  for (auto& repeats : stack.positions) {
    rest.insert(rest.end(), repeats.begin() + static_cast<std::ptrdiff_t>(fewest), repeats.end());
    repeats.resize(fewest);
  }
  return rest;
}

void add_stacks(std::vector<Slice> alike, std::vector<Stack>& stacks) {
  std::vector<std::vector<Slice>> echoes = by_echo(std::move(alike));
  for (std::size_t i = 0; i < echoes.size(); ++i) {
    std::vector<Slice> rest = std::move(echoes[i]);
    for (bool ragged = false; !rest.empty();) {
      Stack& stack = stacks.emplace_back(by_position(std::move(rest)));
      rest = trim_ragged(stack);
      ragged = ragged || !rest.empty();
      stack.ragged = ragged;
      stack.echo = echoes.size() > 1 ? static_cast<int>(i) + 1 : stack.first().file->echo;
    }
  }
}

double tilt_of(Vec3 step, Vec3 normal) {
  return std::acos(std::min(1.0, dot(unit(step), normal))) * 180 / std::numbers::pi;
}

/// The times of some repeats by one clock, in ms from the first; none unless they rise.
std::vector<double> rising_times(const std::vector<Slice>& repeats, double Slice::* clock, double ms_in_unit) {
  std::vector<double> times;
  for (const Slice& slice : repeats) {
    const double time = std::round((slice.*clock - repeats[0].*clock) * ms_in_unit * 100) / 100;
    if (!times.empty() && !(time > times.back())) return {};
    times.push_back(time);
  }
  return times;
}

/// A heart's phases go by the trigger, and other repeats by when they were acquired.
void time_frames(const std::vector<Slice>& repeats, Timeline& timeline) {
  std::vector<double> times = rising_times(repeats, &Slice::trigger_time, 1);
  if (!times.empty()) timeline.first_frame_ms = repeats[0].trigger_time;
  if (times.empty()) times = rising_times(repeats, &Slice::acquired, 1000);
  // Where all volumes of an MRI series have the series' own time, one is acquired in each repetition. A
  // short one is that of a single line, and tells nothing.
  if (times.empty() && repeats[0].repetition_time >= 200) timeline.frame_ms = repeats[0].repetition_time;
  if (times.empty()) return;
  timeline.frame_ms = times.back() / static_cast<double>(times.size() - 1);
  timeline.frame_times = std::move(times);
}

/// None unless some frame is weighted.
std::vector<Weighting> gradients_of(const std::vector<Slice>& repeats) {
  std::vector<Weighting> gradients;
  for (const Slice& slice : repeats) gradients.push_back(slice.gradient.value_or(Weighting()));
  const bool weighted = std::ranges::any_of(gradients, [](const Weighting& one) { return one.b_value > 0; });
  return weighted ? gradients : std::vector<Weighting>();
}

}  // namespace

Geometry Stack::geometry() const {
  const Slice& slice = first();
  const auto spacing = slice.spacing.value_or(std::array{1.0, slice.aspect});
  Geometry result{{{slice.along_row * spacing[0], slice.along_column * spacing[1], slice.normal() * slice.thickness},
                   slice.origin()},
                  slice.spacing ? Space::patient : Space::pixels,
                  {}};
  result.oriented = slice.position.has_value();
  // Slices may be thicker than they are apart, and a segment's frame covers only its own.
  if (is_segmentation() && slice.stated_step > 0) result.to_world.axes[2] = slice.normal() * slice.stated_step;
  if (positions.size() == 1) return result;
  const Vec3 step = (positions.back()[0].origin() - slice.origin()) * (1.0 / (size().z - 1));
  // Less than this is the rounding of the positions, and would make exports needlessly sheared.
  result.to_world.axes[2] = tilt_of(step, slice.normal()) > 0.05 ? step : slice.normal() * dot(step, slice.normal());
  return result;
}

bool Stack::is_uneven() const {
  const double step = height(positions.size() - 1) / std::max(1, size().z - 1);
  for (int z = 1; z < size().z && !is_segmentation(); ++z) {
    if (std::abs(height(z) - step * z) > 0.05 * step) return true;
  }
  return false;
}

Metadata Stack::metadata() const {
  Metadata result = positions[positions.size() / 2][0].file->metadata;
  if (frames() > 1 && result.frame_ms == 0) time_frames(positions[positions.size() / 2], result);
  result.gradients = gradients_of(positions[positions.size() / 2]);
  const Affine to_world = geometry().to_world;
  const Affine to_index = to_world.inverse();
  const auto warn = [&](bool needed, std::string words) {
    if (needed) result.warnings.push_back(std::move(words));
  };
  const auto astray = [&](const auto& repeats) {
    return std::hypot(to_index(repeats[0].origin()).x, to_index(repeats[0].origin()).y) > 1;
  };
  const double tilt = tilt_of(to_world.axes[2], first().normal());
  warn(!first().spacing, "The file gives no pixel size, so distances are in pixels.");
  warn(!first().position && (result.modality == "CT" || result.modality == "MR"),
       "The file does not give its orientation in the patient.");
  warn(tilt > 0.5, text("The slices are tilted by {:.1f} degrees; the shear is kept.", tilt));
  warn(is_uneven(),
       text("The slices are unevenly spaced, or some are missing; they were interpolated to every {:.3g} mm.",
            dot(to_world.axes[2], first().normal())));
  warn(std::ranges::any_of(positions, astray),
       "Some slices are shifted sideways against the others; they are shown stacked in line.");
  const auto lacks_direction = [](const Weighting& one) { return one.b_value > 0 && one.direction == Vec3(); };
  // A tensor takes six directions. Fewer frames without one are trace images.
  warn(std::ranges::count_if(result.gradients, lacks_direction) >= 6,
       "The file gives b-values, but no diffusion directions in a form that Tessera knows.");
  warn(ragged,
       "Some positions occur more often than others in this series, so it was split; check that its frames belong "
       "together.");
  return result;
}

std::vector<Stack> group_into_stacks(std::vector<Slice> slices) {
  std::map<std::pair<std::string, const void*>, std::vector<std::vector<Slice>>> groups;
  std::set<std::tuple<std::string, int, int, double, double, double>> seen;
  for (Slice& slice : slices) {
    // Anonymisers sometimes give all slices one UID, so a copy must also lie at the same place.
    const ImageFile& file = *slice.file;
    const Vec3 at = slice.origin();
    if (!file.instance_uid.empty() &&
        !seen.emplace(file.series + file.instance_uid, file.instance_number, slice.frame, at.x, at.y, at.z).second)
      continue;
    auto& alike = groups[{file.series, slice.position ? nullptr : &file}];
    const auto home = std::ranges::find_if(alike, [&](const auto& group) { return lie_alike(group[0], slice); });
    (home == alike.end() ? alike.emplace_back() : *home).push_back(std::move(slice));
  }
  std::vector<Stack> stacks;
  for (auto& [key, alike] : groups) {
    for (std::vector<Slice>& group : alike) add_stacks(std::move(group), stacks);
  }
  std::ranges::stable_sort(stacks, {}, [](const Stack& stack) {
    return std::tuple_cat(std::tie(stack.first().file->series, stack.echo), time_order(stack.first()));
  });
  return stacks;
}

}  // namespace tessera::io
