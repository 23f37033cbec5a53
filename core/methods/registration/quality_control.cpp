#include "core/methods/registration/quality_control.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/methods/registration/choice.hpp"

namespace tessera::registration {

namespace {

/// The share of what one image shows that a map in the world takes inside the other.
double share_inside(const Side& from, const Affine& map, const Side& to) {
  const std::vector<Vec3>& body = from.survey.body;
  const Affine between = to.image.geometry().to_world.inverse() * map * from.image.geometry().to_world;
  const bool flat = to.image.size().z == 1;
  const auto inside = [&](Vec3 index) {
    const Vec3 there = between(index);
    return to.image.size().contains(nearest_voxel({there.x, there.y, flat ? 0 : there.z}));
  };
  return body.empty() ? 1 : static_cast<double>(std::ranges::count_if(body, inside)) / static_cast<double>(body.size());
}

/// A flow can force some likeness out of any two images, so a poor match also shows in what that took.
bool match_is_poor(const Result& result, const Matches& matches) {
  if (matches.coarse.information < 0.15 && matches.after.information < 0.15) return true;
  return matches.coarse.information < 0.3 && result.maps.jacobian_min < 0.1;
}

}  // namespace

bool Matches::fell() const {
  // Mutual information is high by chance where few voxels overlap.
  return after.information < before.information && before.overlap > after.overlap / 2;
}

std::string qc_failure(const Result& result, const Side& fixed, const Side& moving, const Matches& matches) {
  const double overlap =
      std::max(share_inside(fixed, result.linear, moving), share_inside(moving, result.linear.inverse(), fixed));
  if (overlap < 0.3)
    return text("the images overlap by only {:.0f}%; check that they show the same place", 100 * overlap);
  // A drawing holds little information, and may be meant to change its shape entirely.
  if (!are_drawings(fixed, moving)) {
    if (match_is_poor(result, matches))
      return "the images have little in common; check that they show the same thing, or give a start";
    const double growth = result.linear.determinant() / result.used.initial.value_or(Affine()).determinant();
    if (fixed.image.geometry().space != Space::pixels && (growth < 0.5 || growth > 2))
      return text("one image had to be made {:.1f} times as large; check their content and voxel sizes",
                  std::max(growth, 1 / growth));
  }
  // Within a percent, the images were as well aligned as the method can tell.
  if (matches.fell() && matches.after.information < 0.99 * matches.before.information) {
    return text("the match fell from {:.3f} to {:.3f}, so the image was left as it lay; try another force or model",
                matches.before.information, matches.after.information);
  }
  return result.maps.jacobian_min > 0 ? "" : "the map folds in places; try more smoothing";
}

}  // namespace tessera::registration
