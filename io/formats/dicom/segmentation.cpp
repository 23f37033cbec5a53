#include <algorithm>
#include <map>
#include <ranges>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "core/labels/layering.hpp"
#include "io/formats/dicom/stack.hpp"

namespace tessera::io {
namespace {

double smallest_gap(const Stack& stack) {
  double smallest = INFINITY;
  for (int z = 1; z < stack.size().z; ++z) smallest = std::min(smallest, stack.height(z) - stack.height(z - 1));
  return smallest;
}

/// Empty frames are left out of a file, so the grid's step is the stated one if that fits, or else the smallest gap.
/// If neither does, the series was uneven, and there is nothing.
std::optional<double> step_of(const Stack& stack) {
  const double smallest = smallest_gap(stack);
  const double span = stack.height(stack.size().z - 1);
  for (const double rough :
       {stack.first().stated_step, stack.first().thickness > smallest / 1.5 ? 0 : stack.first().thickness, smallest}) {
    const double step = span / std::round(span / rough);
    bool fits = rough > 0 && std::abs(step / rough - 1) < 0.02 && span / step < 100'000;
    for (int z = 1; fits && z < stack.size().z; ++z)
      fits = std::abs(std::remainder(stack.height(z), step)) < 0.1 * step;
    if (fits) return step;
  }
  return {};
}

/// For each slice of the grid, the position that fills it, or -1.
std::vector<int> positions_for(const Stack& stack) {
  const int count = stack.size().z;
  if (count == 1) return {0};
  const double span = stack.height(count - 1);
  if (const auto step = step_of(stack)) {
    std::vector<int> filling(std::lround(span / *step) + 1, -1);
    for (int z = 0; z < count; ++z) filling[std::lround(stack.height(z) / *step)] = z;
    return filling;
  }
  // The grid is fine enough for each frame to have slices of its own, and a frame reaches as far as it is thick.
  const double reach = (stack.first().stated_step > 0 ? stack.first().stated_step : stack.first().thickness) / 2;
  const int last = static_cast<int>(std::min(std::ceil(2 * span / smallest_gap(stack)), 2.0 * count + 1000));
  std::vector<int> filling;
  for (int slice = 0, z = 0; slice <= last; ++slice) {
    const double height = span * slice / last;
    while (z + 1 < count && stack.height(z) + stack.height(z + 1) < 2 * height) ++z;
    filling.push_back(std::abs(stack.height(z) - height) <= std::max(reach, 0.51 * span / last) ? z : -1);
  }
  return filling;
}

/// For each of the file's frames, the frame in time that it belongs to: as it says, or else by the order in which the
/// images at its position are cited. All are 0 unless there are several.
std::map<int, int> times_of(const Stack& stack) {
  std::map<int, int> stated;
  std::map<int, int> by_citation;
  for (const std::vector<Slice>& repeats : stack.positions) {
    std::map<std::pair<std::string, int>, int> cited;
    for (const Slice& slice : repeats) {
      stated[slice.frame] = std::clamp(slice.temporal_position - 1, 0, 100'000);
      by_citation[slice.frame] =
          cited.emplace(std::pair(slice.cited_uid, slice.cited_frame), cited.size()).first->second;
    }
  }
  return std::ranges::max(std::views::values(stated)) > 0 ? stated : by_citation;
}

std::vector<CitedImage> cited_images(const Stack& stack, const std::vector<int>& filling) {
  const std::map<int, int> times = times_of(stack);
  std::vector<CitedImage> cited;
  for (int z = 0; z < std::ssize(filling); ++z) {
    for (const Slice& slice : filling[z] < 0 ? std::span<const Slice>() : stack.positions[filling[z]])
      cited.push_back({times.at(slice.frame), z, slice.cited_uid, slice.cited_frame});
  }
  return cited;
}

/// Calls `take(offset, label)` for each voxel of each segment, through all frames in time. `filling` is what
/// `positions_for` gives.
template <class Take>
void for_each_segment_voxel(const Stack& stack, const std::vector<int>& filling, Context& context, const Take& take) {
  const ImageFile& file = *stack.first().file;
  const std::int64_t pixels = stack.size().stride(2);
  const std::map<int, int> times = times_of(stack);
  std::multimap<int, std::pair<const Slice*, std::int64_t>> places;
  for (int z = 0; z < std::ssize(filling); ++z) {
    for (const Slice& slice : filling[z] < 0 ? std::span<const Slice>() : stack.positions[filling[z]])
      places.emplace(slice.frame, std::pair(&slice, times.at(slice.frame) * std::ssize(filling) + z));
  }
  read_frames(file, 0, file.frames, [&](int frame, std::span<const double> values) {
    context.report("Reading segments", 1.0 * frame / file.frames);
    for (auto [place, end] = places.equal_range(frame); place != end; ++place) {
      const auto [slice, z] = place->second;
      for (std::int64_t i = 0; i < pixels; ++i) {
        if (values[i] * slice->slope < 0.5) continue;
        // In a label map no frame names a segment, and the values are the labels.
        const double label = slice->segment > 0 ? slice->segment : values[i];
        take(z * pixels + i, static_cast<std::uint16_t>(std::clamp(label, 1.0, 65535.0)));
      }
    }
  });
}

RunsByLabel whole_segments(const Stack& stack, const std::vector<int>& filling, Context& context) {
  RunsByLabel shapes;
  for_each_segment_voxel(stack, filling, context, [&](std::int64_t offset, Label label) {
    Runs& runs = shapes[label];
    const bool continues =
        !runs.empty() && runs.back().first + runs.back().count == offset && offset % stack.size().x != 0;
    if (!continues) runs.push_back({offset, 0, label});
    ++runs.back().count;
  });
  for (auto& [label, runs] : shapes) std::ranges::sort(runs, {}, &LabelRun::first);
  return shapes;
}

}  // namespace

Image read_segmentation(const Stack& stack, Context& context) {
  const ImageFile& file = *stack.first().file;
  const std::vector<int> filling = positions_for(stack);
  const Extent size{file.columns, file.rows, static_cast<int>(filling.size())};
  Geometry geometry = stack.geometry();
  if (size.z > 1) geometry.to_world.axes[2] = geometry.to_world.axes[2] * ((stack.size().z - 1.0) / (size.z - 1));
  const int frames = 1 + std::ranges::max(std::views::values(times_of(stack)));
  require_memory(2 * size.count() * frames, "the segmentation is too large to open here");
  Image labels(SampleType::uint16, size, geometry, 1, frames);
  const auto voxels = labels.writable<std::uint16_t>();
  std::ranges::fill(voxels, 0);
  if (frames > 1)
    labels.metadata().cited = std::make_shared<const std::vector<CitedImage>>(cited_images(stack, filling));
  bool overlaps = false;
  for_each_segment_voxel(stack, filling, context, [&](std::int64_t offset, std::uint16_t label) {
    overlaps = overlaps || (voxels[offset] != 0 && voxels[offset] != label);
    voxels[offset] = std::max(voxels[offset], label);
  });
  if (!overlaps) return labels;
  if (frames == 1) keep_covered(labels, whole_segments(stack, filling, context));
  labels.metadata().warnings.push_back(
      text("{}; where one image must hold them all, the one with the highest number is shown.", overlap_warning));
  return labels;
}

}  // namespace tessera::io
