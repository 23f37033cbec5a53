#include "io/export/statistics.hpp"

#include "core/base/text.hpp"
#include "io/atomic_file.hpp"

namespace tessera::io {
namespace {

std::string cell(std::string value) {
  if (value.find_first_of("=+-@\t\r") == 0) value.insert(0, "'");
  if (value.find_first_of("\",;\t\r\n") == std::string::npos) return value;
  std::string quoted = "\"";
  for (const char letter : value) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string cell(double value) { return std::isnan(value) ? "" : text("{:.7g}", value); }

}  // namespace

void write_statistics(const Layer& labels, const Image& intensities, const Path& path) {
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
