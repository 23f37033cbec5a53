#include "core/methods/soundspeed/sweep.hpp"

#include <algorithm>

namespace tessera::soundspeed {

std::span<const Focus> Tiles::of(int tile) const {
  const std::size_t speeds = sums.size() / count();
  return std::span(sums).subspan(tile * speeds, speeds);
}

Spot Tiles::brightest(int tile) const {
  return std::ranges::max(of(tile), {}, [](const Focus& one) { return one.brightest.intensity; }).brightest;
}

void Tiles::add_to(Mean& mean, int tile, Weight weight) const {
  const auto kind = static_cast<int>(weight);
  mean.sums.resize(of(tile).size());
  mean.weights.resize(of(tile).size());
  for (std::size_t speed = 0; const Focus& focus : of(tile)) {
    mean.sums[speed] += std::array{focus.coherence, focus.weighted_coherence, focus.squared_coherence}[kind];
    mean.weights[speed] += std::array{focus.pixels, focus.intensity, focus.coherence}[kind];
    ++speed;
  }
}

std::vector<Mean> Tiles::means(Weight weight) const {
  std::vector<Mean> all;
  for (int tile = 0; tile < count(); ++tile) {
    if (of(tile)[0].pixels > 0) add_to(all.emplace_back(), tile, weight);
  }
  return all;
}

double Tiles::mean_intensity() const {
  double intensity = 0;
  double pixels = 0;
  for (const Focus& focus : sums) {
    intensity += focus.intensity;
    pixels += focus.pixels;
  }
  return intensity / std::max(pixels, 1.0);
}

LoadedFrame::LoadedFrame(const Recording& its_recording, int frame, Backend& its_backend)
    : recording(its_recording), backend(its_backend), scan(scan_of(recording)), signal(signal_for(recording)) {
  backend.load(recording.samples.frame(frame), 0, 1, signal);
}

void LoadedFrame::form(const Scan& pixels, Box part, const std::vector<double>& speeds, Focusing focusing) const {
  Plan plan = plan_for(recording, signal, pixels, speeds, focusing);
  plan.beamformer.part = part;
  backend.form(plan);
}

Image LoadedFrame::grey_frames(const Tiling& white, int speeds) const {
  Image frames = Image::deferred(SampleType::uint8, scan.size, scan.geometry, 1, speeds);
  backend.compress(white, frames);
  frames.metadata().assumed_speed = scan.speed;
  frames.metadata().modality = "US";
  frames.metadata().window = {0, 255};
  frames.metadata().dynamic_range = grey_range;
  return frames;
}

Tiling LoadedFrame::echoes() const {
  Box box = whole_of(scan);
  const double ringing_rows = (ringing_time / scan.seconds(1) - scan.first_range) / scan.row_step;
  box.corner.y = static_cast<int>(std::clamp(ringing_rows, 0.0, scan.rows / 2.0));
  box.size.y -= box.corner.y;
  return {box, {1, 1, 1}};
}

double rough_coherence(const Recording& recording) {
  Context context;
  const auto backend = cpu_backend(context);
  const LoadedFrame frame(recording, 0, *backend);
  // The lower three quarters, where apertures are wide enough to tell.
  Scan some = frame.scan;
  constexpr int every = 3;
  some.first_range = some.fan().range(some.rows / 4);
  some.row_step *= every;
  some.rows = std::max(1, 3 * some.rows / 4 / every);
  frame.form(some, whole_of(some), {some.speed}, {});
  return total_of(frame.measure({whole_of(some), {1, 1, 1}}).means(Weight::intensity)).scores().at(0);
}

double count_sums(const Recording& recording, int speeds, Focusing focusing) {
  const Scan scan = scan_of(recording);
  const Beamformer former = plan_for(recording, signal_for(recording), scan, {scan.speed}, focusing).beamformer;
  double sums = 0;
  for (std::int64_t i = 0; i < former.size.count(); ++i) {
    const Aperture aperture = former.aperture_of(former.size.voxel(i));
    sums += aperture.end - aperture.first;
  }
  return sums * former.waves_added() * speeds;
}

}  // namespace tessera::soundspeed
