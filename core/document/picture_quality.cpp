#include "core/document/picture_quality.hpp"

#include "core/base/text.hpp"
#include "core/document/readings.hpp"
#include "core/image/line_profile.hpp"
#include "core/methods/soundspeed/imaging.hpp"

namespace tessera {
namespace {

/// A sweep keeps its echoes where the recording's own speed puts them.
soundspeed::Imaging placing_of(const Layer& picture, const Recording& recording) {
  const Metadata& about = picture.image.metadata();
  return {.speed = about.frame_speeds.size() == 1 ? about.frame_speeds[0] : recording.speed,
          .focusing = {.pulse_lag = about.pulse_lag}};
}

std::vector<const Layer*> pictures_of(const std::vector<const Layer*>& family) {
  const Layer* corrected = corrected_picture(family);
  return corrected ? std::vector{family.front(), corrected} : std::vector{family.front()};
}

/// Adds the rows of one target or pair. `figures_in` gives a value for each of the `names`.
void add_rows(Table& table, const std::vector<const Layer*>& family, const std::string& title,
              const std::vector<const char*>& names,
              const std::function<std::vector<double>(const Layer&)>& figures_in) {
  for (const char* name : names) table.columns[0].words.push_back(title + ", " + name);
  for (std::size_t column = 1; const Layer* picture : pictures_of(family)) {
    std::vector<double> figures = figures_in(*picture);
    figures.resize(names.size(), NAN);
    for (const double figure : figures) table.columns[column].values.push_back(std::round(100 * figure) / 100);
    ++column;
  }
}

}  // namespace

Measurement carried_to(const Layer& picture, Measurement one, const std::vector<const Layer*>& family) {
  const Recording& recording = family.front()->marks().recording.value();
  const Layer* own = layer_under(one, family);
  if (!own || own == &picture) return one;
  const auto carried = [&](Vec3 point) {
    return soundspeed::same_echo(recording, point, placing_of(*own, recording), placing_of(picture, recording));
  };
  const Vec3 shift = carried(one.points[0]) - one.points[0];
  for (Vec3& point : one.points) point = one.kind == Measurement::Kind::ellipse ? point + shift : carried(point);
  return one;
}

bool is_doubtful(const Layer& picture) { return !picture.is<Opened>() && !picture.image.metadata().warnings.empty(); }

std::optional<TargetWidths> target_widths(const Image& picture, Vec3 click) {
  // A picture's rows are 0.4 wavelengths apart, unless it was asked for otherwise.
  const double depth = picture.size().y * picture.geometry().spacing().y;
  return widths_near(picture, click, std::max(12 * picture.geometry().spacing().y, depth / 60));
}

const Layer* corrected_picture(const std::vector<const Layer*>& family) {
  if (family.empty() || !family.front()->marks().recording) return nullptr;
  return topmost(family, [](const Layer& layer) {
    return layer.is<Intensities>() && layer.display.visible && layer.display.overlay == Overlay::beside &&
           !layer.is_set_beside() && layer.image.metadata().unit == "dB";
  });
}

std::string focusing_text(const Layer& layer) {
  const Metadata& about = layer.image.metadata();
  // Work that was saved by an earlier version does not say the speed of its first picture.
  const bool is_recording = layer.is<Opened>() && layer.marks().recording;
  if (about.frame_speeds.empty()) return is_recording ? text("{:.0f} m/s", layer.marks().recording->speed) : "";
  const double speed = about.frame_speeds[std::min<std::size_t>(layer.display.frame, about.frame_speeds.size() - 1)];
  return text("{:.0f} m/s{}{}", speed, about.pulse_lag == 0 ? "" : text(", lag {:.2f} µs", 1e6 * about.pulse_lag),
              is_doubtful(layer) ? ", not reliable" : "");
}

Table quality_table(const std::vector<const Layer*>& family) {
  Table table{.columns = {{"measure", {}}}};
  if (family.empty() || !family.front()->marks().recording) return table;
  const bool is_corrected = corrected_picture(family) != nullptr;
  table.columns.push_back({is_corrected ? "before" : "value", {}});
  if (is_corrected) table.columns.push_back({"after", {}});
  std::optional<Reading> inside;
  for (const Reading& reading : readings_of(family)) {
    const Measurement& one = reading.measurement;
    if (one.kind == Measurement::Kind::target) {
      add_rows(table, family, reading.title, {"lateral (mm)", "axial (mm)"}, [&](const Layer& picture) {
        const auto widths = target_widths(picture.shown_frame(), carried_to(picture, one, family).points[0]);
        return widths ? std::vector{widths->lateral, widths->axial} : std::vector<double>();
      });
    }
    if (one.kind != Measurement::Kind::ellipse) continue;
    const std::optional<Reading> first = std::exchange(inside, inside ? std::nullopt : std::optional(reading));
    if (!first) continue;
    add_rows(table, family, first->title, {"contrast (dB)", "CNR", "gCNR"}, [&](const Layer& picture) {
      const auto contrast = contrast_between(picture.shown_frame(), carried_to(picture, first->measurement, family),
                                             carried_to(picture, one, family));
      return contrast ? std::vector{contrast->decibels, contrast->cnr, contrast->gcnr} : std::vector<double>();
    });
  }
  return table;
}

const Measurement* last_ruler(const Layer& opened) {
  const std::vector<Measurement>& all = opened.marks().measurements;
  const auto ruler = std::ranges::find(all.rbegin(), all.rend(), Measurement::Kind::ruler, &Measurement::kind);
  return ruler == all.rend() ? nullptr : &*ruler;
}

Table ruler_profile(const std::vector<const Layer*>& family, const Layer& chosen) {
  const Measurement* ruler = last_ruler(*family.front());
  if (!ruler) return {};
  const auto along = [](const Layer& layer, const Measurement& line, int steps = 0) {
    return line_profile(layer.shown_frame(), line.points[0], line.points[1], steps);
  };
  const Layer* corrected = corrected_picture(family);
  if (!corrected) {
    // A ruler on a linked study is in that study's coordinates, and no other ruler is.
    const Layer* own = layer_under(*ruler, family);
    const bool is_chosen = chosen.is<Intensities>() && !chosen.link();
    return along(own && own->link() ? *own : is_chosen ? chosen : *family.front(), *ruler);
  }
  Table both = along(*corrected, carried_to(*corrected, *ruler, family));
  const Layer& first = *family.front();
  both.columns.push_back(along(first, carried_to(first, *ruler, family), static_cast<int>(both.rows()) - 1).columns[1]);
  both.columns[1].title = "after (dB)";
  both.columns[2].title = "before (dB)";
  return both;
}

}  // namespace tessera
