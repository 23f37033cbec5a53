#include "core/document/curves.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/resample.hpp"

namespace tessera {
namespace {

/// In seconds where the file tells them, and otherwise the frames' numbers from 1.
Column time_column(const Image& image) {
  const Timeline& timeline = image.metadata();
  if (std::ssize(timeline.frame_speeds) == image.frames()) return {"speed (m/s)", timeline.frame_speeds};
  const bool listed = std::ssize(timeline.frame_times) == image.frames();
  const bool timed = listed || timeline.frame_ms > 0;
  Column column{timed ? "time (s)" : "frame", {}};
  for (int frame = 0; frame < image.frames(); ++frame) {
    const double since_first = listed ? timeline.frame_times[frame] : frame * timeline.frame_ms;
    column.values.push_back(timed ? (timeline.first_frame_ms + since_first) / 1000 : frame + 1);
  }
  return column;
}

Column empty_curve(const std::string& name, const Image& image) {
  const std::string unit = image.metadata().value_unit();
  return {unit.empty() ? name : text("{} ({})", name, unit), {}};
}

Column curve_through(const std::vector<Voxel>& voxels, const std::string& name, const Image& image) {
  Column column = empty_curve(name, image);
  for (int index = 0; index < image.frames(); ++index) {
    const Image frame = image.frame(index);
    const SampleView view = frame.view();
    double sum = 0;
    double count = 0;
    for (const Voxel at : voxels) {
      const float value = view.at(image.size().offset(at));
      if (!has_value(value)) continue;
      sum += value;
      ++count;
    }
    column.values.push_back(count > 0 ? sum / count : NAN);
  }
  return column;
}

}  // namespace

Table curve_at(const Image& image, Vec3 world) {
  const std::optional<Voxel> at = voxel_at(image, world);
  if (!at) return {{time_column(image)}};
  return {{time_column(image), curve_through({*at}, text("Voxel {} {} {}", at->x, at->y, at->z), image)}};
}

Table curves_in_ellipses(const Image& image, const std::vector<Reading>& readings) {
  Table table{{time_column(image)}};
  for (const Reading& one : readings) {
    if (one.measurement.kind == Measurement::Kind::ellipse && !one.in_other_study)
      table.columns.push_back(curve_through(voxels_inside(one.measurement, image), one.title, image));
  }
  return table;
}

Table curves_of_labels(const Image& image, const Labels& labels, const std::stop_token& stop) {
  const Image placed = on_grid_of(image, labels.image);
  const std::vector<Label> present = labels_present(sum_labels(placed, image.frame(0), stop));
  if (present.size() > 1000)
    throw Error(text("{} labels are too many for curves; merge them first", count_text(std::ssize(present))));
  Table table{{time_column(image)}};
  for (const Label label : present) table.columns.push_back(empty_curve(labels.style(label).name, image));
  for (int frame = 0; frame < image.frames(); ++frame) {
    const SumsByLabel sums = sum_labels(placed, image.frame(frame), stop);
    for (std::size_t i = 0; i < present.size(); ++i) table.columns[i + 1].values.push_back(sums.of(present[i]).mean());
  }
  return table;
}

}  // namespace tessera
