#include <algorithm>

#include "core/compute/atomics.hpp"
#include "core/cpu/parallel.hpp"
#include "core/cpu/vectorised.hpp"
#include "core/labels/components.hpp"
#include "core/methods/watershed/cpu_stages.hpp"

namespace tessera::watershed {
namespace {

/// Marks a flat voxel that is waiting for its turn in the search of its plateau.
constexpr std::uint8_t queued = 0x80;

TESSERA_VECTORISED void find_drains(std::array<const float*, face_count> rows, int width,
                                    std::uint8_t* __restrict drains) {
  for (int x = 0; x < width; ++x) {
    const Around around{rows[0][x], rows[1][x], rows[2][x], rows[3][x], rows[4][x], rows[5][x]};
    drains[x] = drain_of(rows[2][x + 1], around);
  }
}

/// For each flat voxel, the faces with an equal neighbour that drains. Returns whether there are any.
TESSERA_VECTORISED bool find_exits(std::array<const std::uint8_t*, face_count> rows, int width,
                                   std::uint8_t* __restrict exits) {
  std::uint8_t any = 0;
  for (int x = 0; x < width; ++x) {
    std::uint8_t draining = 0;
    for (int face = 0; face < face_count; ++face) draining |= rows[face][x] < face_count ? 1 << face : 0;
    const std::uint8_t own = rows[2][x + 1];
    exits[x] = own >= flat ? own & draining : 0;
    any |= exits[x];
  }
  return any != 0;
}

std::vector<std::uint32_t> plateau_rims(Extent size, const std::uint8_t* drains, const std::stop_token& stop) {
  const std::int64_t grain = rows_per_piece(size.x);
  std::vector<std::vector<std::uint32_t>> pieces(ceil_div(size.rows(), grain));
  const auto piece = [&](std::int64_t begin, std::int64_t end) {
    RowsAround<std::uint8_t> around(size, dry);
    std::vector<std::uint8_t> exits(size.x);
    for (std::int64_t row = begin; row < end; ++row) {
      if (!find_exits(around.of(drains, row), size.x, exits.data())) continue;
      for (int x = 0; x < size.x; ++x) {
        if (exits[x] != 0) pieces[begin / grain].push_back(row * size.x + x);
      }
    }
  };
  parallel_for(size.rows(), grain, piece, stop);
  std::vector<std::uint32_t> rims;
  for (const auto& part : pieces) rims.insert(rims.end(), part.begin(), part.end());
  return rims;
}

/// Searches inwards from the exits, one ring at a time. What is still flat afterwards is a minimum.
void drain_plateaus(Extent size, std::uint8_t* drains, const Context& context) {
  std::vector<std::uint32_t> ring = plateau_rims(size, drains, context.stop);
  std::vector<std::uint32_t> next;
  std::vector<std::uint8_t> chosen;
  std::array<std::int64_t, face_count> steps{};
  for (int face = 0; face < face_count; ++face) steps[face] = face_step(size, face);
  for (const std::uint32_t voxel : ring) drains[voxel] |= queued;
  while (!ring.empty()) {
    chosen.resize(ring.size());
    for (std::size_t i = 0; i < ring.size(); ++i) {
      if (i % 65536 == 0) context.check();
      chosen[i] = dry;
      for (unsigned equal = drains[ring[i]] % flat; equal != 0; equal &= equal - 1) {
        const int face = std::countr_zero(equal);
        std::uint8_t& neighbour = drains[ring[i] + steps[face]];
        if (neighbour < face_count) {
          chosen[i] = std::min<std::uint8_t>(chosen[i], face);
        } else if (neighbour < queued) {
          neighbour |= queued;
          next.push_back(ring[i] + steps[face]);
        }
      }
    }
    for (std::size_t i = 0; i < ring.size(); ++i) drains[ring[i]] = chosen[i];
    ring.swap(next);
    next.clear();
  }
}

void label_minima(const Image& relief, const Image& drains, Drainage& drainage) {
  const Extent size = relief.size();
  const Components minima(voxels_in_range(drains, {flat, 0xFF}));
  const float* heights = relief.samples<float>().data();
  Label* basins = drainage.basins.writable<Label>().data();
  drainage.lakes.resize(minima.count() + std::size_t{1});
  parallel_for(size.rows(), rows_per_piece(size.x), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      std::fill_n(basins + row * size.x, size.x, 0);
      for (const Components::Run& run : minima.runs(row)) {
        std::fill_n(basins + row * size.x + run.begin, run.end - run.begin, run.component + 1);
        atomic_store(drainage.lakes[run.component + 1].floor, heights[row * size.x + run.begin]);
      }
    }
  });
}

/// Walks each voxel downhill to one that has a basin. Threads that cross each other's paths write the same labels.
void follow_drains(Extent size, const std::uint8_t* drains, Label* basins, const std::stop_token& stop) {
  std::array<std::int64_t, face_count> steps{};
  for (int face = 0; face < face_count; ++face) steps[face] = face_step(size, face);
  const auto piece = [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t start = begin; start < end; ++start) {
      if (drains[start] >= face_count) continue;
      std::int64_t last = start;
      Label basin = atomic_load(basins[last]);
      while (basin == 0) {
        last += steps[drains[last]];
        basin = atomic_load(basins[last]);
      }
      for (std::int64_t at = start; at != last; at += steps[drains[at]]) atomic_store(basins[at], basin);
    }
  };
  parallel_for(size.count(), 1 << 16, piece, stop);
}

}  // namespace

Drainage cpu_drain(const Image& relief, const Context& context) {
  const Extent size = relief.size();
  Image drain_image(SampleType::uint8, size);
  std::uint8_t* drains = drain_image.writable<std::uint8_t>().data();
  const auto piece = [&](std::int64_t begin, std::int64_t end) {
    RowsAround<float> around(size, no_value);
    for (std::int64_t row = begin; row < end; ++row)
      find_drains(around.of(relief.samples<float>().data(), row), size.x, drains + row * size.x);
  };
  parallel_for(size.rows(), rows_per_piece(size.x), piece, context.stop);
  drain_plateaus(size, drains, context);
  Drainage drainage{{SampleType::uint32, size, relief.geometry()}, {}};
  label_minima(relief, drain_image, drainage);
  follow_drains(size, drains, drainage.basins.writable<Label>().data(), context.stop);
  return drainage;
}

}  // namespace tessera::watershed
