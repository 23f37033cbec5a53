#include "core/samples/echoes.hpp"

#include "core/cpu/parallel.hpp"
#include "core/samples/drawing.hpp"

namespace tessera {

Recording simulate_echoes(const std::vector<Scatterer>& scatterers, double speed, const std::vector<double>& angles) {
  constexpr int elements = 128;
  constexpr int length = 1100;
  constexpr int pulse_samples = 16;
  constexpr int phases = 64;
  constexpr double pitch = 0.3e-3;
  constexpr double rate = 20e6;
  constexpr double frequency = 5e6;
  constexpr double start = 5e-6;
  Recording recording{Image::zeros(SampleType::float32, {length, elements, static_cast<int>(angles.size())}),
                      -pitch * (elements - 1) / 2,
                      pitch,
                      rate,
                      start,
                      frequency,
                      {}};
  for (const double angle : angles) recording.waves.push_back({.angle = angle * std::numbers::pi / 180});
  std::array<std::array<float, pulse_samples>, phases> pulse{};
  for (int phase = 0; phase < phases; ++phase) {
    for (int i = 0; i < pulse_samples; ++i) {
      const double cycles = (i + 1 - pulse_samples / 2.0 - (phase + 0.5) / phases) * frequency / rate;
      pulse[phase][i] = static_cast<float>(std::exp(-1.5 * cycles * cycles) * std::cos(2 * std::numbers::pi * cycles));
    }
  }
  const auto samples = recording.samples.writable<float>();
  parallel_each(recording.samples.size().rows(), 1, [&](std::int64_t line) {
    const double element = recording.first_element + pitch * static_cast<double>(line % elements);
    const double sine = std::sin(recording.waves[line / elements].angle) * speed / nominal_speed;
    const double cosine = std::sqrt(1 - sine * sine);
    for (const auto& [x, z, strength] : scatterers) {
      const double back = std::sqrt((x - element) * (x - element) + z * z);
      const double time = ((x * sine + z * cosine + back) / speed - start) * rate;
      const int first = static_cast<int>(time) + 1 - pulse_samples / 2;
      if (first < 0 || first + pulse_samples > length) continue;
      const auto heard = static_cast<float>(strength * z * z / (back * back));
      const auto& shape = pulse[static_cast<int>(time * phases) % phases];
      for (int i = 0; i < pulse_samples; ++i) samples[line * length + first + i] += heard * shape[i];
    }
  });
  return recording;
}

std::vector<Scatterer> speckle(int count, std::uint64_t seed) {
  std::vector<Scatterer> scatterers;
  for (std::uint64_t key = scramble(seed); std::ssize(scatterers) < count; key += 3) {
    scatterers.push_back({0.044 * drawing::uniform(key) - 0.022, 0.006 + 0.034 * drawing::uniform(key + 1),
                          drawing::uniform(key + 2) < 0.5 ? -1.0 : 1.0});
  }
  return scatterers;
}

Phantom echo_phantom() {
  std::vector<Scatterer> scatterers = speckle(30'000, 1);
  std::erase_if(scatterers, [](const Scatterer& one) { return std::hypot(one.x + 0.005, one.z - 0.022) < 0.004; });
  for (int wire = 0; wire < 5; ++wire) scatterers.push_back({0.006, 0.012 + 0.0055 * wire, 18});
  return {.image = {}, .truth = {}, .recording = simulate_echoes(scatterers, echo_phantom_speed)};
}

}  // namespace tessera
