#include "core/samples/lesions.hpp"

#include "core/cpu/parallel.hpp"
#include "core/image/resample.hpp"
#include "core/samples/drawing.hpp"

namespace tessera {
namespace {

struct Ball {
  Vec3 centre;
  std::array<double, 2> radii;  ///< At each visit.
};

constexpr std::array<Ball, 4> balls{
    {{{24, -28, 22}, {4, 8}}, {{-25, 12, 30}, {6, 6}}, {{-22, -36, 16}, {4.5, 0}}, {{26, 24, 30}, {0, 4}}}};

/// The number of the ball at a point, or 0.
int ball_at(Vec3 point, int visit) {
  for (int number = 1; const Ball& ball : balls) {
    if (length(point - ball.centre) < ball.radii.at(visit)) return number;
    ++number;
  }
  return 0;
}

/// Where a point of a visit's scan lies in the anatomy.
Vec3 anatomy_at(Vec3 point, int visit) {
  return visit == 0 ? point : point + cross({0.03, 0, 0.06}, point) + Vec3{2, -3, 1};
}

template <class T>
Image drawn_on(const Image& grid, const auto& value_of) {
  Image image(sample_type_of<T>(), grid.size(), grid.geometry());
  const auto values = image.writable<T>();
  parallel_each(std::ssize(values), 65536, [&](std::int64_t i) {
    values[i] = static_cast<T>(value_of(grid.geometry().to_world(centre_of(grid.size().voxel(i))), i));
  });
  return image;
}

Image flair_of(const Phantom& head, int visit) {
  constexpr std::array by_tissue{0, 150, 640, 560};
  const Image anatomy = drawn_on<float>(head.image, [&](Vec3 point, std::int64_t i) {
    const Voxel at = head.image.size().voxel(i);
    const auto tissue = static_cast<int>(head.truth.value(at));
    if (ball_at(point, visit) > 0) return 880.0;
    return tissue > 0 ? by_tissue.at(tissue) : 0.6 * head.image.value(at);
  });
  const Affine to_world = head.image.geometry().to_world;
  const auto place = [&](Voxel at) { return anatomy_at(to_world(centre_of(at)), visit); };
  const Image moved = resampled(anatomy, head.image, place, Interpolation::cubic);
  const SampleView view = moved.view();
  Image scan = drawn_on<std::int16_t>(head.image, [&](Vec3 point, std::int64_t i) {
    const double gain = visit == 0 ? 1 : 1.3 * std::exp(0.0015 * point.x - 0.001 * point.z);
    const double signal = has_value(view.at(i)) ? view.at(i) : 0;
    return gain * std::abs(signal + 20 * drawing::normal(i + (3 + visit) * head.image.size().count()));
  });
  scan.metadata().modality = "MR";
  return scan;
}

}  // namespace

LesionPhantom lesion_phantom(double spacing_mm) {
  const Phantom head = head_phantom(spacing_mm);
  const auto truth_at = [&](int visit) {
    return drawn_on<std::uint8_t>(head.image,
                                  [&](Vec3 point, std::int64_t) { return ball_at(anatomy_at(point, visit), visit); });
  };
  const auto differs = [](Vec3 point, std::int64_t) { return ball_at(point, 0) != ball_at(point, 1); };
  return {{flair_of(head, 0), truth_at(0), {}, flair_of(head, 1), truth_at(1)},
          drawn_on<std::uint8_t>(head.image, differs)};
}

}  // namespace tessera
