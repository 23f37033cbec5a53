#include "core/methods/soundspeed/beamform.hpp"

#include <algorithm>

namespace tessera::soundspeed {

void Tiles::add_to(Mean& mean, int tile, bool weighted) const {
  const std::size_t speeds = sums.size() / count();
  mean.sums.resize(speeds);
  mean.weights.resize(speeds);
  for (std::size_t speed = 0; speed < speeds; ++speed) {
    const Focus& focus = sums[tile * speeds + speed];
    mean.sums[speed] += weighted ? focus.weighted_coherence : focus.coherence;
    mean.weights[speed] += weighted ? focus.intensity : focus.pixels;
  }
}

std::vector<Mean> Tiles::means(bool weighted) const {
  std::vector<Mean> all;
  for (int tile = 0; tile < count(); ++tile) {
    if (sums[tile * sums.size() / count()].pixels > 0) add_to(all.emplace_back(), tile, weighted);
  }
  return all;
}

std::pair<Extent, Geometry> grid_for(const Recording& recording) {
  const Scan scan = scan_of(recording);
  return {scan.size, scan.geometry};
}

Sweep beamform(const Recording& recording, int frame, const std::vector<double>& speeds, Focusing focusing, Box region,
               Backend& backend) {
  const Scan scan = scan_of(recording);
  Sweep sweep;
  sweep.parts.tiling = tiling_of(scan, region);
  backend.form(recording.samples.frame(frame), plan_for(recording, scan, speeds, focusing));
  sweep.parts.sums = backend.measure(sweep.parts.tiling);
  sweep.coherence = total_of(sweep.parts.means(true)).scores();
  sweep.plain_coherence = total_of(sweep.parts.means(false)).scores();

  const float brightest = std::ranges::max(sweep.parts.sums, {}, &Focus::brightest).brightest;
  sweep.frames = {SampleType::uint8, scan.size, scan.geometry, 1, static_cast<int>(speeds.size())};
  backend.compress(std::max(brightest, 1e-30F), sweep.frames);
  sweep.frames.metadata().modality = "US";
  sweep.frames.metadata().window = {0, 255};
  return sweep;
}

double count_sums(const Recording& recording, int speeds, Focusing focusing) {
  const Scan scan = scan_of(recording);
  const Beamformer former = plan_for(recording, scan, {nominal_speed}, focusing).beamformer;
  double sums = 0;
  for (std::int64_t i = 0; i < former.size.count(); ++i) {
    const Aperture aperture = former.aperture_of(former.size.voxel(i));
    sums += aperture.end - aperture.first;
  }
  return sums * former.waves_added() * speeds;
}

Image picture_of(const Recording& recording, Context& context) {
  const auto [size, geometry] = grid_for(recording);
  const Box region = default_region(recording);
  Image picture(SampleType::uint8, size, geometry, 1, recording.samples.frames());
  for (int frame = 0; frame < picture.frames(); ++frame) {
    context.report("Beamforming", 1.0 * frame / picture.frames());
    const Image one = beamform(recording, frame, {nominal_speed}, {}, region, *cpu_backend(context)).frames;
    std::ranges::copy(one.bytes(), picture.writable_bytes().begin() + frame * size.count());
    picture.metadata() = one.metadata();
  }
  picture.metadata().frame_ms = recording.samples.metadata().frame_ms;
  return picture;
}

}  // namespace tessera::soundspeed
