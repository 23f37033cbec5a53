#include "core/network/sampling.hpp"

#include "core/cpu/parallel.hpp"
#include "core/image/modality.hpp"
#include "core/image/spectral.hpp"
#include "core/image/storage_order.hpp"
#include "core/image/summary.hpp"

namespace tessera::network {
namespace {

struct Tap {
  std::int64_t offset;
  float weight;
};

/// For each of some cells along one axis: the voxels that it is read from. One outside the image has none.
class Taps {
 public:
  Taps(Extent image, const GridAxis& axis, int first, int count) {
    for (int cell = first; cell < first + count; ++cell) {
      add_cell(image, axis, axis.in_image(cell + 0.5));
      ends_.push_back(all_.size());
    }
  }

  std::span<const Tap> of(std::int64_t cell) const {
    return {all_.data() + ends_[cell], all_.data() + ends_[cell + 1]};
  }

 private:
  void add_cell(Extent image, const GridAxis& axis, double middle) {
    const int length = image[axis.along];
    if (middle < 0 || middle > length) return;
    const double radius = std::max(1.0, std::abs(axis.step));
    double total = 0;
    for (int voxel = std::max(0, static_cast<int>(middle - radius)); voxel < length && voxel < middle + radius;
         ++voxel) {
      const double weight = 1 - std::abs(voxel + 0.5 - middle) / radius;
      if (weight < 1e-6) continue;
      all_.push_back({voxel * image.stride(axis.along), static_cast<float>(weight)});
      total += weight;
    }
    for (Tap& tap : std::span(all_).subspan(ends_.back())) tap.weight /= static_cast<float>(total);
  }

  std::vector<Tap> all_;
  std::vector<std::size_t> ends_{0};
};

/// Adds one row of voxels, scaled to the channel's range, to a row of cells.
void add_row(SampleView view, const Channel& channel, Tap row, const Taps& columns, std::span<float> cells) {
  const auto low = static_cast<float>(channel.range.low);
  const auto scale = static_cast<float>(1 / (channel.range.high - channel.range.low));
  for (std::int64_t cell = 0; cell < std::ssize(cells); ++cell) {
    for (const Tap column : columns.of(cell)) {
      const float stored = view.at(row.offset + column.offset, channel.band);
      if (!has_value(stored) || (channel.skips_zero && stored == 0)) continue;
      const float value = (stored - low) * scale;
      cells[cell] += row.weight * column.weight * (channel.clipped ? std::clamp(value, 0.F, 1.F) : value);
    }
  }
}

Interval usual_range(const Image& image, int band) {
  const bool is_picture = image.size().z == 1;
  if (is_picture && image.type() == SampleType::uint8 && (image.channels() <= 4 || !image.metadata().raster))
    return {0, 255};
  const bool is_scan = !image.metadata().raster;
  if (is_scan && likely_modality(image) == "CT") return {-160, 240};
  const double tail = is_scan ? 0.005 : 0.01;
  const Interval most = percentiles(image, tail, 1 - tail, band);
  return most.high > most.low ? most : percentiles(image, 0, 1, band);
}

}  // namespace

GridAxis grid_axis(Extent image, int along, bool reversed, double voxels_in_cell) {
  return reversed ? GridAxis{along, 1.0 * image[along], -voxels_in_cell} : GridAxis{along, 0, voxels_in_cell};
}

Grid upright_slices(const Image& image, int across) {
  constexpr int leftwards = 0;
  constexpr int backwards = 1;
  constexpr int upwards = 2;
  const StorageOrder order(image);
  const int down = order.axis_for(upwards) == across ? backwards : upwards;
  const int right = order.axis_for(leftwards) == across ? backwards : leftwards;
  return {GridAxis{across}, grid_axis(image.size(), order.axis_for(down), order.is_reversed(down) != (down == upwards)),
          grid_axis(image.size(), order.axis_for(right), order.is_reversed(right))};
}

std::vector<Channel> photograph_channels(const Image& image, std::optional<Interval> range) {
  // Those of ImageNet.
  constexpr std::array means{0.485, 0.456, 0.406};
  constexpr std::array deviations{0.229, 0.224, 0.225};
  const bool is_grey =
      image.channels() < 3 || (!image.metadata().raster && !image.metadata().colour && image.size().z > 1);
  std::vector<Channel> channels;
  for (const int band : is_grey ? std::array{0, 0, 0} : natural_bands(image)) {
    const std::size_t colour = channels.size();
    Interval own = range ? *range : colour > 0 && is_grey ? channels[0].range : usual_range(image, band);
    if (!(own.high > own.low)) own.high = own.low + 1;
    channels.push_back({band, own, true, means.at(colour), deviations.at(colour)});
  }
  return channels;
}

Tensor sampled(const Image& image, const Grid& grid, Cells first, Cells size, const std::vector<Channel>& channels) {
  const Taps planes(image.size(), grid[0], first[0], size[0]);
  const Taps rows(image.size(), grid[1], first[1], size[1]);
  const Taps columns(image.size(), grid[2], first[2], size[2]);
  const std::int64_t row_count = std::int64_t{size[0]} * size[1];
  const auto values = std::make_shared<Scratch<float>>(channels.size() * row_count * size[2]);
  const SampleView view = image.view();
  parallel_each(row_count, 1 + 4096 / size[2], [&](std::int64_t row) {
    for (std::int64_t start = row * size[2]; const Channel& channel : channels) {
      const std::span cells(values->data() + start, size[2]);
      std::ranges::fill(cells, 0);
      for (const Tap plane : planes.of(row / size[1])) {
        for (const Tap line : rows.of(row % size[1]))
          add_row(view, channel, {plane.offset + line.offset, plane.weight * line.weight}, columns, cells);
      }
      for (float& cell : cells)
        cell = (cell - static_cast<float>(channel.mean)) / static_cast<float>(channel.deviation);
      start += row_count * size[2];
    }
  });
  return {.shape = {std::ssize(channels), size[0], size[1], size[2]},
          .floats = {values->data(), static_cast<std::size_t>(values->size())},
          .owner = values};
}

}  // namespace tessera::network
