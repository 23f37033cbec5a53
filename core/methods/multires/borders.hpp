#pragma once

// Merging settles a border when its segments are a few noisy pixels each. Refining lets the pixels along it choose
// again between the finished segments.

#include "core/compute/sample.hpp"
#include "core/methods/multires/graph.hpp"

namespace tessera::multires {

struct Band {
  int channel = 0;
  float weight = 1;
};

struct Refinement {
  int sweeps =
      0;  ///< Each is four passes, over every second pixel of every second row, so no two neighbours move at once.
  float pull = 0;  ///< The difference in colour that one more neighbour in a segment makes up for.
};

struct Borders {
  Graph graph;
  SampleView image;
  const Band* bands;
  const std::uint32_t* roots;  ///< By label - 1.
  std::uint32_t* labels;
  int width, height;
  float pull;

  /// Moves a pixel to the segment beside it that suits it best, unless its own segment would then fall apart.
  TESSERA_HD void refine(int x, int y) const {
    const auto at = [&](int dx, int dy) {
      return x + dx < 0 || x + dx >= width || y + dy < 0 || y + dy >= height
                 ? 0
                 : labels[std::int64_t{y + dy} * width + x + dx];
    };
    const std::uint32_t own = at(0, 0);
    if (own == 0 || (at(1, 0) == own && at(0, 1) == own && at(-1, 0) == own && at(0, -1) == own)) return;
    const std::uint32_t ring[8] = {at(1, 0),  at(1, 1),   at(0, 1),  at(-1, 1),
                                   at(-1, 0), at(-1, -1), at(0, -1), at(1, -1)};
    int own_arcs = 0;
    TESSERA_UNROLL
    for (int i = 0; i < 8; i += 2)
      own_arcs += ring[i] == own && (ring[i + 1] != own || ring[(i + 2) % 8] != own) ? 1 : 0;
    if (own_arcs != 1) return;
    const std::int64_t pixel = std::int64_t{y} * width + x;
    const auto misfit = [&](std::uint32_t label) {
      const Moments* moments = graph.segment(roots[label - 1]).moments();
      float sum = 0;
      for (int band = 0; band < graph.model.bands; ++band)
        sum += fabsf(image.at(pixel, bands[band].channel) * bands[band].weight - moments[band].mean);
      for (const std::uint32_t other : ring) sum -= other == label ? pull : 0;
      return sum;
    };
    std::uint32_t best = own;
    std::uint32_t tried = own;
    float least = misfit(own);
    TESSERA_UNROLL
    for (int i = 0; i < 8; i += 2) {
      if (ring[i] == 0 || ring[i] == own || ring[i] == tried) continue;
      const int step = i % 4 == 0 ? 1 : width;
      if (!graph.in_one_parcel(pixel, i < 4 ? pixel + step : pixel - step)) continue;
      tried = ring[i];
      const float other = misfit(tried);
      if (other < least) best = tried;
      least = fminf(least, other);
    }
    labels[pixel] = best;
  }
};

}  // namespace tessera::multires
