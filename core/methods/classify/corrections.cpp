#include "core/methods/classify/corrections.hpp"

#include <set>

#include "core/labels/run_components.hpp"

namespace tessera::classify {
namespace {

/// The rows of the objects under the middle of each mark, with its class.
std::set<std::pair<std::size_t, Label>> pointed_at(const Truth& marks, const Image& objects) {
  std::set<std::pair<std::size_t, Label>> found;
  for (const auto& [label, runs] : runs_by_label(marks.runs)) {
    for (const Runs& mark : components_of(runs, objects.size())) {
      const LabelRun& middle = mark[mark.size() / 2];
      const Label object = objects.samples<Label>()[middle.first + middle.count / 2];
      if (object != 0) found.emplace(object - 1, marks.class_of.at(label));
    }
  }
  return found;
}

}  // namespace

std::vector<Sample> corrections_of(const Truth& marks, const objects::Measured& measured, LabelStyles& legend) {
  const auto pointed = pointed_at(marks, measured.objects.image);
  const auto sizes = measured.table().measures.samples<float>();
  std::vector<Sample> kept;
  for (const Sample& sample : samples_of(marks, measured)) {
    const bool is_covered = 2 * static_cast<float>(sample.voxels) >= sizes[sample.row];
    if (!is_covered && !pointed.contains({sample.row, sample.class_number})) continue;
    const bool is_second = !kept.empty() && kept.back().row == sample.row;
    if (!is_second) kept.push_back(sample);
    if (is_second && sample.voxels > kept.back().voxels) kept.back() = sample;
  }
  ClassNames classes(legend);
  for (Sample& sample : kept) {
    const LabelStyle& style = marks.legend.at(sample.class_number);
    const bool is_new = marks.named ? !classes.has(style.name) : !legend.contains(sample.class_number);
    if (marks.named) sample.class_number = classes.number_of(style.name);
    if (is_new) legend[sample.class_number] = style;
  }
  return kept;
}

std::vector<Sample> with_corrections(std::vector<Sample> samples, const std::vector<Sample>& corrections) {
  std::erase_if(samples, [&](const Sample& sample) {
    return std::ranges::binary_search(corrections, sample.row, {}, &Sample::row);
  });
  samples.insert(samples.end(), corrections.begin(), corrections.end());
  std::ranges::stable_sort(samples, {}, &Sample::row);
  return samples;
}

}  // namespace tessera::classify
