#include "core/methods/beamform/quality_tables.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/line_profile.hpp"
#include "core/image/quality.hpp"

namespace tessera::beamform {
namespace {

using soundspeed::Imaging;
using Tuple = std::span<const double>;

std::vector<Tuple> tuples_of(const Arguments& arguments, const std::string& name, std::size_t size) {
  if (!arguments.has(name)) return {};
  const Tuple numbers = arguments.get<std::vector<double>>(name);
  std::vector<Tuple> tuples;
  for (std::size_t first = 0; first < numbers.size(); first += size) tuples.push_back(numbers.subspan(first, size));
  return tuples;
}

/// One way to form a frame, looked at around the places of another.
struct Inspection {
  const Recording& frame;
  const Imaging& named_in;
  Imaging imaging;
  soundspeed::Backend& backend;
  const Context& context;

  double wavelength() const { return 1000 * frame.speed / frame.frequency; }

  /// Throws Error if it lies outside what was recorded.
  Vec3 place_of(double x, double z) const {
    const Rectangle all = soundspeed::field_of_view(frame, named_in.speed);
    if (x < all.x.low || x > all.x.high || z < all.y.low || z > all.y.high) {
      throw Error(text(
          "{:g},{:g} is outside the picture, which spans {:.1f} to {:.1f} mm across and {:.1f} to {:.1f} mm in depth",
          x, z, all.x.low, all.x.high, all.y.low, all.y.high));
    }
    return soundspeed::same_echo(frame, {x, z, 0}, named_in, imaging);
  }

  /// The envelope around some places. The margins and the pixels' sides are in wavelengths.
  Image envelope_around(const std::vector<Vec3>& places, Vec3 margin, Vec3 pixel) const {
    const auto range = [&](int axis) {
      const auto [low, high] = std::ranges::minmax(places, {}, [&](Vec3 place) { return place[axis]; });
      // Whole pixels from 0, so that two places near one echo measure it alike.
      const double first = std::floor((low[axis] / wavelength() - margin[axis]) / pixel[axis]) * pixel[axis];
      return Interval{first * wavelength(), high[axis] + margin[axis] * wavelength()};
    };
    const Imaging part{
        .speed = imaging.speed,
        .focusing = imaging.focusing,
        .grid = soundspeed::grid_over({range(0), range(1)}, pixel.x * wavelength(), pixel.y * wavelength()),
        .envelope = true};
    return soundspeed::form_pictures(frame, part, backend, context).envelope;
  }

  TargetWidths widths_at(Tuple target) const {
    const Vec3 place = place_of(target[0], target[1]);
    const Image envelope = envelope_around({place}, {18, 10, 0}, {0.25, 0.16, 0});
    return widths_near(envelope, place, 6 * wavelength()).value_or(TargetWidths{{NAN, NAN, 0}, NAN, NAN, NAN});
  }

  Contrast contrast_of(Tuple inside, Tuple outside) const {
    const auto ellipse = [&](Tuple one) { return ellipse_at(place_of(one[0], one[1]), one[2], one[3]); };
    if (std::min({inside[2], inside[3], outside[2], outside[3]}) <= 0) throw UsageError("a radius must be positive");
    const double radius = std::max({inside[2], inside[3], outside[2], outside[3]}) / wavelength();
    const Image envelope =
        envelope_around({ellipse(inside).points[0], ellipse(outside).points[0]}, {radius, radius, 0}, {0.4, 0.4, 0});
    const auto contrast = contrast_between(envelope, ellipse(inside), ellipse(outside));
    if (!contrast) throw Error("an ellipse is too small to hold any speckle");
    return *contrast;
  }

  Table profile_along(Tuple line, int steps = 0) const {
    const Vec3 from = place_of(line[0], line[1]);
    const Vec3 to = place_of(line[2], line[3]);
    return line_profile(envelope_around({from, to}, {0.5, 0.5, 0}, {0.25, 0.25, 0}), from, to, steps);
  }
};

Table table_with(const std::vector<std::string>& titles) {
  Table table;
  for (const std::string& title : titles) table.columns.push_back({title, {}});
  return table;
}

void add_row(Table& table, const std::vector<double>& values) {
  for (std::size_t i = 0; i < values.size(); ++i) table.columns[i].values.push_back(values[i]);
}

Table target_table(const std::vector<Tuple>& targets, const Inspection& after, const Inspection& before,
                   TaskResult& result) {
  Table table = table_with(
      {"target", "x_mm", "z_mm", "lateral_mm", "axial_mm", "lateral_before_mm", "axial_before_mm", "prominence_db"});
  for (int number = 1; const Tuple target : targets) {
    const TargetWidths now = after.widths_at(target);
    const TargetWidths then = before.widths_at(target);
    add_row(table,
            {1.0 * number, now.peak.x, now.peak.y, now.lateral, now.axial, then.lateral, then.axial, now.prominence});
    result.summary += text("; target {} is {:.2f} by {:.2f} mm", number, now.lateral, now.axial);
    if (!(now.prominence > 12))
      result.warnings.push_back(
          text("Nothing stands out of the speckle near target {}, at {:g},{:g}.", number, target[0], target[1]));
    ++number;
  }
  return table;
}

Table contrast_table(const std::vector<Tuple>& insides, const std::vector<Tuple>& outsides, const Inspection& after,
                     const Inspection& before, TaskResult& result) {
  if (outsides.size() != 1 && outsides.size() != insides.size())
    throw UsageError("give one --outside for all, or one for each --inside");
  Table table = table_with(
      {"region", "x_mm", "z_mm", "contrast_db", "cnr", "gcnr", "contrast_before_db", "cnr_before", "gcnr_before"});
  for (std::size_t i = 0; i < insides.size(); ++i) {
    const Tuple outside = outsides[i % outsides.size()];
    const Contrast now = after.contrast_of(insides[i], outside);
    const Contrast then = before.contrast_of(insides[i], outside);
    result.summary += text("; region {} has {:+.1f} dB and a gCNR of {:.2f}", i + 1, now.decibels, now.gcnr);
    add_row(table, {static_cast<double>(i + 1), insides[i][0], insides[i][1], now.decibels, now.cnr, now.gcnr,
                    then.decibels, then.cnr, then.gcnr});
  }
  return table;
}

/// Both in dB below the highest value after the correction, and at its distances.
Table line_table(Tuple line, const Inspection& after, const Inspection& before) {
  const Table now = after.profile_along(line);
  const std::vector<double> then = before.profile_along(line, static_cast<int>(now.rows()) - 1).columns[1].values;
  const double highest = std::ranges::max(now.columns[1].values);
  const auto level = [&](double envelope) {
    return soundspeed::in_decibels(static_cast<float>(envelope), static_cast<float>(highest));
  };
  Table table = table_with({"distance (mm)", "after (dB)", "before (dB)"});
  table.one_scale = true;
  for (std::size_t row = 0; row < now.rows(); ++row)
    add_row(table, {now.columns[0].values[row], level(now.columns[1].values[row]), level(then[row])});
  return table;
}

}  // namespace

void add_quality(TaskResult& result, const Arguments& arguments, const Recording& frame, const Imaging& after,
                 soundspeed::Backend& backend, const Context& context) {
  const Inspection now{frame, after, after, backend, context};
  const Inspection then{frame, after, {.speed = frame.speed, .focusing = {after.focusing.f_number}}, backend, context};
  if (const auto targets = tuples_of(arguments, "target", 2); !targets.empty()) {
    Table table = target_table(targets, now, then, result);
    result.products.push_back({"targets", std::move(table)});
  }
  if (const auto insides = tuples_of(arguments, "inside", 4); !insides.empty()) {
    Table table = contrast_table(insides, tuples_of(arguments, "outside", 4), now, then, result);
    result.products.push_back({"contrast", std::move(table)});
  }
  for (int number = 1; const Tuple line : tuples_of(arguments, "line", 4))
    result.products.push_back({"line", line_table(line, now, then), number++});
}

}  // namespace tessera::beamform
