#include "core/methods/bcfcm/backend.hpp"
#include "cuda/backends.hpp"
#include "cuda/methods/bcfcm/iteration.cuh"
#include "cuda/runtime/session.hpp"

namespace tessera::gpu {
namespace {

/// One thread adds a cell's voxels in the CPU's order, so that both find the same foreground.
void sum_each_cell(const Source& source, CellGrid grid, CellSums* sums) {
  for_each_voxel(grid.cells, [=] __device__(Voxel cell) {
    CellSums sum;
    for (int z = cell.z * grid.cell.z; z < min(source.size.z, (cell.z + 1) * grid.cell.z); ++z) {
      for (int y = cell.y * grid.cell.y; y < min(source.size.y, (cell.y + 1) * grid.cell.y); ++y) {
        for (int x = cell.x * grid.cell.x; x < min(source.size.x, (cell.x + 1) * grid.cell.x); ++x) {
          sum.add(source.at(source.size.offset({x, y, z})));
        }
      }
    }
    sums[grid.cells.offset(cell)] = sum;
  });
}

void copy_foreground(const Source& source, ForegroundRule rule, const Layout& layout, float* observed, float* samples) {
  for_each_voxel(layout.box, [=] __device__(Voxel at) {
    observed[layout.offset(at)] = rule.value(source, layout.in_image(at)) * layout.to_working;
  });
  for_each_voxel(layout.lattice, [=] __device__(Voxel node) {
    samples[layout.lattice.offset(node)] = observed[layout.offset(layout.lattice_voxel(node))];
  });
}

void first_correction(std::int64_t count, bool logarithms, const float* observed, float* working) {
  for_each_index(
      count, [=] __device__(std::int64_t i) { working[i] = logarithms ? log_intensity(observed[i]) : observed[i]; });
}

void write_each_voxel(const Model& model, const State& state, const Source& source, const float* working,
                      const Outputs& out) {
  for_each_voxel(source.size, [=] __device__(Voxel at) { write_outputs(model, state, source, working, at, out); });
}

class BcfcmBackend : public bcfcm::Backend {
 public:
  explicit BcfcmBackend(Context& context) : session_(context) {}

  void require(std::int64_t working_bytes, std::int64_t input_bytes) const override {
    require_room(working_bytes + input_bytes);
  }

  std::vector<CellSums> sum_cells(const Image& image, const Image& mask, RobustRange typical, CellGrid grid) override {
    source_ = {session_.upload(image), mask.empty() ? SampleView{} : session_.upload(mask), image.size(), typical};
    const DeviceArray<CellSums> sums(grid.cells.count());
    sum_each_cell(source_, grid, sums.data());
    return sums.read_all();
  }

  std::vector<float> load(const ForegroundPlan& plan, const Layout& layout) override {
    const DeviceArray<Cell> cells(plan.cells);
    const DeviceArray<float> samples(layout.lattice.count());
    observed_ = DeviceArray<float>(layout.total());
    observed_.fill_bytes(0xFF);  // A float of all ones has no value.
    copy_foreground(source_, {plan.grid, cells.data(), plan.threshold}, layout, observed_.data(), samples.data());
    return samples.read_all();
  }

  void start(const Model& model, const Penalty& penalty, const State& state) override {
    model_ = model;
    penalty_ = DeviceArray<Penalty>::holding(penalty);
    state_ = DeviceArray<State>::holding(state);
    sums_ = DeviceArray<Sums>::holding({});
    working_ = DeviceArray<float>(observed_.size());
    first_correction(working_.size(), model.field == Field::per_voxel, observed_.data(), working_.data());
    if (state.has_field()) queue_correction(0);

    with_capacity(model.classes, [&](auto capacity) {
      const std::int64_t resident = resident_blocks(sum_centres<capacity()>);
      centre_blocks_ = static_cast<int>(std::min(resident, blocks_for(model.layout.body())));
    });
    partials_ = DeviceArray<float>(std::int64_t{2} * model.classes * centre_blocks_);
    if (model.field != Field::smooth) return;

    const Channels channels{model.classes};
    recipes_ = DeviceArray<MomentRecipe>(moment_recipes(channels));
    segments_.per_row = ceil_div(model.layout.lattice.x, warp_size);
    segments_.count = static_cast<int>(segments_.per_row * model.layout.lattice.rows());
    row_sums_ = DeviceArray<float>(std::int64_t{segments_.count} * channels.first_row_sum(channels.count()));
    segments_.row_sums = row_sums_.data();
  }

  int batch() const override { return 8; }

  State advance(int iterations) override {
    with_capacity(model_.classes, [&](auto capacity) {
      for (int i = 1; i <= iterations; ++i) queue_iteration<capacity()>(iterations_ + i);
    });
    const State state = state_.read();
    iterations_ = state.iterations;
    return state;
  }

  void write(const State& state, Result& result) override {
    const std::int64_t voxels = source_.size.count();
    std::vector<std::pair<DeviceArray<float>, Image*>> floats;
    const auto room_for_image = [&](Image& image) {
      return image.empty() ? nullptr : floats.emplace_back(DeviceArray<float>(voxels), &image).first.data();
    };
    DeviceArray<std::uint8_t> labels(voxels);
    Outputs out;
    out.labels = labels.data();
    out.corrected = room_for_image(result.corrected);
    out.bias = room_for_image(result.bias);
    for (std::size_t i = 0; i < result.memberships.size(); ++i)
      out.memberships[i] = room_for_image(result.memberships[i]);
    write_each_voxel(model_, state, source_, values_after(iterations_), out);
    session_.hand_over(std::move(labels), result.labels);
    for (auto& [array, image] : floats) session_.hand_over(std::move(array), *image);
  }

 private:
  /// The per-voxel field does not need the observed values again, so their memory takes turns with the working volume.
  float* values_after(int iteration) const {
    return model_.field == Field::per_voxel && iteration % 2 == 1 ? observed_.data() : working_.data();
  }

  void queue_correction(int iteration) const {
    const Layout& layout = model_.layout;
    launch(correct, blocks_for(layout.box.rows() * ceil_div(layout.box.x, correction_span) * warp_size), block_size,
           layout, state_.data(), iteration, observed_.data(), working_.data());
  }

  template <int Capacity>
  void queue_iteration(int iteration) const {
    State* state = state_.data();
    const float* values = values_after(iteration - 1);
    launch(sum_centres<Capacity>, centre_blocks_, block_size, model_, state, values, partials_.data());
    launch(sum_lattice<Capacity>, ceil_div(segments_.count, lattice_warps), lattice_warps * warp_size, model_, state,
           observed_.data(), values, segments_);
    launch(gather_sums, std::int64_t{2} * model_.classes + recipes_.size(), block_size, model_, state, partials_.data(),
           centre_blocks_, segments_, recipes_.data(), sums_.data());
    launch(update, 1, update_threads, model_, penalty_.data(), sums_.data(), state);
    if (model_.field == Field::smooth) {
      queue_correction(iteration);
    } else if (model_.field == Field::per_voxel) {
      launch(step_per_voxel<Capacity>, blocks_for(model_.layout.body()), block_size, model_, state, iteration, values,
             values_after(iteration));
    }
  }

  Session session_;
  Source source_;
  Model model_;
  Segments segments_;
  int centre_blocks_ = 0, iterations_ = 0;
  DeviceArray<float> observed_, working_, partials_, row_sums_;
  DeviceArray<MomentRecipe> recipes_;
  DeviceArray<Penalty> penalty_;
  DeviceArray<State> state_;
  DeviceArray<Sums> sums_;
};

}  // namespace

std::unique_ptr<bcfcm::Backend> bcfcm_backend(Context& context) { return std::make_unique<BcfcmBackend>(context); }

}  // namespace tessera::gpu
