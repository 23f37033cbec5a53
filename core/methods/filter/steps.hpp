// The filters in their order, written once for either device.
#pragma once

#include "core/base/error.hpp"
#include "core/compute/convolution.hpp"
#include "core/compute/reductions.hpp"
#include "core/methods/filter/filter.hpp"
#include "core/methods/filter/inpainting.hpp"
#include "core/methods/filter/median.hpp"
#include "core/methods/filter/regridding.hpp"

namespace tessera::filter {

/// Normalised convolution (Knutsson and Westin 1993): the blur of the values over that of where there are any.
template <class Loops>
void blur_around_gaps(Loops& loops, compute::VolumeView<float> values, Vec3 sigma) {
  const Extent size = values.size;
  const auto or_zero = [=] TESSERA_BODY(Voxel at) { return has_value(values[at]) ? values[at] : 0.0F; };
  const auto presence = [=] TESSERA_BODY(Voxel at) { return has_value(values[at]) ? 1.0F : 0.0F; };
  const auto all_sums = compute::blurred(loops, compute::generate<float>(loops, size, or_zero), sigma);
  const auto all_weights = compute::blurred(loops, compute::generate<float>(loops, size, presence), sigma);
  const compute::VolumeView<float> sums = all_sums;
  const compute::VolumeView<float> weights = all_weights;
  loops.each(size, [=] TESSERA_BODY(Voxel at) {
    if (has_value(values[at])) values[at] = sums[at] / weights[at];
  });
}

/// The image and its mask where a device can read them.
struct MaskedView {
  SampleView image, mask;
  Extent size;

  TESSERA_HD bool holds(Voxel at) const { return !mask.data || mask.at(size.offset(at)) > 0; }
  TESSERA_HD float value(Voxel at, int band) const { return holds(at) ? image.at(size.offset(at), band) : no_value; }
};

template <class Loops>
struct FilteredBand {
  compute::Volume<Loops, float> values;
  std::int64_t gaps = 0;
};

template <class Loops>
FilteredBand<Loops> filter_band(Loops& loops, const Image& image, MaskedView input, int band, const Params& params) {
  const Extent size = image.size();
  auto all = compute::generate<float>(loops, size, [=] TESSERA_BODY(Voxel at) { return input.value(at, band); });
  const compute::VolumeView<float> values = all;
  const compute::Counts counts = compute::sums<2>(loops, size, [=] TESSERA_BODY(Voxel at, std::int64_t* sums) {
    sums[0] += has_value(values[at]) ? 1 : 0;
    sums[1] += input.holds(at) ? 1 : 0;
  });
  if (counts[0] == 0) throw Error("there is no data to filter");
  const std::int64_t gaps = counts[1] - counts[0];
  const bool filled = params.fill && gaps > 0;
  if (filled) {
    inpaint(loops, values, image.geometry().spacing());
    loops.each(size, [=] TESSERA_BODY(Voxel at) {
      if (!input.holds(at)) values[at] = no_value;
    });
  }
  if (params.median != Voxel())
    take_medians(loops, values, params.median, filled ? MedianKeys() : MedianKeys::of(image.type()),
                 !params.nearest && !is_integer(image.type()));
  if (params.gaussian != Vec3()) {
    if (counts[filled ? 1 : 0] < size.count()) {
      blur_around_gaps(loops, values, params.gaussian);
    } else {
      all = compute::blurred(loops, std::move(all), params.gaussian);
    }
  }
  if (!params.grid.empty()) all = regridded(loops, all, image, params.grid, params.nearest);
  return {std::move(all), gaps};
}

/// The voxels within the mask that lack any band.
template <class Loops>
std::int64_t count_gaps(Loops& loops, MaskedView input) {
  return compute::sums<1>(loops, input.size, [=] TESSERA_BODY(Voxel at, std::int64_t* sums) {
    bool is_whole = true;
    for (int band = 0; band < input.image.channels; ++band) is_whole = is_whole && has_value(input.value(at, band));
    sums[0] += input.holds(at) && !is_whole ? 1 : 0;
  })[0];
}

/// Copies one band to its places among the others.
struct Interleaving {
  compute::VolumeView<float> values;
  float* first;
  int bands;

  TESSERA_BODY void operator()(Voxel at) const { first[values.size.offset(at) * bands] = values[at]; }
};

template <class Loops>
Filtered filter_on(const Image& image, const Params& params, Context& context) {
  Loops loops(context);
  const Image& grid = params.grid.empty() ? image : params.grid;
  const int bands = image.channels();
  loops.require(16 * image.size().count() + 4 * grid.size().count() * (Loops::on_host ? 1 : 1 + bands),
                stored_bytes(image), 4 * grid.size().count() * bands);
  const MaskedView input{loops.upload(image), params.mask.empty() ? SampleView() : loops.upload(params.mask),
                         image.size()};
  Filtered out{Image::deferred(SampleType::float32, grid.size(), grid.geometry(), bands)};
  loops.fill(out.result, [&](std::byte* samples) {
    for (int band = 0; band < bands; ++band) {
      context.report("Filtering", 1.0 * band / bands);
      const FilteredBand<Loops> done = filter_band(loops, image, input, band, params);
      out.gaps = done.gaps;
      loops.each(grid.size(), Interleaving{done.values, reinterpret_cast<float*>(samples) + band, bands});
    }
  });
  if (params.fill && bands > 1) out.gaps = count_gaps(loops, input);
  return out;
}

}  // namespace tessera::filter
