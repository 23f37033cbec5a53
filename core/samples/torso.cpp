#include <array>

#include "core/cpu/parallel.hpp"
#include "core/samples/drawing.hpp"
#include "core/samples/phantom.hpp"

namespace tessera {
namespace {

using namespace drawing;

/// The distance from an upright elliptic cylinder.
double column(Vec3 point, double centre_y, double half_width, double half_depth) {
  return ellipsoid({point.x, point.y, 0}, {0, centre_y, 0}, {half_width, half_depth, 1e3});
}

/// The distance to the nearest multiple of `period`.
double repeating(double position, double period) { return std::abs(std::remainder(position, period)); }

double bones(Vec3 point) {
  const Vec3 half{std::abs(point.x), point.y, point.z};
  const Vec3 level{half.x, half.y, std::remainder(point.z, 30)};
  const double bodies = std::max(column(point, 42, 20, 16), std::abs(level.z) - 11.5);
  const double arch = std::max(std::abs(column(point, 67, 11, 10)) - 3, std::abs(level.z) - 7);
  const double processes = std::min(rod(level, {0, 78, 0}, {0, 92, -6}, 3.5), rod(level, {10, 68, 0}, {36, 76, 0}, 4));
  const double spine = std::min({bodies, arch, processes, rod(half, {12, 70, -200}, {12, 70, 200}, 3.5)});
  // Ribs fall towards the front, and the lower ones end sooner.
  const double height = point.z + 0.3 * (76 - point.y);
  const double hoops = std::hypot(1.3 * column(point, 0, 126, 80), repeating(height, 30)) - 5.5;
  const double ribs = std::max({hoops, -15 - height, 22 - half.x, -point.y - 0.75 * height - 10, height - 135});
  return std::min(spine, ribs);
}

double arteries(Vec3 point) {
  const Vec3 half{std::abs(point.x - 4), point.y, point.z};
  const double aorta = std::min(rod(point, {16, 14, 170}, {6, 8, 0}, 11), rod(point, {6, 8, 0}, {4, 4, -92}, 9.5));
  const double branches =
      std::min({rod(half, {0, 4, -92}, {44, 10, -170}, 6), rod(half, {0, 8, -30}, {54, 28, -42}, 3.5),
                rod(point, {6, 6, -8}, {8, -28, -22}, 3.5), rod(point, {8, -28, -22}, {16, -42, -96}, 2.8)});
  const double kidney =
      std::max(ellipsoid(half, {66, 34, -46}, {24, 22, 46}), -ellipsoid(half, {44, 26, -56}, {14, 12, 14}));
  return blend(blend(aorta, branches, 4), kidney, 3);
}

struct Tissue {
  double distance, hounsfield;
  std::uint8_t label;
};

/// From the outside in; a later tissue covers an earlier one.
std::array<Tissue, 8> tissues(Vec3 point) {
  const Vec3 half{std::abs(point.x), point.y, point.z};
  const double cavity = std::max(column(point, 0, 117, 71), 8 - column(point, 52, 26, 34));
  const double heart = ellipsoid(point, {18, -26, 84}, {46, 38, 44});
  const double liver =
      std::max(blend(ellipsoid(point, {-62, -14, 26}, {56, 56, 46}), ellipsoid(point, {0, -40, 22}, {50, 24, 18}), 14),
               cavity + 2);
  const double dome = ellipsoid(half, {56, -6, 8}, {84, 88, 66});
  const double lungs = std::max({ellipsoid(half, {70, 0, 66}, {42, 72, 92}), cavity, 3 - heart, -dome});
  return {{{column(point, 4, 152, 108), -95, 0},
           {column(point, 3, 139, 96), 45, 0},
           {cavity, -80, 0},
           {std::min(heart, ellipsoid(point, {84, 18, 36}, {22, 36, 26})), 70, 0},
           {liver, 110, 4},
           {lungs, -850, 3},
           {arteries(point), 270, 2},
           {bones(point), 750, 1}}};
}

}  // namespace

Phantom torso_phantom(double spacing_mm) {
  const auto [size, geometry] = centred_grid({320, 240, 320}, spacing_mm);
  Phantom phantom{{SampleType::int16, size, geometry}, {SampleType::uint8, size, geometry}};
  phantom.image.metadata().modality = "CT";
  phantom.image.metadata().window = Interval{-240, 460};
  const auto values = phantom.image.writable<std::int16_t>();
  const auto truth = phantom.truth.writable<std::uint8_t>();
  parallel_each(size.count(), 65536, [&](std::int64_t i) {
    const Vec3 point = geometry.to_world(centre_of(size.voxel(i)));
    double value = -1000;
    truth[i] = 0;
    if (column(point, 4, 152, 108) < spacing_mm) {
      for (const Tissue& tissue : tissues(point)) {
        value += (tissue.hounsfield - value) * coverage(tissue.distance, spacing_mm);
        if (tissue.distance < 0) truth[i] = tissue.label;
      }
    }
    values[i] = static_cast<std::int16_t>(std::lround(value + 12 * normal(i)));
  });
  const auto seed = [&](Vec3 point, int label, Interval range) {
    phantom.seeds.push_back({nearest_voxel(geometry.to_world.inverse()(point)), label, range});
  };
  seed({0, 42, 0}, 1, {350, 2000});
  seed({6, 8, 0}, 2, {170, 340});
  for (const double side : {-1, 1}) seed({side * 78, 10, 110}, 3, {-1024, -450});
  return phantom;
}

}  // namespace tessera
