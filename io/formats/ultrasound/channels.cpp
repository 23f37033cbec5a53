#include "io/formats/ultrasound/channels.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"

namespace tessera::io {
namespace {

struct TraceFacts {
  double energy = 0;  ///< About its mean.
  float highest = -FLT_MAX;
  int at_highest = 0;  ///< How many samples after the ringing have that value.
  int not_finite = 0;
};

/// A mean that is small beside the echoes belongs to them. That of IQ is their own phase unless it is large.
double remove_offset(std::span<float> trace, int channels, int channel) {
  const double count = static_cast<double>(trace.size()) / channels;
  double sum = 0;
  double squares = 0;
  for (std::size_t i = channel; i < trace.size(); i += channels) {
    sum += trace[i];
    squares += 1.0 * trace[i] * trace[i];
  }
  const double mean = sum / count;
  if (std::abs(mean) > (channels == 1 ? 0.01 : 0.4) * std::sqrt(squares / count)) {
    for (std::size_t i = channel; i < trace.size(); i += channels) trace[i] -= static_cast<float>(mean);
  }
  return std::max(0.0, squares - sum * mean);
}

TraceFacts clean_trace(std::span<float> trace, int channels, std::size_t ringing) {
  TraceFacts facts;
  for (float& sample : trace) {
    facts.not_finite += std::isfinite(sample) ? 0 : 1;
    sample = std::isfinite(sample) ? sample : 0;
    facts.highest = std::max(facts.highest, sample);
  }
  facts.at_highest = static_cast<int>(std::ranges::count(trace.subspan(ringing), facts.highest));
  for (int channel = 0; channel < channels; ++channel) facts.energy += remove_offset(trace, channels, channel);
  if (facts.energy == 0) facts.at_highest = 0;
  return facts;
}

/// Those that are 20 dB fainter or 14 dB louder than their neighbours.
std::vector<int> faulty_elements(const std::vector<double>& energies) {
  constexpr int neighbours = 9;
  const int count = static_cast<int>(energies.size());
  std::vector<int> faulty;
  for (int element = 0; count >= neighbours && element < count; ++element) {
    const auto first = energies.begin() + std::clamp(element - neighbours / 2, 0, count - neighbours);
    std::vector near(first, first + neighbours);
    std::ranges::sort(near);
    const double usual = near[neighbours / 2];
    if (energies[element] < usual / 100 || (usual > 0 && energies[element] > 25 * usual)) faulty.push_back(element);
  }
  return faulty;
}

std::string clipping_in(const std::vector<TraceFacts>& traces, std::int64_t samples) {
  const float highest = std::ranges::max(traces, {}, &TraceFacts::highest).highest;
  double clipped = 0;
  for (const TraceFacts& one : traces) clipped += one.highest == highest && one.at_highest > 2 ? one.at_highest : 0;
  // As many lie at the other limit.
  const double percent = 200 * clipped / static_cast<double>(samples);
  if (percent < 0.1) return {};
  return text("{:.1f}% of the echoes' samples are clipped, so bright targets look wider and fainter than they are",
              percent);
}

}  // namespace

void clean_channels(Recording& recording) {
  Image& samples = recording.samples;
  const int elements = samples.size().y;
  const int channels = samples.channels();
  const std::int64_t length = std::int64_t{samples.size().x} * channels;
  const auto values = samples.writable<float>();
  // The receivers are overdriven until the probe has stopped ringing.
  const double ringing = std::clamp((15e-6 - recording.initial_time) * recording.sampling_frequency * channels, 0.0,
                                    1.0 * static_cast<double>(length));
  std::vector<TraceFacts> traces(values.size() / length);
  parallel_each(std::ssize(traces), 64, [&](std::int64_t i) {
    traces[i] = clean_trace(values.subspan(i * length, length), channels, static_cast<std::size_t>(ringing));
  });
  std::vector<double> energies(elements);
  std::int64_t not_finite = 0;
  for (std::size_t i = 0; i < traces.size(); ++i) {
    energies[i % elements] += traces[i].energy;
    not_finite += traces[i].not_finite;
  }
  std::vector<std::string> silenced;
  for (const int element : faulty_elements(energies)) {
    for (std::int64_t i = element; i < std::ssize(traces); i += elements)
      std::ranges::fill(values.subspan(i * length, length), 0);
    silenced.push_back(std::to_string(element + 1));
  }
  std::vector<std::string>& warnings = samples.metadata().warnings;
  if (not_finite > 0) warnings.push_back(text("{} samples are not finite, and are left out", count_text(not_finite)));
  if (!silenced.empty())
    warnings.push_back("dead or noisy elements are left out, counting from 1: " + listed(silenced));
  if (const std::string clipping = clipping_in(traces, std::ssize(values)); !clipping.empty())
    warnings.push_back(clipping);
}

}  // namespace tessera::io
