#include "core/image/uptake.hpp"

#include <numbers>

#include "core/cpu/parallel.hpp"

namespace tessera {
namespace {

struct SpherePart {
  Voxel offset;
  float share = 0;
};

/// The voxels that a sphere of 1 mL about the centre of voxel 0 reaches into.
std::vector<SpherePart> millilitre_sphere(const Affine& to_world) {
  constexpr Extent probes{7, 7, 7};
  const double radius = std::cbrt(1000 * 3 / (4 * std::numbers::pi));
  const Affine to_index = to_world.inverse();
  Voxel reach;
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3 gradient{to_index.axes[0][axis], to_index.axes[1][axis], to_index.axes[2][axis]};
    reach[axis] = static_cast<int>(std::min(radius * length(gradient) + 0.5, 50.0));
  }
  const Extent box{2 * reach.x + 1, 2 * reach.y + 1, 2 * reach.z + 1};
  std::vector<SpherePart> parts;
  for (std::int64_t i = 0; i < box.count(); ++i) {
    const Vec3 centre = centre_of(box.voxel(i)) - centre_of(reach);
    float inside = 0;
    for (std::int64_t probe = 0; probe < probes.count(); ++probe) {
      const Vec3 within = (centre_of(probes.voxel(probe)) - Vec3{3, 3, 3}) * (1.0 / probes.x);
      inside += length(to_world.direction(centre + within)) <= radius ? 1 : 0;
    }
    if (inside > 0) parts.push_back({nearest_voxel(centre), inside});
  }
  return parts;
}

double mean_in_sphere(const std::vector<SpherePart>& sphere, Voxel centre, const SampleView& view, Extent size) {
  double sum = 0;
  double shares = 0;
  for (const auto& [offset, share] : sphere) {
    const Voxel at{centre.x + offset.x, centre.y + offset.y, centre.z + offset.z};
    const float value = size.contains(at) ? view.at(size.offset(at)) : no_value;
    if (!has_value(value)) continue;
    sum += share * value;
    shares += share;
  }
  return shares > 0 ? sum / shares : NAN;
}

}  // namespace

double peak_among(const std::vector<Voxel>& centres, const Image& image) {
  if (image.size().z == 1 || image.geometry().space != Space::patient) return NAN;
  const std::vector<SpherePart> sphere = millilitre_sphere(image.geometry().to_world);
  const SampleView view = image.view();
  std::vector<double> means(centres.size());
  parallel_each(std::ssize(centres), 256,
                [&](std::int64_t i) { means[i] = mean_in_sphere(sphere, centres[i], view, image.size()); });
  double peak = NAN;
  for (const double mean : means) peak = std::fmax(peak, mean);
  return peak;
}

}  // namespace tessera
