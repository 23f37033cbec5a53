#include "core/methods/soundspeed/scan.hpp"

#include <algorithm>
#include <numbers>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace tessera::soundspeed {
namespace {

constexpr double fan_half_angle = std::numbers::pi / 4, most_picture_pixels = 512 * 512;

/// When a wave leaves the probe, after its time zero.
double departure_of(const Recording& recording, const Wave& wave) {
  if (wave.front != Wave::Front::focused && wave.front != Wave::Front::element) return 0;
  return probe::firing_time(wave, probe::face_of(recording).at(static_cast<float>(wave.origin)));
}

/// The ranges, in metres, whose echoes were recorded, and how many rows of `step` they make.
std::pair<Interval, int> recorded_ranges(const Recording& recording, double step) {
  double start = -HUGE_VAL;
  for (const Wave& wave : recording.waves)
    start = std::max(start, recording.initial_time + wave.delay - departure_of(recording, wave));
  const double top = std::max(start * recording.speed / 2, 4 * step);
  const double bottom = (start + recording.samples.size().x / recording.sampling_frequency) * recording.speed / 2;
  const double rows = std::floor((bottom - top) / step);
  if (!(rows >= 8 && rows <= 20'000) || recording.frequency > 16 * recording.sampling_frequency) {
    throw Error(
        text("its times and frequencies give a picture from {:.3g} to {:.3g} m deep at {:.3g} Hz; they must be in "
             "seconds and hertz",
             top, bottom, recording.frequency));
  }
  return {{top, bottom}, static_cast<int>(rows)};
}

std::vector<Line> normal_lines(probe::Face face, int elements) {
  std::vector<Line> lines;
  for (int column = 0; column < 2 * elements - 1; ++column) {
    const float along = face.first + static_cast<float>(column);
    lines.push_back({face.at(along), face.normal(along)});
  }
  return lines;
}

/// Close enough for the narrowest beam that the probe can form, there and back.
std::vector<Line> fanned_lines(probe::Face face, double wavelength) {
  const int gaps = 2 * static_cast<int>(std::ceil(fan_half_angle * 2.5 * (face.last - face.first) / wavelength));
  std::vector<Line> lines;
  for (int i = 0; i <= gaps; ++i) {
    const auto angle = static_cast<float>(fan_half_angle * (2.0 * i / gaps - 1));
    lines.push_back({{(face.first + face.last) / 2, 0}, {std::sin(angle), std::cos(angle)}});
  }
  return lines;
}

std::vector<Line> beam_lines(const Recording& recording, float far) {
  const probe::Face face = probe::face_of(recording);
  const auto per_metre = static_cast<float>(2 / recording.pitch);
  std::vector<Line> lines;
  for (const Wave& wave : recording.waves) {
    const Point origin = face.at(static_cast<float>(wave.origin));
    const Point focus = probe::source_of(wave);
    const float range = distance(origin, focus);
    lines.push_back({{origin.x * per_metre, origin.z * per_metre},
                     {(focus.x - origin.x) / range, (focus.z - origin.z) / range},
                     static_cast<int>(lines.size())});
  }
  std::ranges::stable_sort(lines, {}, [&](const Line& line) { return line.at(far).x; });
  // Beams that all go one way are given a width, so that there is something to see.
  if (distance(lines.front().at(far), lines.back().at(far)) < 4) {
    lines.insert(lines.begin(), Line(lines.front()))->origin.x -= 4;
    lines.insert(lines.end(), Line(lines.back()))->origin.x += 4;
  }
  return lines;
}

/// Fine elements can steer widely, and a probe that is small beside the depth must.
bool is_phased(const Recording& recording, double wavelength, double depth) {
  const double width = recording.pitch * recording.samples.size().y;
  return recording.radius == 0 && !recording.has_plane_waves() &&
         (recording.pitch < 0.7 * wavelength || depth > 3 * width);
}

/// Gives the scan a picture of square pixels that holds all of its lines.
void frame_lines(Scan& scan) {
  const Fan fan = scan.fan();
  Point low{FLT_MAX, FLT_MAX};
  Point high{-FLT_MAX, -FLT_MAX};
  for (int line = 0; line < fan.count; ++line) {
    for (const Point end : {fan.at(line, 0), fan.at(line, fan.rows - 1)}) {
      low = {std::min(low.x, end.x), std::min(low.z, end.z)};
      high = {std::max(high.x, end.x), std::max(high.z, end.z)};
    }
  }
  const double width = high.x - low.x;
  const double height = high.z - low.z;
  const double pixel = std::max(1.0 * scan.row_step, std::sqrt(width * height / most_picture_pixels));
  scan.size = {2 + static_cast<int>(width / pixel), 2 + static_cast<int>(height / pixel), 1};
  scan.geometry = Geometry::patient({scan.millimetres(pixel), scan.millimetres(pixel), 1},
                                    {scan.millimetres(low.x), scan.millimetres(low.z), 0});
}

/// The rows of a line that a tiling counts.
Interval counted_rows(const Fan& fan, int line, const Tiling& tiling) {
  Interval rows{0, fan.rows - 1.0};
  const auto keep_between = [&](double origin, double direction, double low, double high) {
    const double start = origin + fan.first_range * direction;
    const double step = fan.row_step * (direction == 0 ? 1e-12 : direction);
    rows = {std::max(rows.low, std::ceil(std::min((low - start) / step, (high - start) / step))),
            std::min(rows.high, std::floor(std::max((low - start) / step, (high - start) / step)))};
  };
  keep_between(fan.lines[line].origin.x, fan.lines[line].direction.x, tiling.low.x, tiling.high.x);
  keep_between(fan.lines[line].origin.z, fan.lines[line].direction.z, tiling.low.z, tiling.high.z);
  return rows;
}

Box lines_and_rows_in(const Fan& fan, const Tiling& tiling) {
  Rectangle found{{HUGE_VAL, -HUGE_VAL}, {HUGE_VAL, -HUGE_VAL}};
  for (int line = 0; line < fan.count; ++line) {
    const Interval rows = counted_rows(fan, line, tiling);
    if (rows.low > rows.high) continue;
    found.x = {std::min(found.x.low, 1.0 * line), line + 1.0};
    found.y = {std::min(found.y.low, rows.low), std::max(found.y.high, rows.high + 1)};
  }
  if (found.x.low > found.x.high) throw Error("the region lies beside the scan, or between two of its beams");
  return box_of(found, {fan.count, fan.rows, 1});
}

}  // namespace

Point Scan::point_at(double x, double y) const {
  const Vec3 place = geometry.to_world({x, y, 0});
  return {static_cast<float>(place.x / millimetres(1)), static_cast<float>(place.y / millimetres(1))};
}

Scan scan_of(const Recording& recording) {
  const double wavelength = recording.speed / recording.frequency;
  const double step = 0.4 * wavelength;
  const double column = recording.pitch / 2;
  const auto [ranges, rows] = recorded_ranges(recording, step);
  Scan scan{.column = column,
            .speed = recording.speed,
            .wavelength = static_cast<float>(wavelength / column),
            .face = probe::face_of(recording, column),
            .lines = {},
            .rows = rows,
            .first_range = static_cast<float>(ranges.low / column),
            .row_step = static_cast<float>(step / column),
            .size = {},
            .geometry = {}};
  if (recording.waves.at(0).front == Wave::Front::focused) {
    scan.lines = beam_lines(recording, static_cast<float>(ranges.high / column));
  } else if (is_phased(recording, wavelength, ranges.high)) {
    scan.lines = fanned_lines(scan.face, wavelength / column);
  } else {
    scan.lines = normal_lines(scan.face, recording.samples.size().y);
    scan.upright = recording.radius == 0;
  }
  if (scan.upright) {
    scan.size = {static_cast<int>(scan.lines.size()), rows, 1};
    scan.geometry =
        Geometry::patient({1000 * column, 1000 * step, 1}, {1000 * recording.first_element, 1000 * ranges.low, 0});
  } else {
    frame_lines(scan);
  }
  scan.geometry.oriented = false;
  return scan;
}

Box default_region(Extent size) {
  return {{size.x / 4, size.y * 22 / 100, 0}, {std::max(1, (size.x + 1) / 2), std::max(1, size.y * 46 / 100), 1}};
}

Box default_region(const Recording& recording) {
  const Scan scan = scan_of(recording);
  if (scan.upright) return default_region(scan.size);
  const Fan fan = scan.fan();
  const double focal_row = (focal_depth(recording) / scan.column - fan.first_range) / fan.row_step;
  const double bottom = std::min(std::max(0.68 * fan.rows, focal_row + 0.45 * fan.rows), 0.92 * fan.rows);
  const auto last_row = static_cast<int>(bottom);
  const auto first_row = static_cast<int>(bottom - 0.46 * fan.rows);
  // Of a few beams, none can be spared.
  const int spared = std::clamp((fan.count - 64) / 2, 0, fan.count / 4);
  const int middle_row = (first_row + last_row) / 2;
  const Affine to_picture = scan.geometry.to_world.inverse();
  const auto shown = [&](int line, int row) {
    const Point point = fan.at(line, row);
    return to_picture({scan.millimetres(point.x), scan.millimetres(point.z), 0});
  };
  const Interval across{shown(spared, middle_row).x - 0.5, shown(fan.count - 1 - spared, middle_row).x + 1.5};
  return box_of({across, {shown(fan.count / 2, first_row).y, shown(fan.count / 2, last_row).y + 1}}, scan.size);
}

Tiling tiling_of(const Scan& scan, Box region) {
  Tiling tiling{.box = region, .count = {}};
  if (!scan.upright) {
    tiling.low = scan.point_at(region.corner.x - 0.5, region.corner.y - 0.5);
    tiling.high = scan.point_at(region.corner.x + region.size.x - 0.5, region.corner.y + region.size.y - 0.5);
    tiling.box = lines_and_rows_in(scan.fan(), tiling);
  }
  tiling.count = {std::min(4, tiling.box.size.x), std::min(4, tiling.box.size.y), 1};
  return tiling;
}

double focal_depth(const Recording& recording) {
  double deepest = 0;
  for (const Wave& wave : recording.waves) {
    if (wave.front == Wave::Front::focused)
      deepest = std::max(deepest, 1.0 * probe::face_of(recording).depth(probe::source_of(wave)));
  }
  return deepest;
}

}  // namespace tessera::soundspeed
