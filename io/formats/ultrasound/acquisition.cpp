#include "io/formats/ultrasound/acquisition.hpp"

#include <numbers>

#include "core/base/text.hpp"

namespace tessera::io {
namespace {

using Names = std::initializer_list<std::string_view>;

std::string structure_of(const std::string& name) { return name.substr(0, name.find('.') + 1); }

std::string field_of(const std::string& name) { return in_lower_case(name.substr(name.rfind('.') + 1)); }

/// The digits that a variable's name ends in, which pair `RF2` with `param2`.
std::string number_of(const std::string& name) {
  const std::string variable = name.substr(0, name.find('.'));
  return variable.substr(variable.find_last_not_of("0123456789") + 1);
}

/// Looks names up, nearest to the samples first.
class Neighbours {
 public:
  Neighbours(const NamedArray& samples, const Arrays& arrays) : samples_(samples), arrays_(arrays) {}

  /// Null if there is none, or if two that are equally near differ.
  const NamedArray* array(Names names) const {
    std::vector<const NamedArray*> found;
    for (const NamedArray& one : arrays_) {
      if (&one != &samples_ && one.values.channels() == 1 && std::ranges::count(names, field_of(one.name)) > 0)
        found.push_back(&one);
    }
    std::ranges::stable_sort(found, {}, [&](const NamedArray* one) { return distance_to(one->name); });
    if (found.size() > 1 && distance_to(found[0]->name) == distance_to(found[1]->name) &&
        !std::ranges::equal(found[0]->values.bytes(), found[1]->values.bytes()))
      return nullptr;
    return found.empty() ? nullptr : found[0];
  }

  /// A single number, times the one of `factors` that brings it into `range`. So its size tells its unit.
  std::optional<double> number(Names names, Interval range, std::initializer_list<double> factors = {1}) const {
    const NamedArray* found = array(names);
    if (!found || std::ranges::count(found->numbers(), found->numbers()[0]) != found->count()) return {};
    for (const double factor : factors) {
      const double value = rounded(found->numbers()[0] * factor);
      if (value >= range.low && value <= range.high) return value;
    }
    return {};
  }

  /// Without the digits that a float has made up.
  static double rounded(double value) { return std::strtod(text("{:.7g}", value).c_str(), nullptr); }

 private:
  int distance_to(const std::string& name) const {
    const bool is_paired = !number_of(name).empty() && number_of(name) == number_of(samples_.name);
    if (is_paired || (in_lower_case(name).starts_with("param.") && structure_of(samples_.name).empty())) return 0;
    if (structure_of(name) == structure_of(samples_.name)) return 1;
    return structure_of(name).empty() ? 2 : 3;
  }

  const NamedArray& samples_;
  const Arrays& arrays_;
};

/// The step of evenly spaced values.
std::optional<double> step_of(const NamedArray* values) {
  if (!values || values->shape.size() != 1) return {};
  const auto numbers = values->numbers();
  const double step = (1.0 * numbers.back() - numbers.front()) / static_cast<double>(numbers.size() - 1);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (!(std::abs(numbers[i] - numbers[0] - step * static_cast<double>(i)) < step / 20)) return {};
  }
  return step;
}

void add_probe(const Neighbours& near, OpenOptions& stated) {
  if (const NamedArray* aside = near.array({"el_yc"})) {
    const auto [least, most] = std::ranges::minmax(aside->numbers());
    if (most - least > 1e-4)
      throw Error("it is from a matrix probe, and only probes with one row of elements are read");
  }
  stated.pitch = near.number({"pitch"}, {0.02, 10}, {1000, 1});
  if (const auto step = step_of(near.array({"el_xc"}))) stated.pitch = Neighbours::rounded(1000 * *step);
  stated.probe_radius = near.number({"radius"}, {5, 500}, {1000});
  stated.frequency = near.number({"fc", "centre_freq", "center_frequency"}, {0.02, 200}, {1e-6, 1});
}

void add_clock(const Neighbours& near, const NamedArray& samples, OpenOptions& stated) {
  stated.sampling_rate = near.number({"fs", "sampling_frequency", "sampling_rate"}, {0.1, 2000}, {1e-6, 1});
  stated.start_time = near.number({"t0"}, {-2000, 2000}, {1e6});
  if (!stated.start_time) stated.start_time = near.number({"mwb"}, {0, 2000});
  const NamedArray* times = near.array({"time"});
  const auto step = step_of(times);
  if (!step || *step > 1e-5 || std::ranges::count(samples.shape, times->count()) == 0) return;
  stated.sampling_rate = Neighbours::rounded(1e-6 / *step);
  stated.start_time = Neighbours::rounded(1e6 * times->numbers()[0]);
}

}  // namespace

Acquisition acquisition_of(const NamedArray& samples, const Arrays& arrays) {
  const Neighbours near(samples, arrays);
  Acquisition acquisition{.firing_delays = near.array({"txdelay"}),
                          .senders = near.array({"tx"}),
                          .receivers = near.array({"rx"}),
                          .firing_rate = near.number({"prf"}, {1, 1e6}).value_or(0)};
  OpenOptions& stated = acquisition.stated;
  add_probe(near, stated);
  add_clock(near, samples, stated);
  stated.assumed_speed = near.number(
      {"c", "cp", "sound_speed", "velocity", "ph_velocity", "vel_spherical_harmonic_coeffs"}, {200, 15'000});
  const NamedArray* angles = near.array({"txangle"});
  for (const float angle : angles && !acquisition.firing_delays ? angles->numbers() : std::span<const float>())
    stated.angles.push_back(Neighbours::rounded(angle * 180 / std::numbers::pi));
  if (!angles && !acquisition.firing_delays) return acquisition;
  // MUST starts its clock with the earliest element, and leaves out a start time of 0.
  stated.time_zero = "first-element";
  if (!near.array({"t0"})) stated.start_time = 0;
  return acquisition;
}

}  // namespace tessera::io
