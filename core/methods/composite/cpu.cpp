#include "core/cpu/vectorised.hpp"
#include "core/methods/composite/steps.hpp"
#include "core/task/cpu_loops.hpp"

namespace tessera::composite {
namespace {

/// So many samples of every frame stay in the first cache while they are sorted.
constexpr int lanes = 256;

using Lanes = std::array<float, lanes>;
using Network = std::vector<std::pair<int, int>>;

/// The comparisons of Batcher's (1968) odd-even merge sort, for any length.
Network sorting_network(int length) {
  Network network;
  for (int merged = 1; merged < length; merged *= 2) {
    for (int gap = merged; gap > 0; gap /= 2) {
      for (int start = gap % merged; start + gap < length; start += 2 * gap) {
        for (int i = start; i < start + gap && i + gap < length; ++i) {
          if (i / (2 * merged) == (i + gap) / (2 * merged)) network.emplace_back(i, i + gap);
        }
      }
    }
  }
  return network;
}

/// Neighbouring samples through the frames of a season. One with no value is infinite, and so is sorted last.
class SampleBlock {
 public:
  SampleBlock(const Reduction& all, const Network& network) : all_(all), network_(network), rows_(all.frame_count) {}

  /// `first` counts the samples of a frame, with all their bands.
  template <class T>
  void reduce(std::int64_t first, int count) {
    load<T>(first, count);
    if (all_.statistic == Statistic::median) {
      sort();
      for (int i = 0; i < count; ++i)
        result_[i] = (rows_[std::max(clear_[i] - 1, 0) / 2][i] + rows_[clear_[i] / 2][i]) / 2;
    } else {
      fold();
    }
    store(first, count);
  }

 private:
  template <class T>
  void load(std::int64_t first, int count) {
    const SeriesView& series = all_.series;
    const int bands = all_.bands();
    clear_.fill(0);
    for (int row = 0; row < all_.frame_count; ++row) {
      const std::int64_t frame = all_.frames[row];
      const T* from = static_cast<const T*>(series.samples.data) + frame * series.voxels * bands + first;
      Lanes& to = rows_[row];
      for (int i = 0; i < count; ++i) {
        const auto value = static_cast<float>(from[i]);
        to[i] = std::abs(value) <= SampleView::largest ? value : INFINITY;
      }
      if (series.validity) hide_invalid(series.validity + frame * series.valid_voxels, first, count, to);
      for (int i = 0; i < lanes; ++i) clear_[i] += to[i] < INFINITY ? 1 : 0;
    }
  }

  /// Clouds come in long runs, so those are searched for.
  void hide_invalid(const std::uint8_t* valid, std::int64_t first, int count, Lanes& row) const {
    const int bands = all_.bands();
    const std::uint8_t* end = valid + ceil_div<std::int64_t>(first + count, bands);
    const auto lane_of = [&](const std::uint8_t* pixel) {
      return row.begin() + std::clamp<std::int64_t>((pixel - valid) * bands - first, 0, count);
    };
    for (const std::uint8_t* gap = valid + first / bands;
         (gap = static_cast<const std::uint8_t*>(std::memchr(gap, 0, end - gap))) != nullptr;) {
      const std::uint8_t* after = std::find_if(gap, end, [](std::uint8_t has_data) { return has_data != 0; });
      std::fill(lane_of(gap), lane_of(after), INFINITY);
      gap = after;
    }
  }

  void sort() {
    for (const auto& [low, high] : network_) {
      float* first = rows_[low].data();
      float* second = rows_[high].data();
      TESSERA_INDEPENDENT
      for (int i = 0; i < lanes; ++i) {
        const float a = first[i];
        const float b = second[i];
        first[i] = a < b ? a : b;
        second[i] = a > b ? a : b;
      }
    }
  }

  void fold() {
    const auto over_rows = [&](float start, auto join) {
      result_.fill(start);
      for (const Lanes& row : rows_) {
        for (int i = 0; i < lanes; ++i) result_[i] = join(result_[i], row[i] < INFINITY ? row[i] : start);
      }
    };
    if (all_.statistic == Statistic::min) return over_rows(INFINITY, [](float a, float b) { return a < b ? a : b; });
    if (all_.statistic == Statistic::max) return over_rows(-INFINITY, [](float a, float b) { return a > b ? a : b; });
    over_rows(0, std::plus());
    for (int i = 0; i < lanes; ++i) result_[i] /= static_cast<float>(clear_[i]);
  }

  void store(std::int64_t first, int count) const {
    std::int64_t pixel = first / all_.bands();
    int band = static_cast<int>(first % all_.bands());
    for (int i = 0; i < count; ++i) {
      all_.value(pixel, band) = clear_[i] > 0 ? result_[i] : no_value;
      if (band == 0) all_.counts[pixel * all_.seasons] = static_cast<std::uint16_t>(clear_[i]);
      if (++band < all_.bands()) continue;
      band = 0;
      ++pixel;
    }
  }

  const Reduction& all_;
  const Network& network_;
  std::vector<Lanes> rows_;
  std::array<int, lanes> clear_{};
  Lanes result_{};
};

TESSERA_VECTORISED void reduce_samples(const Reduction& all, const Network& network, std::int64_t begin,
                                       std::int64_t end) {
  SampleBlock block(all, network);
  with_sample_type(all.series.samples.type, [&]<class T>(T) {
    for (std::int64_t first = begin; first < end; first += lanes)
      block.reduce<T>(first, static_cast<int>(std::min<std::int64_t>(lanes, end - first)));
  });
}

}  // namespace

void reduce_on_host(const Reduction& reduction, const std::stop_token& stop) {
  const Network network = sorting_network(reduction.frame_count);
  const auto piece = [&](std::int64_t begin, std::int64_t end) { reduce_samples(reduction, network, begin, end); };
  parallel_for(reduction.size.count() * reduction.bands(), std::int64_t{64} * lanes, piece, stop);
}

Composite composite_on_cpu(const Image& series, const Plan& plan, Context& context) {
  return composite_on<compute::CpuLoops>(series, plan, context);
}

}  // namespace tessera::composite
