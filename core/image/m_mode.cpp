#include "core/image/m_mode.hpp"

#include "core/base/error.hpp"
#include "core/image/resample.hpp"

namespace tessera {

Image m_mode(const Image& series, Vec3 from, Vec3 to) {
  const double voxels = length(series.geometry().to_world.inverse().direction(to - from));
  if (!(voxels >= 1)) throw Error("the line is too short for an M-mode");
  const int rows = 1 + static_cast<int>(std::lround(std::min(voxels, 16384.0)));
  const auto place = [&](Voxel at) { return from + (to - from) * (at.x / (rows - 1.0)); };
  const Image lines = resampled(series, Image::deferred(SampleType::uint8, {rows}), place, Interpolation::linear);
  const int channels = series.channels();
  Image picture(SampleType::float32, {series.frames(), rows}, {}, channels);
  inherit_values(picture, series);
  const auto along = lines.samples<float>();
  const auto across = picture.writable<float>();
  for (std::int64_t i = 0; i < picture.size().count(); ++i) {
    const Voxel at = picture.size().voxel(i);
    std::copy_n(&along[(std::int64_t{at.x} * rows + at.y) * channels], channels, &across[i * channels]);
  }
  return picture;
}

}  // namespace tessera
