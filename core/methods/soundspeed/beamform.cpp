#include "core/methods/soundspeed/beamform.hpp"

#include <algorithm>
#include <numbers>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace tessera::soundspeed {
namespace {

using std::numbers::pi;

Complex turned(double angle, double length = 1) {
  return {static_cast<float>(length * std::cos(angle)), static_cast<float>(length * std::sin(angle))};
}

void plan_resampling(const Recording& recording, Plan& plan) {
  const bool iq = recording.samples.channels() == 2;
  const double carrier = recording.frequency / recording.sampling_frequency,
               alias = std::abs(std::remainder(carrier, 1));
  // RF has a mirror image about each multiple of half the sampling frequency; the pass band ends there.
  const double cutoff = iq ? 0.5 : std::max(std::min(alias, 0.5 - alias), 0.02);
  const int factor = static_cast<int>(std::ceil(4 * carrier - 1e-3)), reach = static_cast<int>(std::ceil(2.5 / cutoff));
  plan.resampler = {.samples = nullptr,
                    .taps = nullptr,
                    .carrier = nullptr,
                    .length = recording.samples.size().x,
                    .channels = recording.samples.channels(),
                    .factor = std::max(factor, 1),
                    .reach = reach};
  for (int phase = 0; phase < plan.resampler.factor; ++phase) {
    for (int i = -reach; i <= reach; ++i) {
      const double gap = 1.0 * phase / plan.resampler.factor - i,
                   sinc = gap == 0 ? 2 * cutoff : std::sin(2 * pi * cutoff * gap) / (pi * gap);
      plan.taps.push_back(turned(iq ? 0 : 2 * pi * carrier * gap, sinc * (1 + std::cos(pi * gap / (reach + 1))) / 2));
    }
  }
  const double turn = 2 * pi * carrier / plan.resampler.factor;
  for (int i = 0; i < plan.resampler.length * plan.resampler.factor; ++i) {
    plan.carrier.push_back(turned(iq ? 2 * pi * recording.frequency * recording.initial_time + turn * i : 0));
  }
  plan.half_turn = turned(turn / 2);
  plan.beamformer.turn = static_cast<float>(turn);
  plan.beamformer.pieces = static_cast<int>(plan.carrier.size()) + 1;
}

Plan plan_for(const Recording& recording, const std::vector<double>& speeds, Focusing focusing) {
  Plan plan;
  plan_resampling(recording, plan);
  const auto [size, geometry] = grid_for(recording);
  const double column = recording.pitch / 2, rate = recording.sampling_frequency * plan.resampler.factor;
  Beamformer& former = plan.beamformer;
  former.size = {size.x, size.y, static_cast<int>(speeds.size())};
  former.elements = recording.samples.size().y;
  former.waves = recording.samples.size().z;
  former.first_depth = static_cast<float>(geometry.to_world.origin.y / geometry.spacing().x);
  former.row_step = static_cast<float>(geometry.spacing().y / geometry.spacing().x);
  former.aperture = static_cast<float>(0.5 / focusing.f_number);
  for (const double speed : speeds) {
    plan.stretches.push_back(static_cast<float>(speed / nominal_speed));
    for (const PlaneWave& wave : recording.waves) {
      // The firing delays were fixed for another speed, so the wave really left at another angle.
      const double sine = std::sin(wave.angle) * speed / wave.speed, per_column = column / speed * rate;
      if (std::abs(sine) >= 1)
        throw Error(text("at {:g} m/s a wave steered by {:.0f} degrees would not leave the probe", speed,
                         wave.angle * 180 / pi));
      const double start =
          recording.first_element * sine / speed + focusing.pulse_lag - wave.delay - recording.initial_time;
      plan.arrivals.push_back({static_cast<float>(sine * per_column),
                               static_cast<float>(std::sqrt(1 - sine * sine) * per_column),
                               static_cast<float>(start * rate + 1), static_cast<float>(per_column)});
    }
  }
  return plan;
}

}  // namespace

std::pair<Extent, Geometry> grid_for(const Recording& recording) {
  const double step = 0.4 * nominal_speed / recording.frequency;
  const double start = recording.initial_time + std::ranges::max(recording.waves, {}, &PlaneWave::delay).delay;
  const double top = std::max(start * nominal_speed / 2, 4 * step),
               bottom = (start + recording.samples.size().x / recording.sampling_frequency) * nominal_speed / 2;
  const double rows = std::floor((bottom - top) / step);
  if (!(rows >= 8 && rows <= 20'000) || recording.frequency > 16 * recording.sampling_frequency) {
    throw Error(
        text("its times and frequencies give a picture from {:.3g} to {:.3g} m deep at {:.3g} Hz; they must be in "
             "seconds and hertz",
             top, bottom, recording.frequency));
  }
  Geometry geometry =
      Geometry::patient({500 * recording.pitch, 1000 * step, 1}, {1000 * recording.first_element, 1000 * top, 0});
  geometry.oriented = false;
  return {{2 * recording.samples.size().y - 1, static_cast<int>(rows), 1}, geometry};
}

Box default_region(Extent size) {
  return {{size.x / 4, size.y * 22 / 100, 0}, {std::max(1, (size.x + 1) / 2), std::max(1, size.y * 46 / 100), 1}};
}

Sweep beamform(const Recording& recording, int frame, const std::vector<double>& speeds, Focusing focusing, Box region,
               Backend& backend) {
  const auto [size, geometry] = grid_for(recording);
  Sweep sweep;
  float brightest = 1e-30F;
  for (const Focus& focus :
       backend.beamform(recording.samples.frame(frame), plan_for(recording, speeds, focusing), region)) {
    sweep.coherence.push_back(focus.intensity > 0 ? focus.weighted_coherence / focus.intensity : 0);
    sweep.plain_coherence.push_back(focus.coherence / static_cast<double>(region.size.count()));
    brightest = std::max(brightest, focus.brightest);
  }
  sweep.frames = {SampleType::uint8, size, geometry, 1, static_cast<int>(speeds.size())};
  backend.compress(brightest, sweep.frames);
  sweep.frames.metadata().modality = "US";
  sweep.frames.metadata().window = {0, 255};
  return sweep;
}

double count_sums(const Recording& recording, int speeds, Focusing focusing) {
  const Beamformer former = plan_for(recording, {nominal_speed}, focusing).beamformer;
  double sums = 0;
  for (std::int64_t i = 0; i < former.size.count(); ++i)
    sums += former.end_element(former.size.voxel(i)) - former.first_element(former.size.voxel(i));
  return sums * former.waves * speeds;
}

Image picture_of(const std::shared_ptr<const Recording>& recording, Context& context) {
  const auto [size, geometry] = grid_for(*recording);
  Image picture(SampleType::uint8, size, geometry, 1, recording->samples.frames());
  for (int frame = 0; frame < picture.frames(); ++frame) {
    context.report("Beamforming", 1.0 * frame / picture.frames());
    const Image one =
        beamform(*recording, frame, {nominal_speed}, {}, default_region(size), *cpu_backend(context)).frames;
    std::ranges::copy(one.bytes(), picture.writable_bytes().begin() + frame * size.count());
    picture.metadata() = one.metadata();
  }
  picture.metadata().frame_ms = recording->samples.metadata().frame_ms;
  picture.metadata().recording = recording;
  return picture;
}

}  // namespace tessera::soundspeed
