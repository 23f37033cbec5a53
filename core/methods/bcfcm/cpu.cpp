#include <algorithm>
#include <array>

#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "core/methods/bcfcm/backend.hpp"
#include "core/methods/bcfcm/math.hpp"
#include "core/methods/bcfcm/vector_kernels.hpp"

namespace tessera::bcfcm {
namespace {

constexpr std::int64_t voxels_per_piece = 32768;

class CpuBackend : public Backend {
 public:
  explicit CpuBackend(const Context& context) : stop_(context.stop) {}

  void require(std::int64_t working_bytes, std::int64_t /*input_bytes*/) const override {
    require_memory(working_bytes, "run on a part of the image");
  }

  std::vector<CellSums> sum_cells(const Image& image, const Image& mask, RobustRange typical, CellGrid grid) override {
    source_ = {image.view(), mask.empty() ? SampleView{} : mask.view(), image.size(), typical};
    const Extent size = image.size();
    std::vector<CellSums> sums(grid.cells.count());
    for_each(grid.cells.rows(), 4, [&](std::int64_t cell_row) {
      const Voxel cell = grid.cells.row_start(cell_row);
      std::vector<float> values(size.x);
      for (int z = cell.z * grid.cell.z; z < std::min(size.z, (cell.z + 1) * grid.cell.z); ++z) {
        for (int y = cell.y * grid.cell.y; y < std::min(size.y, (cell.y + 1) * grid.cell.y); ++y) {
          read_row(size.offset({0, y, z}), values);
          for (int i = 0; i < grid.cells.x; ++i) {
            CellSums sum = sums[cell_row * grid.cells.x + i];
            for (int x = i * grid.cell.x; x < std::min(size.x, (i + 1) * grid.cell.x); ++x) sum.add(values[x]);
            sums[cell_row * grid.cells.x + i] = sum;
          }
        }
      }
    });
    return sums;
  }

  std::vector<float> load(const ForegroundPlan& plan, const Layout& layout) override {
    const ForegroundRule rule{plan.grid, plan.cells.data(), plan.threshold};
    observed_ = Scratch<float>(layout.total());
    transform(observed_, observed_, [](float) { return no_value; });
    for_each(layout.box.rows(), rows_per_piece(layout.box.x), [&](std::int64_t row) {
      for (Voxel at = layout.box.row_start(row); at.x < layout.box.x; ++at.x) {
        observed_[layout.offset(at)] = rule.value(source_, layout.in_image(at)) * layout.to_working;
      }
    });
    std::vector<float> samples;
    for (std::int64_t row = 0; row < layout.lattice.rows(); ++row) {
      for (Voxel node = layout.lattice.row_start(row); node.x < layout.lattice.x; ++node.x) {
        samples.push_back(observed_[layout.offset(layout.lattice_voxel(node))]);
      }
    }
    return samples;
  }

  void start(const Model& model, const Penalty& penalty, const State& state) override {
    model_ = model;
    penalty_ = penalty;
    state_ = state;
    working_ = Scratch<float>(observed_.size());
    const bool logarithms = model.field == Field::per_voxel;
    transform(observed_, working_, [&](float value) { return logarithms ? log_intensity(value) : value; });
    recipes_ = moment_recipes({model.classes});
    if (state.has_field()) correct();
  }

  int batch() const override { return 1; }

  State advance(int iterations) override {
    for (int i = 0; i < iterations && !state_.done; ++i) {
      Sums sums{};
      sum_centres(sums);
      if (model_.field == Field::smooth) sum_moments(sums);
      Workspace work{};
      update_state(Alone(), model_, penalty_, sums, work, state_);
      correct();
    }
    return state_;
  }

  void write(const State& state, Result& result) override {
    Outputs out;
    out.labels = result.labels.writable<std::uint8_t>().data();
    if (!result.bias.empty()) {
      out.corrected = result.corrected.writable<float>().data();
      out.bias = result.bias.writable<float>().data();
    }
    for (std::size_t i = 0; i < result.memberships.size(); ++i) {
      out.memberships[i] = result.memberships[i].writable<float>().data();
    }
    const Extent size = source_.size;
    for_each(size.rows(), rows_per_piece(size.x),
             [&](std::int64_t row) { write_row(state, size.row_start(row), out); });
  }

 private:
  template <class Body>
  void for_each(std::int64_t count, std::int64_t grain, Body body) const {
    parallel_each(count, grain, body, stop_);
  }

  template <class Function>
  void transform(const Scratch<float>& from, const Scratch<float>& to, Function function) const {
    for_each(to.size(), 8 * voxels_per_piece, [&](std::int64_t i) { to[i] = function(from[i]); });
  }

  void read_row(std::int64_t first, std::vector<float>& values) const {
    if (source_.mask.data) {
      for (float& value : values) value = source_.at(first++);
      return;
    }
    source_.image.read(first, std::ssize(values), values.data());
    const auto is_outlier = [typical = source_.typical](float value) {
      return (value < typical.low) | (value > typical.high);
    };
    if (std::ranges::count_if(values, is_outlier) == 0) return;
    for (float& value : values) value = source_.winsorised(first++, value);
  }

  /// Most of an image is background, which is written in bulk.
  void write_row(const State& state, Voxel at, const Outputs& out) const {
    const Layout& layout = model_.layout;
    const std::int64_t first = source_.size.offset(at);
    const std::int64_t width = source_.size.x;
    std::fill_n(out.labels + first, width, 0);
    if (out.bias) std::fill_n(out.bias + first, width, 1.0F);
    if (out.corrected) source_.image.read(first, width, out.corrected + first);
    for (float* membership : out.memberships) {
      if (membership) std::fill_n(membership + first, width, 0.0F);
    }
    at.x = layout.first.x;
    if (!layout.box.contains(layout.in_box(at))) return;
    const float* row = &working_[layout.offset(layout.in_box(at))];
    for (int x = 0; x < layout.box.x; ++x, ++at.x) {
      if (has_value(row[x])) write_outputs(model_, state, source_, working_.data(), at, out);
    }
  }

  void sum_centres(Sums& sums) const {
    const Layout& layout = model_.layout;
    using Partial = std::array<std::array<double, max_classes>, 2>;
    std::vector<Partial> partials(ceil_div(layout.body(), voxels_per_piece));
    const auto piece = [&](std::int64_t begin, std::int64_t end) {
      Partial& partial = partials[begin / voxels_per_piece];
      loops_.sum_centres(model_, state_, working_.data(), layout.margin + begin, layout.margin + end, partial[0].data(),
                         partial[1].data());
    };
    parallel_for(layout.body(), voxels_per_piece, piece, stop_);
    for (const Partial& partial : partials) {
      for (int i = 0; i < model_.classes; ++i) {
        sums.weighted[i] += partial[0][i];
        sums.weights[i] += partial[1][i];
      }
    }
  }

  void sum_moments(Sums& sums) const {
    const Layout& layout = model_.layout;
    const Channels channels{model_.classes};
    const std::int64_t grain = ceil_div<std::int64_t>(layout.lattice.rows(), 64);
    std::vector<std::vector<double>> partials(ceil_div(layout.lattice.rows(), grain));
    const auto piece = [&](std::int64_t begin, std::int64_t end) {
      std::vector<double> moments(recipes_.size());
      std::vector<float> row_sums(channels.first_row_sum(channels.count()));
      for (std::int64_t row = begin; row < end; ++row) {
        if (!loops_.sum_lattice_row(model_, state_, observed_.data(), working_.data(), row, row_sums.data())) continue;
        const Voxel at = layout.lattice_voxel(layout.lattice.row_start(row));
        std::array<double, 2 * field_degree + 1> y{1};
        std::array<double, 2 * field_degree + 1> z{1};
        for (std::size_t i = 1; i < y.size(); ++i) {
          y[i] = y[i - 1] * layout.coordinate(1, at.y);
          z[i] = z[i - 1] * layout.coordinate(2, at.z);
        }
        for (std::size_t i = 0; i < moments.size(); ++i) {
          moments[i] += row_sums[recipes_[i].row_sum] * y[recipes_[i].y_power] * z[recipes_[i].z_power];
        }
      }
      partials[begin / grain] = std::move(moments);
    };
    parallel_for(layout.lattice.rows(), grain, piece, stop_);
    for (const auto& partial : partials) {
      for (std::size_t i = 0; i < partial.size(); ++i) sums.moments[i] += partial[i];
    }
  }

  void correct() {
    const Layout& layout = model_.layout;
    if (model_.field == Field::smooth) {
      for_each(layout.box.rows(), rows_per_piece(layout.box.x),
               [&](std::int64_t row) { loops_.correct_row(model_, state_, observed_.data(), row, working_.data()); });
    } else if (model_.field == Field::per_voxel) {
      // The observed values are not needed again, so their memory takes turns with the working volume.
      const auto piece = [&](std::int64_t begin, std::int64_t end) {
        loops_.step_per_voxel(model_, state_, working_.data(), layout.margin + begin, layout.margin + end,
                              observed_.data());
      };
      parallel_for(layout.body(), voxels_per_piece, piece, stop_);
      std::swap(observed_, working_);
    }
  }

  std::stop_token stop_;
  VectorKernels loops_ = vector_kernels();
  Source source_;
  Model model_;
  Penalty penalty_;
  State state_;
  std::vector<MomentRecipe> recipes_;
  Scratch<float> observed_, working_;
};

}  // namespace

std::unique_ptr<Backend> cpu_backend(Context& context) { return std::make_unique<CpuBackend>(context); }

}  // namespace tessera::bcfcm
