#include "core/cpu/parallel.hpp"
#include "core/image/resample.hpp"
#include "core/samples/drawing.hpp"
#include "core/samples/phantom.hpp"

namespace tessera {

Phantom pair_phantom(double spacing_mm) {
  Phantom pair = brain_phantom(spacing_mm);
  const Extent size = pair.image.size();
  Image field(SampleType::float32, size, pair.image.geometry(), 3);
  Image other(SampleType::float32, size, pair.image.geometry());
  const auto vectors = field.writable<float>();
  const auto values = other.writable<float>();
  const auto t1 = pair.image.samples<std::int16_t>();
  parallel_each(size.count(), 65536, [&](std::int64_t i) {
    const Vec3 at = field.geometry().to_world(centre_of(size.voxel(i)));
    const Vec3 bend{std::sin(at.y / 22 + at.z / 35), std::cos(at.z / 25 - at.x / 30), std::sin(at.x / 24 + at.y / 40)};
    const Vec3 move = bend * 4 + cross({0, 0, 0.105}, at) + Vec3{3, -2, 2};
    for (int axis = 0; axis < 3; ++axis) vectors[3 * i + axis] = static_cast<float>(move[axis]);
    values[i] =
        t1[i] == 0 ? 0 : static_cast<float>(std::abs(1500 - t1[i] + 40 * drawing::normal(i + size.count() * 2)));
  });
  pair.partner = displaced(other, field, Interpolation::linear);
  pair.partner.metadata().modality = "MR";
  pair.partner_truth = displaced(pair.truth, field, Interpolation::nearest);
  return pair;
}

}  // namespace tessera
