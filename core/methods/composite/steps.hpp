// Compositing, written once for either device but for the reduction itself.
#pragma once

#include "core/compute/reductions.hpp"
#include "core/image/device_image.hpp"
#include "core/image/series_view.hpp"
#include "core/methods/composite/composite.hpp"

namespace tessera::composite {

/// One season of a series, and where its results go.
struct Reduction {
  SeriesView series;
  Extent size;
  const int* frames;
  int frame_count;
  Statistic statistic;
  float* values;          ///< The season's first band of the first pixel.
  std::uint16_t* counts;  ///< Likewise.
  int seasons;

  TESSERA_HD int bands() const { return series.samples.channels; }
  TESSERA_HD float& value(std::int64_t pixel, int band) const { return values[pixel * seasons * bands() + band]; }
};

/// Reduces one band of one pixel, whose x counts the bands too. It keeps no list, since a GPU thread has no room.
struct ReduceSample {
  Reduction all;

  /// Selects by partitioning: each pass counts around a pivot, and notes the next one on either side.
  TESSERA_HD float median(std::int64_t pixel, int band, int count, float pivot) const {
    const int rank = (count - 1) / 2;
    float low = -INFINITY;
    float high = INFINITY;
    while (true) {
      int below = 0;
      int equal = 0;
      float lower = pivot;
      float higher = pivot;
      float next = INFINITY;
      for (int i = 0; i < all.frame_count; ++i) {
        const float value = all.series.at(all.frames[i], pixel, band);
        below += value < pivot ? 1 : 0;
        equal += value == pivot ? 1 : 0;
        if (value > low && value < pivot) lower = value;
        if (value > pivot && value < high) higher = value;
        if (value > pivot && value < next) next = value;
      }
      if (rank >= below && rank < below + equal) return (pivot + (count / 2 < below + equal ? pivot : next)) / 2;
      (rank < below ? high : low) = pivot;
      pivot = rank < below ? lower : higher;
    }
  }

  TESSERA_BODY void operator()(Voxel at) const {
    const int band = at.x % all.bands();
    const std::int64_t pixel = all.size.offset({at.x / all.bands(), at.y, at.z});
    int count = 0;
    float result = 0;
    for (int i = 0; i < all.frame_count; ++i) {
      const float value = all.series.at(all.frames[i], pixel, band);
      if (!has_value(value)) continue;
      const bool replaces = count == 0 || (all.statistic == Statistic::min ? value < result : value > result);
      if (all.statistic == Statistic::mean) {
        result += value;
      } else if (replaces || all.statistic == Statistic::median) {
        result = value;
      }
      ++count;
    }
    if (count > 0 && all.statistic == Statistic::mean) result /= static_cast<float>(count);
    if (count > 0 && all.statistic == Statistic::median) result = median(pixel, band, count, result);
    all.value(pixel, band) = count > 0 ? result : no_value;
    if (band == 0) all.counts[pixel * all.seasons] = static_cast<std::uint16_t>(count);
  }
};

/// The same on the host, where a sorting network takes many samples at once in vector instructions.
void reduce_on_host(const Reduction& reduction, const std::stop_token& stop);

/// Interpolates one pixel's seasons that have no clear frame.
struct GapFilling {
  Extent size;
  float* values;
  const std::uint16_t* counts;
  const int* places;
  int seasons, bands, cycle;

  /// The nearest clear season in one direction, counted on past the ends if they meet. Without one, `season`.
  TESSERA_HD int clear_from(const std::uint16_t* own, int season, int step) const {
    for (int other = season + step; other != season + step * seasons; other += step) {
      if (cycle == 0 && (other < 0 || other >= seasons)) break;
      if (own[(other + seasons) % seasons] > 0) return other;
    }
    return season;
  }
  TESSERA_HD float place_of(int season) const {
    return static_cast<float>(places[(season + seasons) % seasons] + (season < 0         ? -cycle
                                                                      : season < seasons ? 0
                                                                                         : cycle));
  }

  TESSERA_BODY void operator()(Voxel at) const {
    const std::uint16_t* own = counts + size.offset(at) * seasons;
    float* pixel = values + size.offset(at) * seasons * bands;
    for (int season = 0; season < seasons; ++season) {
      if (own[season] > 0) continue;
      int before = clear_from(own, season, -1);
      int after = clear_from(own, season, 1);
      if (before == season) before = after;
      if (after == season) after = before;
      const float span = place_of(after) - place_of(before);
      const float share = span > 0 ? (place_of(season) - place_of(before)) / span : 0;
      for (int band = 0; band < bands; ++band) {
        const float first = pixel[(before + seasons) % seasons * bands + band];
        const float second = pixel[(after + seasons) % seasons * bands + band];
        pixel[season * bands + band] = first + share * (second - first);
      }
    }
  }
};

/// The samples of a `Composite` on its device.
struct Results {
  float* values;
  std::uint16_t* counts;
  compute::MaskView valid;
};

template <class Loops>
void reduce_seasons(Loops& loops, SeriesView series, const Plan& plan, Results to) {
  const Extent size = to.valid.size;
  const int seasons = static_cast<int>(plan.seasons.size());
  const int bands = series.samples.channels;
  std::vector<int> places;
  for (const Season& season : plan.seasons) {
    const auto done = std::ssize(places);
    loops.context().report("Compositing", static_cast<double>(done) / seasons);
    const auto frames = compute::copy_of(loops, season.frames);
    const Reduction reduction{
        series, size, frames.data, frames.size.x, plan.statistic, to.values + done * bands, to.counts + done, seasons};
    if constexpr (Loops::on_host) {
      reduce_on_host(reduction, loops.stop());
    } else {
      loops.each({size.x * bands, size.y, size.z}, ReduceSample{reduction});
    }
    places.push_back(season.place);
  }
  const auto all_places = compute::copy_of(loops, places);
  if (plan.fill) loops.each(size, GapFilling{size, to.values, to.counts, all_places.data, seasons, bands, plan.cycle});
}

/// Returns the number of pixels with every value, and that of all clear observations.
template <class Loops>
compute::Counts mark_covered(Loops& loops, Results results, int seasons, int bands) {
  return compute::sums<2>(loops, results.valid.size, [=] TESSERA_BODY(Voxel at, std::int64_t* sums) {
    const std::int64_t first = results.valid.size.offset(at) * seasons;
    bool is_whole = true;
    for (int i = 0; i < seasons * bands; ++i) is_whole = is_whole && has_value(results.values[first * bands + i]);
    for (int i = 0; i < seasons; ++i) sums[1] += results.counts[first + i];
    results.valid[at] = is_whole ? 1 : 0;
    sums[0] += is_whole ? 1 : 0;
  });
}

template <class Loops>
Composite composite_on(const Image& series, const Plan& plan, Context& context) {
  Loops loops(context);
  const Extent size = series.size();
  const int seasons = static_cast<int>(plan.seasons.size());
  const int bands = series.channels();
  const std::int64_t result_bytes = size.count() * (seasons * (4 * bands + 2) + 1);
  loops.require(Loops::on_host ? 0 : result_bytes, stored_bytes(series), result_bytes);
  const SeriesView view = SeriesView::of(series, loops.upload(series));
  Composite out{Image::deferred(SampleType::float32, size, series.geometry(), seasons * bands),
                Image::deferred(SampleType::uint16, size, series.geometry(), seasons)};
  Image validity = Image::deferred(SampleType::uint8, size, series.geometry());
  loops.fill(out.values, [&](std::byte* values) {
    loops.fill(out.count, [&](std::byte* counts) {
      loops.fill(validity, [&](std::byte* valid) {
        const Results results{reinterpret_cast<float*>(values),
                              reinterpret_cast<std::uint16_t*>(counts),
                              {reinterpret_cast<std::uint8_t*>(valid), size}};
        reduce_seasons(loops, view, plan, results);
        const compute::Counts sums = mark_covered(loops, results, seasons, bands);
        out.covered = sums[0];
        out.observations = sums[1];
      });
    });
  });
  if (out.covered < size.count()) out.values.set_validity(validity);
  return out;
}

}  // namespace tessera::composite
