#include "cuda/backends.hpp"
#include "cuda/methods/watershed/stages.cuh"
#include "cuda/runtime/session.hpp"

namespace tessera::gpu {
namespace {

using namespace watershed;

template <int Axis>
void blur_along(Extent size, const Blur& blur, const float* from, float* to) {
  for_each_voxel(size, [=] __device__(Voxel at) {
    const float* own = from + size.offset(at);
    float sum = *own;
    for (int i = 1; i <= blur.radius; ++i) {
      sum = add_blurred(sum, blur.weights[i], *own, at[Axis] >= i ? own[-i * size.stride(Axis)] : no_value,
                        at[Axis] + i < size[Axis] ? own[i * size.stride(Axis)] : no_value);
    }
    to[size.offset(at)] = sum;
  });
}

void read_channel(Extent size, SampleView image, int channel, float* values) {
  for_each_index(size.count(), [=] __device__(std::int64_t i) { values[i] = image.at(i, channel); });
}

void add_gradient(Extent size, const ReliefPlan& plan, const float* values, bool first, bool last, float* relief) {
  for_each_voxel(size, [=, slopes = plan.slopes, gaussian = plan.gradient == Gradient::gaussian] __device__(Voxel at) {
    Around around;
    read_around(size, at, [&](std::int64_t i) { return values[i]; }, around);
    const float own = values[size.offset(at)];
    const float before = first ? 0 : relief[size.offset(at)];
    const float sum = before + squared_gradient(own, around, slopes);
    relief[size.offset(at)] = !gaussian ? larger(value_spread(own, around), before) : last ? square_root(sum) : sum;
  });
}

void find_range(std::int64_t count, const float* relief, U32* bounds) {
  for_each_index(count, [=] __device__(std::int64_t i) {
    if (!has_value(SampleView::finite(relief[i]))) return;
    atomic_min(*bounds, sortable_bits(relief[i]));
    atomic_max(bounds[1], sortable_bits(relief[i]));
  });
}

/// Neighbouring blocks count into different copies of the table, since most pairs fall on a few levels.
constexpr int table_copies = 64;

void count_rises(Extent size, const float* relief, GreyLevels levels, FrontChange* tables) {
  for_each_voxel(size, [=] __device__(Voxel at) {
    FrontChange* changes = tables + blockIdx.x % table_copies * levels.count;
    for_each_rise(relief, size, at, levels, [&](int level, int pairs, int difference) {
      atomic_add(changes[level].pairs, pairs);
      atomic_add(changes[level].differences, difference);
    });
  });
}

void look_up_heights(std::int64_t count, GreyLevels levels, const float* height_of_level, float* relief) {
  for_each_index(count, [=] __device__(std::int64_t i) {
    if (has_value(relief[i])) relief[i] = height_of_level[levels.of(relief[i])];
  });
}

class WatershedBackend : public Backend {
 public:
  explicit WatershedBackend(Context& context) : session_(context) {}

  void make_relief(const Image& image, const ReliefPlan& plan) override {
    require_room(stored_bytes(image) + 15 * image.size().count());
    const SampleView view = session_.upload(image);
    size_ = image.size();
    geometry_ = image.geometry();
    relief_ = DeviceArray<float>(size_.count());
    if (plan.gradient == Gradient::none) return read_channel(size_, view, 0, relief_.data());
    DeviceArray<float> values(size_.count());
    DeviceArray<float> spare(plan.gradient == Gradient::gaussian ? size_.count() : 0);
    for (int channel = 0; channel < image.channels(); ++channel) {
      read_channel(size_, view, channel, values.data());
      for (int axis = 0; axis < 3; ++axis) {
        if (plan.blurs[axis].radius == 0) continue;
        std::array{blur_along<0>, blur_along<1>, blur_along<2>}[axis](size_, plan.blurs[axis], values.data(),
                                                                      spare.data());
        std::swap(values, spare);
      }
      add_gradient(size_, plan, values.data(), channel == 0, channel + 1 == image.channels(), relief_.data());
    }
  }

  Interval relief_range() override {
    const DeviceArray<U32> bounds(std::array{sortable_bits(FLT_MAX), sortable_bits(-FLT_MAX)});
    find_range(size_.count(), relief_.data(), bounds.data());
    return {from_sortable_bits(bounds.read(0)), from_sortable_bits(bounds.read(1))};
  }

  std::vector<FrontChange> front_changes(GreyLevels levels) override {
    const DeviceArray<FrontChange> tables(std::int64_t{table_copies} * levels.count);
    tables.fill_bytes(0);
    count_rises(size_, relief_.data(), levels, tables.data());
    std::vector<FrontChange> changes = tables.read_all();
    for (std::size_t i = levels.count; i < changes.size(); ++i) {
      changes[i % levels.count].pairs += changes[i].pairs;
      changes[i % levels.count].differences += changes[i].differences;
    }
    changes.resize(levels.count);
    return changes;
  }

  void replace_heights(GreyLevels levels, const std::vector<float>& height_of_level) override {
    look_up_heights(size_.count(), levels, DeviceArray<float>(height_of_level).data(), relief_.data());
  }

  Label drain() override {
    basins_ = find_basins(size_, relief_.data(), session_.context());
    return basins_.count;
  }

  Scratch<Merge> join_basins() override {
    const DeviceArray<Merge> found = find_tree();
    Scratch<Merge> merges(found.size(), Buffer::Use::image);
    session_.download(found.data(), std::as_writable_bytes(merges.span()));
    return merges;
  }

  void write(Result& result, bool with_relief) override {
    result.basins = Image::deferred(SampleType::uint32, size_, geometry_);
    session_.hand_over(std::move(basins_.of_voxel), result.basins);
    if (!with_relief) return;
    result.relief = Image::deferred(SampleType::float32, size_, geometry_);
    session_.hand_over(std::move(relief_), result.relief);
  }

  Division divide(Label basins, const CutRule& rule) override {
    const DeviceArray<Merge> tree = find_tree();
    Division division{.regions = Image::deferred(SampleType::uint32, size_, geometry_),
                      .count = cut_tree(basins_, tree, rule),
                      .basins = basins,
                      .fewest_regions = basins - static_cast<Label>(tree.size())};
    session_.hand_over(std::move(basins_.of_voxel), division.regions);
    return division;
  }

 private:
  DeviceArray<Merge> find_tree() {
    require_room(std::int64_t{96} * basins_.count + size_.count() / 4);
    return find_merges(size_, relief_.data(), basins_, session_.context());
  }

  Session session_;
  Extent size_;
  Geometry geometry_;
  DeviceArray<float> relief_;
  Basins basins_;
};

}  // namespace

std::unique_ptr<watershed::Backend> watershed_backend(Context& context) {
  return std::make_unique<WatershedBackend>(context);
}

}  // namespace tessera::gpu
