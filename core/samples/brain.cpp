#include <array>

#include "core/cpu/parallel.hpp"
#include "core/samples/drawing.hpp"
#include "core/samples/phantom.hpp"

namespace tessera {
namespace {

using namespace drawing;

/// Waves of one length in random directions. The surfaces where their sum is zero wind like sulci.
class Folds {
 public:
  Folds() {
    for (std::uint64_t i = 0; i < waves_.size(); ++i) {
      waves_[i] = unit({normal(3 * i), normal(3 * i + 1), normal(3 * i + 2)}) * (2 * std::numbers::pi / 26);
    }
  }

  /// Roughly the distance to the nearest sulcus.
  double distance(Vec3 point) const {
    double height = 0;
    Vec3 slope;
    for (std::size_t i = 0; i < waves_.size(); ++i) {
      const auto phase = static_cast<float>(dot(waves_[i], point) + 2.4 * static_cast<double>(i));
      height += std::sin(phase);
      slope = slope + waves_[i] * std::cos(phase);
    }
    return std::abs(height) / std::hypot(length(slope), 0.2);
  }

 private:
  std::array<Vec3, 12> waves_;
};

/// Distances to three nested surfaces, negative inside.
struct Surfaces {
  double fluid, grey, white;
};

Surfaces anatomy(Vec3 point, const Folds& folds) {
  const Vec3 half{std::abs(point.x), point.y, point.z};
  const double upper = ellipsoid(half, {8, 0, 14}, {56, 82, 48});
  const double cerebrum = blend(upper, ellipsoid(half, {38, 4, -16}, {24, 46, 20}), 12);
  const double cerebellum = ellipsoid(half, {15, 44, -40}, {31, 26, 19});
  const double stem = rod(point, {0, 4, -12}, {0, 14, -56}, 10);
  const double outer = blend(blend(cerebrum, cerebellum, 10), stem, 8) - 3;
  if (outer > 3) return {outer, outer, outer};

  const double sulci = std::max(folds.distance(point) - 0.7, -cerebrum - 20);
  const double fissure = std::max(half.x - 1.2, -ellipsoid(point, {0, 0, 6}, {60, 42, 26}));
  const double cortex = std::max({cerebrum, -sulci, -fissure});
  const double leaves = std::max(folds.distance(point * 2.2) / 2.2 - 0.3, -cerebellum - 9);
  const double hindbrain = std::max({cerebellum, -leaves, 1.5 - cerebrum});
  const double ventricle = blend(rod(half, {9, -26, 12}, {9, 6, 19}, 4), rod(half, {10, 6, 19}, {23, 36, 6}, 4.5), 4);
  const double nuclei = std::min(ellipsoid(half, {11, 9, 2}, {9, 15, 9}), ellipsoid(half, {26, -12, 2}, {6, 16, 10}));
  return {outer, std::max(std::min({cortex, hindbrain, stem}), -ventricle),
          std::max({std::min({cortex + 3, hindbrain + 2.5, stem}), -ventricle, -nuclei})};
}

double field(Vec3 point) {
  const Vec3 from_coil = point - Vec3{35, 45, 20};
  return std::exp(0.0011 * point.z + 0.0008 * point.x + 0.25 * std::exp(-dot(from_coil, from_coil) / 8000) - 0.12);
}

/// The intensity around the brain: dark bone with marrow in it, muscle, and bright fat under the skin.
double around_brain(Vec3 point, double from_brain, double spacing) {
  const double neck = rod(point, {0, 16, -40}, {0, 24, -140}, 44);
  const double face = ellipsoid(point, {0, -48, -52}, {48, 44, 42});
  const double skin = blend(from_brain - 14, blend(neck, face, 20), 16);
  const double bone = 70 + 330 * coverage(std::abs(from_brain - 4.5) - 0.6, spacing);
  const double soft = 1350 - 850 * coverage(skin + 5, spacing);
  return coverage(skin, spacing) * std::lerp(soft, bone, coverage(from_brain - 8, spacing));
}

/// `to_head` leads from the scanner to where the head lay at its first visit.
Phantom draw(Vec3 extent_mm, double spacing_mm, bool with_head, const Affine& to_head = {}) {
  const auto grid = centred_grid(extent_mm, spacing_mm);
  const Extent size = grid.first;
  Phantom phantom{{SampleType::int16, size, grid.second}, {SampleType::uint8, size, grid.second}};
  phantom.image.metadata().modality = "MR";
  const auto values = phantom.image.writable<std::int16_t>();
  const auto truth = phantom.truth.writable<std::uint8_t>();
  const Folds folds;
  parallel_for(size.count(), 65536, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t i = begin; i < end; ++i) {
      const Vec3 point = grid.second.to_world(centre_of(size.voxel(i)));
      // A little off centre and turned, as heads lie; the middle slice then misses the fissure.
      const Vec3 in_head = to_head({point.x + 0.04 * point.y + 7, point.y - 0.04 * point.x, point.z});
      const Surfaces to = anatomy(in_head, folds);
      values[i] = 0;
      truth[i] = to.fluid > 0 ? 0 : to.white < 0 ? 3 : to.grey < 0 ? 2 : 1;
      if (truth[i] == 0 && !with_head) continue;
      const double tissue = truth[i] == 0
                                ? around_brain(in_head, to.fluid, spacing_mm)
                                : 300 + 420 * coverage(to.grey, spacing_mm) + 280 * coverage(to.white, spacing_mm);
      const double noisy = std::hypot(tissue * field(point) + 30 * normal(2 * i), 30 * normal(2 * i + 1));
      values[i] = static_cast<std::int16_t>(std::lround(noisy));
    }
  });
  return phantom;
}

}  // namespace

Phantom brain_phantom(double spacing_mm) { return draw({168, 192, 160}, spacing_mm, false); }

Phantom head_phantom(double spacing_mm) { return draw({184, 216, 176}, spacing_mm, true); }

Image later_head(double spacing_mm) {
  const Affine shrunk{{{{1.01, 0, 0}, {0, 1.01, 0}, {0, 0, 1.01}}}, {2, -1, 2}};
  return draw({184, 216, 176}, spacing_mm, true, shrunk).image;
}

}  // namespace tessera
