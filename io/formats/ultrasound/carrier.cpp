#include "io/formats/ultrasound/carrier.hpp"

#include "core/methods/soundspeed/sweep.hpp"

namespace tessera::io {
namespace {

void conjugate(Image& iq) {
  const auto values = iq.writable<float>();
  for (std::size_t i = 1; i < values.size(); i += 2) values[i] = -values[i];
}

/// Whether another reading of the same samples focuses clearly better.
bool focuses_better(const Recording& other, const Recording& than) {
  return soundspeed::rough_coherence(other) > 1.25 * soundspeed::rough_coherence(than);
}

}  // namespace

void settle_alias(Recording& recording) {
  const double shown = recording.frequency;
  for (const double side : {-1, 1}) {
    Recording other = recording;
    other.frequency = recording.sampling_frequency + side * shown;
    // No probe has its elements further apart.
    const bool is_possible = other.pitch < 2 * other.speed / other.frequency;
    if (is_possible && focuses_better(other, recording)) recording = other;
  }
}

void settle_iq_sign(Recording& recording) {
  Recording other = recording.frame(0);
  conjugate(other.samples);
  if (!focuses_better(other, recording)) return;
  conjugate(recording.samples);
  recording.samples.metadata().warnings.emplace_back("its IQ focuses only as I - jQ, so it is read that way");
}

}  // namespace tessera::io
