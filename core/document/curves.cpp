#include "core/document/curves.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/frames.hpp"
#include "core/image/resample.hpp"
#include "core/labels/layering.hpp"

namespace tessera {
namespace {

/// In seconds where the file tells them, and otherwise the frames' numbers from 1.
Column time_column(const Image& image) {
  const Timeline& timeline = image.metadata();
  if (image.frames() > 1 && std::ssize(timeline.frame_speeds) == image.frames())
    return {"speed (m/s)", timeline.frame_speeds};
  return frame_columns(image, 1).columns.back();
}

/// One for each band.
std::vector<Column> empty_curves(const std::string& name, const Image& image) {
  const std::string unit = image.metadata().value_unit();
  const std::vector<std::string>& bands = image.metadata().band_names;
  std::vector<Column> curves;
  for (int band = 0; band < image.channels(); ++band) {
    std::string title = name;
    if (image.channels() > 1)
      title += band < std::ssize(bands) && !bands[band].empty() ? ": " + bands[band] : text(": band {}", band + 1);
    curves.push_back({unit.empty() ? title : text("{} ({})", title, unit), {}});
  }
  return curves;
}

/// `runs_in` gives the voxels for a frame.
void add_curves(Table& table, const std::function<const Runs&(int)>& runs_in, const std::string& name,
                const Image& image) {
  std::vector<Column> curves = empty_curves(name, image);
  std::vector<float> values(image.size().x);
  for (int index = 0; index < image.frames(); ++index) {
    const Image frame = image.frame(index);
    const SampleView view = frame.view();
    for (int band = 0; band < image.channels(); ++band) {
      double sum = 0;
      double count = 0;
      for (const LabelRun& run : runs_in(index)) {
        view.read(run.first, run.count, values.data(), band);
        for (const float value : std::span(values).first(run.count)) {
          sum += has_value(value) ? value : 0;
          count += has_value(value) ? 1 : 0;
        }
      }
      curves[band].values.push_back(count > 0 ? sum / count : NAN);
    }
  }
  std::ranges::move(curves, std::back_inserter(table.columns));
}

void add_curves(Table& table, const Runs& runs, const std::string& name, const Image& image) {
  add_curves(table, [&](int) -> const Runs& { return runs; }, name, image);
}

Runs runs_at(const std::vector<Voxel>& voxels, Extent grid) {
  Runs runs;
  for (const Voxel at : voxels) runs.push_back({grid.offset(at), 1});
  return runs;
}

}  // namespace

Table curve_at(const Image& image, Vec3 world) {
  Table table{{time_column(image)}};
  if (const std::optional<Voxel> at = voxel_at(image, world))
    add_curves(
        table, runs_at({*at}, image.size()),
        image.metadata().raster ? text("Pixel {} {}", at->x, at->y) : text("Voxel {} {} {}", at->x, at->y, at->z),
        image);
  return table;
}

Table curves_in_ellipses(const Image& image, const std::vector<Reading>& readings) {
  Table table{{time_column(image)}};
  for (const Reading& one : readings) {
    if (one.measurement.kind == Measurement::Kind::ellipse && !one.in_other_study)
      add_curves(table, runs_at(voxels_inside(one.measurement, image), image.size()), one.title, image);
  }
  return table;
}

Table curves_of_labels(const Image& image, const Labels& labels, const std::stop_token& stop) {
  require_frames_fit("the layer of labels", labels.image.frames(), image.frames());
  const Image placed = labels_on_grid_of(image, labels.image);
  std::map<Label, std::vector<Runs>> shapes;
  for (int frame = 0; frame < placed.frames(); ++frame) {
    for (auto& [label, runs] : whole_shapes(placed.frame(frame))) {
      shapes[label].resize(placed.frames());
      shapes[label][frame] = std::move(runs);
    }
  }
  if (shapes.size() > 1000)
    throw Error(text("{} labels are too many for curves; merge them first", count_text(std::ssize(shapes))));
  Table table{{time_column(image)}};
  for (const auto& shape : shapes) {
    if (stop.stop_requested()) throw Cancelled();
    const auto runs_in = [&](int frame) -> const Runs& { return shape.second.at(frame % placed.frames()); };
    add_curves(table, runs_in, labels.style(shape.first).name, image);
  }
  return table;
}

}  // namespace tessera
