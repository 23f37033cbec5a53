#include <mutex>

#include "core/cpu/memory.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/summary.hpp"
#include "core/methods/watershed/cpu_stages.hpp"

namespace tessera::watershed {
namespace {

class CpuBackend : public Backend {
 public:
  explicit CpuBackend(const Context& context) : context_(context) {}

  void make_relief(const Image& image, const ReliefPlan& plan) override {
    require_memory(12 * image.size().count(), "run on a part of the image");
    relief_ = cpu_relief(image, plan, context_.stop);
  }

  Interval relief_range() override {
    const Summary summary = summarise(relief_);
    return summary.valid_voxels > 0 ? Interval{summary.min, summary.max} : Interval{1, 0};
  }

  std::vector<FrontChange> front_changes(GreyLevels levels) override {
    const Extent size = relief_.size();
    const float* heights = relief_.samples<float>().data();
    std::vector<FrontChange> all(levels.count);
    std::mutex mutex;
    const auto piece = [&](std::int64_t begin, std::int64_t end) {
      std::vector<FrontChange> changes(levels.count);
      const auto add = [&](int level, std::int64_t pairs, std::int64_t differences, std::vector<FrontChange>& to) {
        to[level] = {to[level].pairs + pairs, to[level].differences + differences};
      };
      for (std::int64_t row = begin; row < end; ++row) {
        for (Voxel at = size.row_start(row); at.x < size.x; ++at.x) {
          for_each_rise(heights, size, at, levels,
                        [&](int level, int pairs, int difference) { add(level, pairs, difference, changes); });
        }
      }
      const std::scoped_lock lock(mutex);
      for (int level = 0; level < levels.count; ++level)
        add(level, changes[level].pairs, changes[level].differences, all);
    };
    parallel_for(size.rows(), 16 * rows_per_piece(size.x), piece, context_.stop);
    return all;
  }

  void replace_heights(GreyLevels levels, const std::vector<float>& height_of_level) override {
    const auto heights = relief_.writable<float>();
    parallel_for(std::ssize(heights), 65536, [&](std::int64_t begin, std::int64_t end) {
      for (float& height : heights.subspan(begin, end - begin))
        height = has_value(height) ? height_of_level[levels.of(height)] : height;
    });
  }

  Label drain() override {
    drainage_ = cpu_drain(relief_, context_);
    return drainage_.lakes.size() - 1;
  }

  Scratch<Merge> join_basins() override {
    // A basin has about ten passes.
    require_memory(250 * std::ssize(drainage_.lakes), "blur more, or run on a part of the image");
    return cpu_join(relief_, drainage_, context_);
  }

  void write(Result& result, bool with_relief) override {
    result.basins = drainage_.basins;
    if (with_relief) result.relief = relief_;
  }

 private:
  const Context& context_;
  Image relief_;
  Drainage drainage_;
};

}  // namespace

std::unique_ptr<Backend> cpu_backend(Context& context) { return std::make_unique<CpuBackend>(context); }

}  // namespace tessera::watershed
