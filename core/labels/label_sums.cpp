#include "core/labels/label_sums.hpp"

#include <algorithm>

#include "core/base/error.hpp"

namespace tessera {
namespace {

template <class T>
LabelSums sum_samples(const SampleView& view, std::int64_t first, std::int64_t count) {
  // Small integers are summed as integers, which is exact and lets the compiler use vectors.
  using Sum = std::conditional_t<std::is_integral_v<T> && sizeof(T) <= 2, std::int64_t, double>;
  const T* samples = static_cast<const T*>(view.data);
  Sum sum = 0, squares = 0;
  std::int64_t measured = 0;
  for (std::int64_t voxel = first; voxel < first + count; ++voxel) {
    const Sum value = samples[voxel * view.channels];  // NOLINT(bugprone-signed-char-misuse): a number, not a letter
    if ((view.validity && !view.validity[voxel]) || (std::is_floating_point_v<T> && !std::isfinite(value))) continue;
    ++measured;
    sum += value;
    squares += value * value;
  }
  return {count, measured, static_cast<double>(sum), static_cast<double>(squares), first, first + count};
}

auto summing_function(SampleType type) {
  return with_sample_type(type, []<class T>(T) { return &sum_samples<T>; });
}

}  // namespace

double LabelSums::mean() const { return measured > 0 ? sum / static_cast<double>(measured) : std::nan(""); }

double LabelSums::deviation() const {
  if (measured == 0) return std::nan("");
  return std::sqrt(std::max(0.0, squares / static_cast<double>(measured) - mean() * mean()));
}

LabelSums& LabelSums::operator+=(const LabelSums& other) {
  if (voxels == 0 || other.voxels == 0) return voxels == 0 ? *this = other : *this;
  return *this = {voxels + other.voxels,   measured + other.measured,    sum + other.sum,
                  squares + other.squares, std::min(begin, other.begin), std::max(end, other.end)};
}

LabelSums& LabelSums::operator-=(const LabelSums& other) {
  // An emptied label starts from zero again instead of from the rounding that is left.
  if (voxels == other.voxels) return *this = {};
  return *this = {
             voxels - other.voxels, measured - other.measured, sum - other.sum, squares - other.squares, begin, end};
}

LabelSums sum_voxels(const Image& intensities, std::int64_t first_voxel, std::int64_t count) {
  return summing_function(intensities.type())(intensities.view(), first_voxel, count);
}

std::vector<LabelSums> sum_labels(const Image& labels, const Image& intensities, const std::stop_token& stop) {
  if (labels.size() != intensities.size()) throw Error("labels and image differ in size");
  const auto sum_run = summing_function(intensities.type());
  const SampleView view = intensities.view();
  const std::int64_t width = labels.size().x;
  std::vector<LabelSums> sums(1);
  std::vector<Label> row(width);
  for (std::int64_t start = 0; start < labels.size().count(); start += width) {
    if (stop.stop_requested()) throw Cancelled();
    read_labels(labels, start, width, row.data());
    for (std::int64_t x = 0, end = 0; x < width; x = end) {
      const Label label = row[x];
      while (end < width && row[end] == label) ++end;
      if (label >= sums.size()) sums.resize(label + std::size_t{1});
      if (label != 0) sums[label] += sum_run(view, start + x, end - x);
    }
  }
  return sums;
}

std::optional<VoxelMeasure> voxel_measure(const Image& image) {
  const Geometry& geometry = image.geometry();
  if (geometry.ground)
    return VoxelMeasure{"area", "m2",
                        geometry.ground->at(geometry.to_world({image.size().x / 2.0, image.size().y / 2.0})).area};
  if (geometry.space != Space::patient) return {};
  if (image.size().z == 1) return VoxelMeasure{"area", "mm2", geometry.pixel_area()};
  return VoxelMeasure{"volume", "mL", geometry.voxel_volume() / 1000};
}

}  // namespace tessera
