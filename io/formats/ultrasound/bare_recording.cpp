#include "io/formats/ultrasound/bare_recording.hpp"

#include <utility>

#include "core/base/text.hpp"
#include "io/formats/ultrasound/carrier.hpp"
#include "io/formats/ultrasound/channels.hpp"
#include "io/formats/ultrasound/firing.hpp"
#include "io/formats/ultrasound/traces.hpp"

namespace tessera::io {
namespace {

std::vector<const NamedArray*> candidates_in(const Arrays& arrays) {
  std::vector<const NamedArray*> found;
  for (const NamedArray& array : arrays) {
    if (array.shape.size() >= 2 && std::ranges::max(array.shape) >= 32) found.push_back(&array);
  }
  if (found.empty()) throw Error("it holds no channel data, which would be an array of times by elements");
  std::ranges::stable_sort(found, std::greater(), &NamedArray::count);
  return found;
}

const NamedArray& samples_in(const Arrays& arrays, const std::string& variable) {
  for (const NamedArray* array : candidates_in(arrays)) {
    if (variable.empty() || array->name == variable) return *array;
  }
  throw Error(text("it has no channel data called '{}', but {}", variable, listed(sample_arrays(arrays))));
}

/// All that is known of the samples, which are in a recording's order.
struct Described {
  Acquisition acquisition;
  OpenOptions options;
  Image samples{};
  bool is_full_matrix = false;

  Described(const Arrays& arrays, const OpenOptions& given)
      : acquisition(acquisition_of(samples_in(arrays, given.variable), arrays)), options(completed(arrays, given)) {
    const NamedArray& array = samples_in(arrays, given.variable);
    if (!given.angles.empty()) acquisition.firing_delays = nullptr;
    if (is_trace_list(array, acquisition)) {
      samples = full_matrix(array, acquisition);
      is_full_matrix = true;
      return;
    }
    const NamedArray* delays = acquisition.firing_delays;
    const int delayed = !delays ? 0 : delays->shape.size() > 1 ? delays->shape[0] : 1;
    samples = arranged(array, delays ? delayed : static_cast<int>(options.angles.size()));
    if (delays && delays->count() != samples.size().rows())
      throw Error(text("its {} needs a row for each wave, and {} columns", delays->name, samples.size().y));
    is_full_matrix = !delays && options.angles.empty() && is_reciprocal(samples);
  }
};

std::vector<std::string> missing_in(const Described& described, const Arrays& arrays, const OpenOptions& given) {
  const OpenOptions& options = described.options;
  const auto candidates = candidates_in(arrays);
  const bool has_rival = candidates.size() > 1 && 4 * candidates[1]->count() > candidates[0]->count();
  const bool is_steered = std::ranges::any_of(options.angles, [](double angle) { return angle != 0; });
  const bool waves_are_known =
      described.is_full_matrix || described.acquisition.firing_delays || !options.angles.empty();
  std::vector<std::string> missing;
  const auto need = [&](const char* name, bool is_missing) {
    if (is_missing) missing.emplace_back(name);
  };
  need("variable", has_rival && given.variable.empty());
  need("pitch", !options.pitch);
  need("sampling-rate", !options.sampling_rate);
  need("frequency", !options.frequency && described.samples.channels() == 2);
  need("angles", !waves_are_known);
  need("start-time", !options.start_time && options.time_zero.empty());
  need("time-zero", options.time_zero.empty() && (is_steered || !waves_are_known));
  return missing;
}

std::string plea_for(const std::vector<std::string>& missing, const Described& described, const Arrays& arrays) {
  std::vector<std::string> flags;
  for (const std::string& name : missing) {
    const std::string value = name == "variable" ? joined(sample_arrays(arrays), "|") : open_option(name)->placeholder;
    const bool only_if_steered = name == "time-zero" && described.options.angles.empty();
    flags.push_back(
        text("--{}{} {}{}", described.options.flag_prefix, name, value, only_if_steered ? " (if steered)" : ""));
  }
  const Extent size = described.samples.size();
  return text("it does not say how its {} samples by {} elements by {} were taken; give {}", size.x, size.y,
              size.z == 1 ? "1 wave" : text("{} waves", size.z), listed(flags));
}

double within(double value, Interval range, const char* what, const char* unit) {
  if (!(value >= range.low && value <= range.high))
    throw Error(text("the {} must be from {:g} to {:g} {}, not {:g}", what, range.low, range.high, unit, value));
  return value;
}

/// With no waves yet.
Recording unfired_recording(const Image& samples, const OpenOptions& options) {
  const double pitch = 1e-3 * within(options.pitch.value(), {0.01, 10}, "pitch", "mm");
  const double rate = 1e6 * within(options.sampling_rate.value(), {0.05, 5000}, "sampling rate", "MHz");
  const double half_width = pitch * (samples.size().y - 1) / 2;
  if (const double start = options.start_time.value_or(0); start != 0 && std::abs(start) < 1e-3)
    throw Error(text("the start time is in µs, and {:g} looks like seconds", start));
  const double radius = options.probe_radius.value_or(0);
  return {
      .samples = samples,
      .first_element = -half_width,
      .pitch = pitch,
      .sampling_frequency = rate,
      .initial_time = 1e-6 * within(options.start_time.value_or(0), {-5000, 5000}, "start time", "µs"),
      .frequency = options.frequency ? 1e6 * within(*options.frequency, {0.01, 500}, "frequency", "MHz") : 0,
      .waves = {},
      .radius = radius == 0 ? 0 : 1e-3 * within(radius, {std::ceil(650 * half_width), 1000}, "probe's radius", "mm"),
      .speed = within(options.assumed_speed.value_or(nominal_speed), {200, 15'000}, "assumed speed", "m/s")};
}

}  // namespace

std::vector<std::string> sample_arrays(const Arrays& arrays) {
  std::vector<std::string> names;
  for (const NamedArray* array : candidates_in(arrays)) names.push_back(array->name);
  return names;
}

OpenOptions completed(const Arrays& arrays, const OpenOptions& given) {
  OpenOptions options = overridden(acquisition_of(samples_in(arrays, given.variable), arrays).stated, given);
  options.flag_prefix = given.flag_prefix;
  return options;
}

std::vector<std::string> missing_options(const Arrays& arrays, const OpenOptions& given) {
  return missing_in(Described(arrays, given), arrays, given);
}

Recording recording_of(const Arrays& arrays, const OpenOptions& given, const Path& origin) {
  Described described(arrays, given);
  if (const auto missing = missing_in(described, arrays, given); !missing.empty())
    throw Undescribed(origin, plea_for(missing, described, arrays));
  const OpenOptions& options = described.options;
  Recording recording = unfired_recording(std::exchange(described.samples, {}), options);
  clean_channels(recording);
  if (!options.frequency) recording.frequency = dominant_frequency(recording.samples) * recording.sampling_frequency;
  if (described.is_full_matrix) {
    recording.waves = element_waves(recording);
  } else if (const NamedArray* delays = described.acquisition.firing_delays) {
    recording.waves = delayed_waves(recording, delays->numbers());
  } else {
    recording.waves = plane_waves(recording, options.angles, options.time_zero != "first-element");
  }
  if (recording.samples.channels() == 2) settle_iq_sign(recording);
  if (!options.frequency) settle_alias(recording);
  if (const double rate = described.acquisition.firing_rate; rate > 0 && recording.samples.frames() > 1)
    recording.samples.metadata().frame_ms = 1000 * recording.samples.size().z / rate;
  return recording;
}

}  // namespace tessera::io
