#include "io/export/statistics.hpp"

#include "core/base/text.hpp"
#include "core/labels/attributes.hpp"
#include "io/atomic_file.hpp"
#include "io/export/csv.hpp"

namespace tessera::io {
namespace {

void write_attributes(const Layer& layer, const Image& image, const Path& path) {
  const Attributes attributes = measure_labels(layer_voxels(layer), image);
  const std::vector<Label> parents = parents_of(layer);
  std::string table = "id,parent,name";
  for (const std::string& column : attributes.columns) table += "," + column;
  for (std::size_t row = 0; row < attributes.labels.size(); ++row) {
    const Label label = attributes.labels[row];
    table += text("\n{},{},{}", label, cell(label < parents.size() ? 1.0 * parents[label] : NAN),
                  cell(layer.style(label).name));
    for (const double value : attributes.row(row)) table += "," + cell(value);
  }
  write_file(path, {table, "\n"});
}

}  // namespace

void write_measurements(const Layer& source, const Path& path) {
  std::string table = "number,kind,quantity,value,unit,x,y,z\n";
  for (int number = 1; const Measurement& one : source.measurements) {
    for (const Quantity& quantity : quantities_of(one, source.shown_frame())) {
      const Vec3 at = one.points[0];
      table += text("{},{},{},{},{},{},{},{}\n", number, kind_name(one.kind), quantity.name, cell(quantity.amount),
                    quantity.unit, cell(at.x), cell(at.y), cell(at.z));
    }
    ++number;
  }
  write_file(path, {table});
}

void write_curve(const Curve& curve, const Path& path) {
  std::string table = cell(curve.x.title);
  for (const Series& series : curve.series) table += "," + cell(series.title);
  for (std::size_t row = 0; row < curve.x.values.size(); ++row) {
    table += "\n" + cell(curve.x.values[row]);
    for (const Series& series : curve.series) table += "," + cell(series.values[row]);
  }
  write_file(path, {table, "\n"});
}

void write_statistics(const Layer& labels, const Image& intensities, const Path& path) {
  if (intensities.metadata().raster) return write_attributes(labels, intensities, path);
  const std::vector<LabelSums> sums = sum_labels(layer_voxels(labels), intensities);
  const auto measure = voxel_measure(labels.image);
  const char* unit = intensities.metadata().modality == "CT" ? "HU" : "intensity";
  std::string table = text("label,name,colour,voxels,{}mean ({}),deviation ({})\n",
                           measure ? text("{} ({}),", measure->quantity, measure->unit) : "", unit, unit);
  for (Label label = 1; label < sums.size(); ++label) {
    const LabelSums& sum = sums[label];
    if (sum.voxels == 0) continue;
    const LabelStyle style = labels.style(label);
    table += text("{},{},#{:06x},{},{}{},{}\n", label, cell(style.name), style.colour, sum.voxels,
                  measure ? cell(static_cast<double>(sum.voxels) * measure->amount) + "," : "", cell(sum.mean()),
                  cell(sum.deviation()));
  }
  write_file(path, {table});
}

}  // namespace tessera::io
