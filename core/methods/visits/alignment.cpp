#include "core/methods/visits/visits.hpp"

namespace tessera::visits {
namespace {

constexpr double most_voxels = 1.5e6;

/// Voxels of about 1.5 mm, or larger if those would be too many.
Voxel shrink_factor(const Image& scan) {
  for (double side = 1.45;; side *= 1.05) {
    Voxel factor;
    for (int axis = 0; axis < 3; ++axis) {
      const int wanted = static_cast<int>(std::lround(std::min(1e6, side / scan.geometry().spacing()[axis])));
      factor[axis] = std::clamp(wanted, 1, std::max(1, scan.size()[axis] / 16));
    }
    const auto voxels = static_cast<double>(scan.size().count()) / factor.x / factor.y / factor.z;
    if (voxels <= most_voxels || side > 1e3) return factor;
  }
}

}  // namespace

Alignment align(const Image& first, const Image& second, Context& context, const Engines& engines) {
  using namespace registration;
  const Image fixed = engines.shrink(first, shrink_factor(first), context);
  const Image moving = engines.shrink(second, shrink_factor(second), context);
  const auto register_with = [&](const Params& params, double progress) {
    context.report("Aligning the visits", progress);
    Context inner = context.quiet();
    Result result = register_images(fixed, moving, params, inner, engines.brain.fluid);
    context.timing.upload_ms += inner.timing.upload_ms;
    context.timing.download_ms += inner.timing.download_ms;
    return result;
  };
  const Result linear = register_with({.start = Start::affine, .steps = 0}, 0.05);
  const Params smooth{
      .force = Force::correlation, .start = Start::none, .smoothing = 5, .steps = 12, .initial = linear.linear};
  const Result flow = register_with(smooth, 0.25);
  return {{flow.linear, flow.maps.displacement}, linear.doubt, fixed, flow.maps.warped};
}

double alignment_ms(const Request& request) {
  const auto voxels = static_cast<double>(request.inputs[0].image().size().count());
  return 1.5e-3 * std::min(voxels / 3, most_voxels) + 1e-5 * voxels;
}

}  // namespace tessera::visits
