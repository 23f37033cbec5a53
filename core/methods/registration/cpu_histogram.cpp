// The work on a voxel is cut into loops over a stretch of a row, each plain enough for the compiler to vectorise.
#include "core/methods/registration/cpu_histogram.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "core/cpu/vectorised.hpp"

namespace tessera::registration {

namespace {

constexpr int stretch = 128;

/// Where some voxels lie in the moving image.
struct MovingPlaces {
  float x[stretch], y[stretch], z[stretch];

  Float3 operator[](int i) const { return {x[i], y[i], z[i]}; }
};

void map_stretch(const Mapping mapping, Voxel start, int count, MovingPlaces& places) {
  const auto fill = [&](const auto& place_of) {
    TESSERA_INDEPENDENT
    for (int i = 0; i < count; ++i) {
      const Float3 index = place_of(i);
      places.x[i] = index.x;
      places.y[i] = index.y;
      places.z[i] = index.z;
    }
  };
  const auto position = [=](int i) { return position_of({start.x + i, start.y, start.z}); };
  const Field field = mapping.displacement;
  if (!field.data) return fill([=](int i) { return mapping.moved(position(i), {}); });
  const float* x = &field.component(0)[start];
  const float* y = &field.component(1)[start];
  const float* z = &field.component(2)[start];
  fill([=](int i) { return mapping.moved(position(i), Float3{x[i], y[i], z[i]} * field.per_length); });
}

void sample_stretch(const Volume volume, const MovingPlaces& places, int count, float* values) {
  const auto fill = [&]<bool Flat>() {
    TESSERA_INDEPENDENT
    for (int i = 0; i < count; ++i) values[i] = volume.interpolated<Flat>(places[i]);
  };
  volume.size.z == 1 ? fill.operator()<true>() : fill.operator()<false>();
}

void warp_stretch(const Warp& warp, Voxel start, int count) {
  MovingPlaces places;
  map_stretch(warp.mapping, start, count, places);
  sample_stretch(warp.moving, places, count, &warp.warped[start]);
  float* weights = &warp.weights[start];
  const Extent size = warp.moving.size;
  TESSERA_INDEPENDENT
  for (int i = 0; i < count; ++i) weights[i] = Warp::weight_inside(size, places[i]);
  if (warp.cover.data) std::transform(weights, weights + count, &warp.cover[start], weights, std::multiplies());
  if (!warp.moving_cover.data) return;
  float covers[stretch];
  sample_stretch(warp.moving_cover, places, count, covers);
  for (int i = 0; i < count; ++i) weights[i] *= Warp::weight_near_gaps(covers[i]);
}

void count_stretch(const float* fixed, const float* warped, const float* weights, int count, int bins, Counts& counts) {
  constexpr std::array<int, 4> steps{0, 1, table_side, table_side + 1};
  constexpr int group = 16;
  int firsts[stretch];
  int amounts[4][stretch];
  int squares = 0;
  TESSERA_INDEPENDENT
  for (int i = 0; i < count; ++i) {
    int corner = 0;
    squares += count_pair({fixed[i], warped[i], weights[i]}, bins, [&](int place, int amount) {
      if (corner == 0) firsts[i] = place;
      amounts[corner++][i] = amount;
    });
  }
  counts[squares_place] += squares;

  // In the background one bin takes voxel after voxel, and each addition would wait for the last.
  for (int begin = 0; begin < count; begin += group) {
    const int end = std::min(begin + group, count);
    if (end - begin == group && std::count(firsts + begin, firsts + begin + group, firsts[begin]) == group) {
      for (int corner = 0; corner < 4; ++corner)
        counts[firsts[begin] + steps[corner]] +=
            std::accumulate(&amounts[corner][begin], &amounts[corner][begin] + group, 0);
      continue;
    }
    for (int i = begin; i < end; ++i) {
      for (int corner = 0; corner < 4; ++corner) counts[firsts[i] + steps[corner]] += amounts[corner][i];
    }
  }
}

TESSERA_VECTORISED void warp_and_count_rows(const Warp warp, Extent size, std::int64_t begin, std::int64_t end,
                                            int bins, Counts& counts) {
  for (std::int64_t row = begin; row < end; ++row) {
    for (Voxel at = size.row_start(row); at.x < size.x; at.x += stretch) {
      const int count = std::min(stretch, size.x - at.x);
      warp_stretch(warp, at, count);
      count_stretch(&warp.fixed[at], &warp.warped[at], &warp.weights[at], count, bins, counts);
    }
  }
}

}  // namespace

void warp_and_count(const Warp& warp, Extent size, std::int64_t begin, std::int64_t end, int bins, Counts& counts) {
  warp_and_count_rows(warp, size, begin, end, bins, counts);
}

}  // namespace tessera::registration
