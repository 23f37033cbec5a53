#include "core/methods/soundspeed/imaging.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace tessera::soundspeed {
namespace {

bool has_beams(const Recording& recording) { return recording.waves.at(0).front == Wave::Front::focused; }

/// A recording's scan with true ranges at another speed. Beams leave at the angles that Snell's law then gives them.
Scan true_scan(const Recording& recording, double speed) {
  Scan scan = scan_of(recording);
  const auto stretch = static_cast<float>(speed / scan.speed);
  scan.speed = speed;
  scan.first_range *= stretch;
  scan.row_step *= stretch;
  if (!has_beams(recording)) return scan;
  for (Line& line : scan.lines) {
    const Point normal = scan.face.normal(scan.face.along(line.origin));
    const float sine = std::clamp(stretch * Line{{}, normal}.aside(line.direction), -0.99F, 0.99F);
    const float cosine = std::sqrt(1 - sine * sine);
    line.direction = {cosine * normal.x + sine * normal.z, cosine * normal.z - sine * normal.x};
  }
  return scan;
}

ScanConverter converter_onto(const PixelGrid& grid, const Scan& scan) {
  const auto in_columns = [&](Vec3 place) {
    return Point{static_cast<float>(place.x / scan.millimetres(1)), static_cast<float>(place.y / scan.millimetres(1))};
  };
  return {scan.fan(), in_columns(grid.geometry.to_world.origin), in_columns(grid.geometry.spacing())};
}

/// In columns.
Rectangle area_of(const Raster& raster) {
  const Point last = raster.converter.centre_of({raster.size.x - 1, raster.size.y - 1, 0});
  return {{raster.converter.corner.x, last.x}, {raster.converter.corner.z, last.z}};
}

/// The beams and rows that pass through an area, with one more all round.
Box beams_through(const Scan& scan, const Rectangle& area) {
  const Fan fan = scan.fan();
  Box box{{}, {0, 0, 0}};
  for (int line = 0; line + 1 < fan.count; ++line) {
    for (int row = 0; row < fan.rows; ++row) {
      const Point left = fan.at(line, row);
      const Point right = fan.at(line + 1, row);
      if (right.x >= area.x.low - fan.row_step && left.x <= area.x.high + fan.row_step &&
          std::max(left.z, right.z) >= area.y.low - fan.row_step &&
          std::min(left.z, right.z) <= area.y.high + fan.row_step)
        box = joined(box, {{line, row, 0}, {2, 1, 1}});
    }
  }
  return widened(box, {1, 2, 0}, {fan.count, fan.rows, 1});
}

/// A plan and a raster for pictures of some frames.
struct Layout {
  Scan scan;
  Raster raster;

  Layout(const Recording& recording, const Imaging& imaging, int frames)
      : scan(true_scan(recording, imaging.speed)),
        raster{.size = {imaging.grid.size.x, imaging.grid.size.y, frames},
               .converter = converter_onto(imaging.grid, scan),
               .on_lines = has_beams(recording) || (imaging.along_lines && !scan.upright),
               .face = scan.face,
               .ringing = static_cast<float>(ringing_time / scan.seconds(1))} {
    if (area_of(raster).y.high < 2 * raster.ringing) raster.ringing = 0;
  }

  /// Focused beams are formed along their own lines, and all other waves at the pixels themselves.
  Plan plan(const Recording& recording, const Signal& signal, const Imaging& imaging) const {
    if (raster.on_lines) {
      Plan beams = plan_for(recording, signal, scan, {imaging.speed}, imaging.focusing);
      if (!imaging.along_lines) beams.beamformer.part = beams_through(scan, area_of(raster));
      return beams;
    }
    Scan columns = scan;
    columns.lines.clear();
    for (int x = 0; x < raster.size.x; ++x)
      columns.lines.push_back({{raster.converter.centre_of({x, 0, 0}).x, 0}, {0, 1}});
    columns.rows = raster.size.y;
    columns.first_range = raster.converter.corner.z;
    columns.row_step = raster.converter.step.z;
    Plan pixels = plan_for(recording, signal, columns, {imaging.speed}, imaging.focusing);
    if (!scan.upright) pixels.beamformer.wedge = {scan.lines.front(), scan.lines.back()};
    return pixels;
  }

  /// Times on the record's clock between which all echoes from the raster return.
  Interval times(const Recording& recording, double pulse_lag) const {
    const Rectangle area = area_of(raster);
    const probe::Face face = probe::face_of(recording);
    Interval firings{HUGE_VAL, -HUGE_VAL};
    double steering = 0;
    for (const Wave& wave : recording.waves) {
      if (wave.front == Wave::Front::plane)
        steering = std::max(steering, std::abs(std::sin(wave.angle)) * scan.speed / wave.speed);
      for (int step = 0; step <= 16; ++step) {
        const float along = face.first + (face.last - face.first) * static_cast<float>(step) / 16;
        const double time = probe::firing_time(wave, face.at(along)) - wave.delay;
        firings = {std::min(firings.low, time), std::max(firings.high, time)};
      }
    }
    const double width = std::max(area.x.high - scan.face.first, scan.face.last - area.x.low);
    const double nearest = std::max(0.0, area.y.low) * (1 - steering * steering / 2) - width * (steering + 0.1) / 2;
    const double furthest = std::hypot(width, area.y.high - scan.face.at(scan.face.last).z) * 1.05;
    return {firings.low + pulse_lag + scan.seconds(nearest), firings.high + pulse_lag + scan.seconds(furthest)};
  }
};

Pictures blank_pictures(const Recording& recording, const Imaging& imaging, int frames) {
  const auto blank = [&](bool wanted, SampleType type, int channels, std::optional<Interval> window) {
    if (!wanted) return Image();
    Image image = Image::deferred(type, imaging.grid.size, imaging.grid.geometry, channels, frames);
    Metadata& about = image.metadata();
    about.modality = "US";
    about.window = window;
    about.frame_ms = frames > 1 ? recording.samples.metadata().frame_ms : 0;
    about.frame_speeds = {imaging.speed};
    about.pulse_lag = imaging.focusing.pulse_lag;
    about.f_number = imaging.focusing.f_number;
    return image;
  };
  Pictures pictures{blank(imaging.envelope, SampleType::float32, 1, {}), blank(imaging.iq, SampleType::float32, 2, {}),
                    blank(imaging.decibels, SampleType::float32, 1, Interval{-grey_range, 0}),
                    blank(imaging.grey, SampleType::uint8, 1, Interval{0, 255})};
  pictures.iq.metadata().band_names = {"I", "Q"};
  pictures.decibels.metadata().unit = "dB";
  pictures.grey.metadata().dynamic_range = grey_range;
  return pictures;
}

}  // namespace

Rectangle field_of_view(const Recording& recording, double speed) {
  const Scan scan = true_scan(recording, speed);
  const Fan fan = scan.fan();
  Rectangle area{{HUGE_VAL, -HUGE_VAL}, {HUGE_VAL, -HUGE_VAL}};
  const auto stretch_to = [&](Interval& range, double columns) {
    range = {std::min(range.low, scan.millimetres(columns)), std::max(range.high, scan.millimetres(columns))};
  };
  for (int line = 0; line < fan.count; ++line) {
    for (const Point end : {fan.at(line, 0), fan.at(line, fan.rows - 1)}) {
      stretch_to(area.x, end.x);
      stretch_to(area.y, end.z);
    }
  }
  return area;
}

PixelGrid grid_over(const Rectangle& area, double width, double height) {
  const double columns = std::floor((area.x.high - area.x.low) / width + 1.01);
  const double rows = std::floor((area.y.high - area.y.low) / height + 1.01);
  if (!(columns * rows <= 1e8))
    throw Error(text("that makes {:.0f} by {:.0f} pixels, and the limit is 100 million", columns, rows));
  PixelGrid grid{{static_cast<int>(columns), static_cast<int>(rows), 1},
                 Geometry::patient({width, height, 1}, {area.x.low, area.y.low, 0})};
  grid.geometry.oriented = false;
  return grid;
}

Pictures form_pictures(const Recording& recording, const Imaging& imaging, Backend& backend, const Context& context) {
  const int frames = recording.samples.frames();
  const Layout layout(recording, imaging, frames);

  const Signal signal = signal_for(recording, layout.times(recording, imaging.focusing.pulse_lag));
  const Plan plan = layout.plan(recording, signal, imaging);
  for (int first = 0, count = 0; first < frames; first += count) {
    context.report("Beamforming", 1.0 * first / frames);
    count = backend.frames_at_once(frames - first, recording.samples.size().rows() * signal.pieces());
    backend.load(recording.samples, first, count, signal);
    backend.add_frames(plan, layout.raster, first, imaging.iq);
  }
  Pictures pictures = blank_pictures(recording, imaging, frames);
  backend.finish(pictures);
  return pictures;
}

Pictures form_pictures(const Recording& recording, const Imaging& imaging, const Signal& signal, Backend& backend) {
  const Layout layout(recording, imaging, 1);
  backend.add_frames(layout.plan(recording, signal, imaging), layout.raster, 0, imaging.iq);
  Pictures pictures = blank_pictures(recording, imaging, 1);
  backend.finish(pictures);
  return pictures;
}

Image picture_of(const Recording& recording, Context& context, bool in_decibels) {
  const Scan scan = scan_of(recording);
  const Imaging imaging{
      .speed = recording.speed, .grid = {scan.size, scan.geometry}, .decibels = in_decibels, .grey = !in_decibels};
  const Pictures pictures = form_pictures(recording, imaging, *cpu_backend(context), context);
  Image picture = in_decibels ? pictures.decibels : pictures.grey;
  picture.metadata().description = acquisition_text(recording);
  picture.metadata().warnings = recording.samples.metadata().warnings;
  return picture;
}

Vec3 same_echo(const Recording& recording, Vec3 place, const Imaging& from, const Imaging& to) {
  const Scan scan = scan_of(recording);
  const double unit = scan.millimetres(1);
  const Aperture aperture = scan.receiver(from.focusing.f_number)
                                .aperture_of({static_cast<float>(place.x / unit), static_cast<float>(place.y / unit)});
  const double faster = to.speed / from.speed;
  const double earlier = (from.focusing.pulse_lag - to.focusing.pulse_lag) * to.speed / 2 / scan.column;
  const double stretch = faster + earlier / std::max(aperture.range, 1.0F);
  const Point moved = aperture.moved(static_cast<float>(stretch), static_cast<float>(stretch * faster));
  return {moved.x * unit, moved.z * unit, 0};
}

}  // namespace tessera::soundspeed
