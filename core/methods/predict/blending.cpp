#include "core/methods/predict/blending.hpp"

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"

namespace tessera::predict {
namespace {

/// One axis of the grid, as far as a box of voxels needs it.
struct Stretch {
  /// A voxel, and where it lies between two cells.
  struct Place {
    int voxel, cell, next;
    float share;  ///< Of the next.
  };
  /// The weights of all windows add up to 1 in each cell, along each axis and so in the whole grid.
  struct Window {
    int start;
    std::vector<float> weights;
  };

  std::vector<Place> places;  ///< By rising cell.
  int first = 0, count = 0;   ///< The cells.
  std::vector<Window> windows;

  Stretch(const Layout& layout, std::size_t axis, Box wanted) {
    const network::GridAxis& own = layout.grid.at(axis);
    const int cells = layout.cells.at(axis);
    for (int voxel = wanted.corner[own.along]; voxel < wanted.corner[own.along] + wanted.size[own.along]; ++voxel) {
      const double place = std::clamp(own.in_grid(voxel + 0.5) - 0.5, 0.0, cells - 1.0);
      const int cell = static_cast<int>(place);
      places.push_back({voxel, cell, place > cell ? cell + 1 : cell, static_cast<float>(place - cell)});
    }
    if (own.step < 0) std::ranges::reverse(places);
    first = places.front().cell;
    count = places.back().next + 1 - first;
    add_windows(layout.starts.at(axis), layout.window.at(axis));
  }

  void add_windows(const std::vector<int>& starts, int side) {
    const auto gaussian = [side](int cell) {
      return std::exp(-0.5 * std::pow((cell + 0.5 - side / 2.0) / (side / 8.0), 2));
    };
    std::vector<double> totals(starts.back() + side - starts.front());
    for (const int start : starts) {
      for (int cell = 0; cell < side; ++cell) totals[start + cell - starts.front()] += gaussian(cell);
    }
    for (const int start : starts) {
      if (start >= first + count || start + side <= first) continue;
      Window& window = windows.emplace_back(start);
      for (int cell = 0; cell < side; ++cell)
        window.weights.push_back(static_cast<float>(gaussian(cell) / totals[start + cell - starts.front()]));
    }
  }

  /// The window's own cells that are needed: from the first up to the second.
  std::pair<int, int> part_of(const Window& window) const {
    return {std::max(first - window.start, 0),
            std::min(first + count - window.start, static_cast<int>(window.weights.size()))};
  }
};

class Blender {
 public:
  Blender(const Layout& layout, Box wanted, const Judge& judge)
      : layout_(layout),
        judge_(judge),
        planes_(layout, 0, wanted),
        rows_(layout, 1, wanted),
        columns_(layout, 2, wanted),
        depth_(std::min(layout.window[0] + 1, planes_.count)),
        cleared_(planes_.first) {}

  void run(const Scorer& score, Context& context) {
    const std::size_t all = planes_.windows.size() * rows_.windows.size() * columns_.windows.size();
    std::size_t done = 0;
    for (const Stretch::Window& slab : planes_.windows) {
      judge_before(slab.start, context);
      for (const Stretch::Window& row : rows_.windows) {
        for (const Stretch::Window& column : columns_.windows) {
          context.report(text("Window {} of {}", done + 1, all), static_cast<double>(done) / static_cast<double>(all));
          add(score({slab.start, row.start, column.start}), slab, row, column);
          ++done;
        }
      }
    }
    judge_before(INT32_MAX, context);
  }

 private:
  std::int64_t plane_size() const { return std::int64_t{rows_.count} * columns_.count; }
  /// The planes take turns in a ring. Each has one class after another.
  float* plane(int cell) const { return sums_.data() + (cell - planes_.first) % depth_ * classes_ * plane_size(); }

  void add(const network::Tensor& scores, const Stretch::Window& slab, const Stretch::Window& row,
           const Stretch::Window& column) {
    if (classes_ == 0) {
      classes_ = scores.shape[0];
      require_memory(4 * classes_ * depth_ * plane_size(), "work on a part with --roi");
      sums_ = Scratch<float>(classes_ * depth_ * plane_size());
    }
    const std::pair in_slab = planes_.part_of(slab);
    const std::pair in_row = rows_.part_of(row);
    const std::pair in_column = columns_.part_of(column);
    const network::Cells window = layout_.window;
    parallel_each(in_slab.second - in_slab.first, 1, [&](std::int64_t index) {
      const int z = in_slab.first + static_cast<int>(index);
      float* sums = plane(slab.start + z);
      if (slab.start + z >= cleared_) std::fill_n(sums, classes_ * plane_size(), 0);
      for (std::int64_t number = 0; number < classes_; ++number) {
        for (int y = in_row.first; y < in_row.second; ++y) {
          const float* from = &scores.floats[((number * window[0] + z) * window[1] + y) * window[2]];
          const std::int64_t to =
              (number * rows_.count + row.start + y - rows_.first) * columns_.count + column.start - columns_.first;
          const float weight = slab.weights[z] * row.weights[y];
          for (int x = in_column.first; x < in_column.second; ++x) sums[to + x] += weight * column.weights[x] * from[x];
        }
      }
    });
    cleared_ = slab.start + in_slab.second;
  }

  /// Hands over the voxels that need no plane from this one on.
  void judge_before(int end, const Context& context) {
    const std::size_t begin = judged_;
    while (judged_ < planes_.places.size() && planes_.places[judged_].next < end) ++judged_;
    const std::int64_t rows = std::ssize(rows_.places);
    const auto judge_rows = [&](std::int64_t from, std::int64_t to) {
      std::vector<float> scores(classes_);
      for (std::int64_t i = from; i < to; ++i) {
        for (const Stretch::Place& column : columns_.places)
          judge_voxel(planes_.places[begin + i / rows], rows_.places[i % rows], column, scores);
      }
    };
    parallel_for(static_cast<std::int64_t>(judged_ - begin) * rows, rows_per_piece(16 * std::ssize(columns_.places)),
                 judge_rows, context.stop);
  }

  void judge_voxel(const Stretch::Place& z, const Stretch::Place& y, const Stretch::Place& x,
                   std::span<float> scores) const {
    const auto mix = [](const Stretch::Place& place, const auto& value_at) {
      const float own = value_at(place.cell);
      return place.next == place.cell ? own : own + place.share * (value_at(place.next) - own);
    };
    for (std::int64_t number = 0; number < classes_; ++number) {
      scores[number] = mix(z, [&](int cell) {
        const float* sums = plane(cell) + number * plane_size();
        return mix(y, [&](int row) {
          return mix(x, [&](int column) {
            return sums[std::int64_t{row - rows_.first} * columns_.count + column - columns_.first];
          });
        });
      });
    }
    Voxel at;
    at[layout_.grid[0].along] = z.voxel;
    at[layout_.grid[1].along] = y.voxel;
    at[layout_.grid[2].along] = x.voxel;
    judge_(at, scores);
  }

  const Layout& layout_;
  const Judge& judge_;
  Stretch planes_, rows_, columns_;
  std::int64_t depth_, classes_ = 0;
  Scratch<float> sums_;
  int cleared_;  ///< The first plane that no window has reached.
  std::size_t judged_ = 0;
};

}  // namespace

void blend_windows(const Layout& layout, Box wanted, const Scorer& score, const Judge& judge, Context& context) {
  Blender(layout, wanted, judge).run(score, context);
}

}  // namespace tessera::predict
