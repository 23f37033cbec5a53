#include "core/image/mask.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/compute/host_loops.hpp"
#include "core/image/parts.hpp"
#include "core/image/resample.hpp"

namespace tessera {
namespace {

/// The world's measure of the voxels that are 1.
double amount_inside(const Image& ones) {
  const double each = ones.size().z > 1 ? ones.geometry().voxel_volume() : ones.geometry().pixel_area();
  return each * static_cast<double>(std::ranges::count(ones.samples<std::uint8_t>(), 1));
}

}  // namespace

Image binarised(const Image& mask) {
  compute::HostLoops loops;
  return compute::binarised(loops, mask);
}

Masked masked(const Image& image, const Image& mask) {
  compute::HostLoops loops;
  return compute::masked(loops, image, mask);
}

Image mask_on(const Image& image, const Image& mask, const std::string& name, std::vector<std::string>& warnings) {
  const Image first = mask.frame(0);
  if (same_grid(image, first)) return on_grid_of(image, is_integer(first.type()) ? first : binarised(first));

  const Image ones = binarised(first);
  Image placed = on_grid_of(image, ones);
  const double kept = amount_inside(placed) / amount_inside(ones);
  const bool covers_all = std::ranges::count(placed.samples<std::uint8_t>(), 0) == 0;
  if (image.size() == first.size()) {
    warnings.push_back(
        text("The mask {} has the image's size but lies elsewhere, so it was matched by place and not voxel by voxel. "
             "If its header was lost, give it the image's.",
             name));
  } else if (kept > 0 && kept < 0.5 && !covers_all) {
    warnings.push_back(text("Only {:.0f}% of the mask {} lies on the image.", 100 * kept, name));
  }
  return placed;
}

}  // namespace tessera
