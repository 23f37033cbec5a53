#include "core/labels/label_sums.hpp"

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/cpu/parallel.hpp"

namespace tessera {
namespace {

template <class T>
LabelSums sum_samples(const SampleView& view, std::int64_t first, std::int64_t count) {
  // Small integers are summed as integers, which is exact and lets the compiler use vectors.
  using Sum = std::conditional_t<std::is_integral_v<T> && sizeof(T) <= 2, std::int64_t, double>;
  const T* samples = static_cast<const T*>(view.data);
  Sum sum = 0;
  Sum squares = 0;
  std::int64_t measured = 0;
  for (std::int64_t voxel = first; voxel < first + count; ++voxel) {
    const Sum value = samples[voxel * view.channels];  // NOLINT(bugprone-signed-char-misuse): a number, not a letter
    if ((view.validity && !view.validity[voxel]) ||
        (std::is_floating_point_v<T> && !(std::abs(value) <= SampleView::largest)))
      continue;
    ++measured;
    sum += value;
    squares += value * value;
  }
  return {count, measured, static_cast<double>(sum), static_cast<double>(squares), first, first + count};
}

auto summing_function(SampleType type) {
  return with_sample_type(type, []<class T>(T) { return &sum_samples<T>; });
}

struct Share {
  Label label = 0;
  LabelSums sums;
};

/// The sums of some rows. They are gathered in a small cache, so a label may have more than one share.
std::vector<Share> shares_of(const Image& labels, const Image& intensities, std::int64_t first_row,
                             std::int64_t end_row) {
  const auto sum_run = summing_function(intensities.type());
  const SampleView view = intensities.view();
  const std::int64_t width = labels.size().x;
  std::vector<Share> shares;
  std::vector<Share> cache(4096);
  std::vector<Label> row(width);
  for (std::int64_t start = first_row * width; start < end_row * width; start += width) {
    read_labels(labels, start, width, row.data());
    for (std::int64_t x = 0, end = 0; x < width; x = end) {
      const Label label = row[x];
      while (end < width && row[end] == label) ++end;
      if (label == 0) continue;
      Share& slot = cache[label % 4096];
      if (slot.label != label && slot.label != 0) shares.push_back(std::exchange(slot, {}));
      slot.label = label;
      slot.sums += sum_run(view, start + x, end - x);
    }
  }
  std::ranges::copy_if(cache, std::back_inserter(shares), [](const Share& slot) { return slot.label != 0; });
  return shares;
}

}  // namespace

double LabelSums::mean() const { return measured > 0 ? sum / static_cast<double>(measured) : std::nan(""); }

double LabelSums::deviation() const {
  if (measured == 0) return std::nan("");
  return std::sqrt(std::max(0.0, squares / static_cast<double>(measured) - mean() * mean()));
}

LabelSums& LabelSums::operator+=(const LabelSums& other) {
  if (other.voxels == 0) return *this;
  if (voxels == 0) return *this = other;
  voxels += other.voxels;
  measured += other.measured;
  sum += other.sum;
  squares += other.squares;
  begin = std::min(begin, other.begin);
  end = std::max(end, other.end);
  return *this;
}

LabelSums& LabelSums::operator-=(const LabelSums& other) {
  // An emptied label starts from zero again instead of from the rounding that is left.
  if (voxels == other.voxels) return *this = {};
  voxels -= other.voxels;
  measured -= other.measured;
  sum -= other.sum;
  squares -= other.squares;
  return *this;
}

LabelSums sum_voxels(const Image& intensities, std::int64_t first_voxel, std::int64_t count) {
  return summing_function(intensities.type())(intensities.view(), first_voxel, count);
}

std::vector<Label> labels_present(const SumsByLabel& sums) {
  return sums.labels_where([](const LabelSums& one) { return one.voxels > 0; });
}

SumsByLabel sum_labels(const Image& labels, const Image& intensities, const std::stop_token& stop) {
  if (labels.size() != intensities.size()) throw Error("labels and image differ in size");
  const std::int64_t rows = labels.size().rows();
  const std::int64_t grain = 4 * rows_per_piece(labels.size().x);
  SumsByLabel sums;
  // A batch of pieces at a time bounds the memory, and adding them in order makes the sums repeat exactly.
  std::vector<std::vector<Share>> pieces(64);
  for (std::int64_t first = 0; first < rows; first += grain * std::ssize(pieces)) {
    const auto piece = [&](std::int64_t begin, std::int64_t end) {
      pieces[begin / grain] = shares_of(labels, intensities, first + begin, first + end);
    };
    parallel_for(std::min(rows - first, grain * std::ssize(pieces)), grain, piece, stop);
    for (std::vector<Share>& shares : pieces) {
      for (const Share& share : std::exchange(shares, {})) sums[share.label] += share.sums;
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

VoxelSides voxel_sides(const Image& image) {
  const Geometry& geometry = image.geometry();
  if (geometry.space == Space::patient) return {geometry.spacing(), "mm"};
  if (!geometry.ground) return {{1, 1, 1}, "px"};
  const PixelSize pixel = geometry.ground->at(geometry.to_world({image.size().x / 2.0, image.size().y / 2.0}));
  return {{pixel.width, pixel.height, pixel.width}, "m"};
}

}  // namespace tessera
