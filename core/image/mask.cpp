#include "core/image/mask.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/resample.hpp"
#include "core/image/summary.hpp"

namespace tessera {
namespace {

Image zeros_and_ones(const Image& mask) {
  // Resampling by splines overshoots a little.
  const Summary range = is_integer(mask.type()) ? Summary() : summarise(mask);
  const bool fractions = range.max >= 0.5 && range.max < 1.5 && range.min > -0.5;
  Image result(SampleType::uint8, mask.size(), mask.geometry());
  const auto inside = result.writable<std::uint8_t>();
  const SampleView view = mask.view();
  parallel_for(std::ssize(inside), 1 << 16, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i)
      inside[i] = (fractions ? view.at(i) >= 0.5F : std::abs(view.at(i)) > 0) ? 1 : 0;
  });
  return result;
}

/// The world's measure of the voxels that are 1.
double amount_inside(const Image& ones) {
  const double each = ones.size().z > 1 ? ones.geometry().voxel_volume() : ones.geometry().pixel_area();
  return each * static_cast<double>(std::ranges::count(ones.samples<std::uint8_t>(), 1));
}

}  // namespace

Image mask_on(const Image& image, const Image& mask, const std::string& name, std::vector<std::string>& warnings) {
  const Image first = mask.frame(0);
  if (same_grid(image, first)) return on_grid_of(image, is_integer(first.type()) ? first : zeros_and_ones(first));

  const Image ones = zeros_and_ones(first);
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
