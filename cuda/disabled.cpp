// Stands in for the runtime when TESSERA_CUDA is off.
#include "core/base/error.hpp"
#include "cuda/gpu.hpp"
#include "cuda/tuning.hpp"

namespace tessera::gpu {
namespace {

class NoGpu : public Gpu {
 public:
  void start() override {}
  GpuStatus status() override { return {false, {}, "this build has no GPU code (TESSERA_CUDA is off)"}; }
  Meter& memory() override { return unused_; }
  void forget_images() override {}
  Traffic traffic() const override { return {}; }

 private:
  Meter unused_;
};

}  // namespace

std::shared_ptr<Gpu> open(int /*number*/) { return std::make_shared<NoGpu>(); }

const std::shared_ptr<Gpu>& usual() {
  static const std::shared_ptr<Gpu> none = open();
  return none;
}

// NOLINTBEGIN(performance-unnecessary-value-param): the real one keeps the owner
std::shared_ptr<Buffer> borrow(const std::shared_ptr<Gpu>& gpu, const void* /*address*/, std::size_t /*size*/,
                               std::shared_ptr<const void> /*owner*/) {
  throw Error(gpu->status().reason);
}
// NOLINTEND(performance-unnecessary-value-param)

std::shared_ptr<const GpuBytes> lend(const Image& /*image*/, Context& /*context*/) {
  throw Error(usual()->status().reason);
}

void wait_for_others(const std::shared_ptr<Gpu>& /*gpu*/) {}

Image region_labels(const Image& basins, const Cut& cut, Context& /*context*/) {
  return tessera::region_labels(basins, cut);
}

void start() {}
void prefer_quick_start() {}
void reserve_pinned_memory() {}
Ceilings measure_ceilings() { return {}; }
std::int64_t reserved_bytes() { return 0; }

}  // namespace tessera::gpu
