#include "core/methods/classify/learning.hpp"

#include <numeric>
#include <set>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/text.hpp"

namespace tessera::classify {
namespace {

/// More examples of a class than this cost time and add little.
constexpr std::size_t most_examples = 1000;
/// The samples' extent is cut into this many blocks along its longest side.
constexpr int blocks_along = 6;

/// Sizes count in voxels, so that a model does not depend on a unit. Parents are left out, since not all objects have
/// any.
std::vector<std::string> features_among(const AttributeTable& table) {
  std::vector<std::string> names = table.measure_names;
  std::erase_if(names, [](const std::string& name) {
    return std::ranges::any_of(std::array{"area_", "perimeter_", "volume_", "surface_", "vs_parent_"},
                               [&](const char* start) { return name.starts_with(start); });
  });
  return names;
}

/// The measure that each feature is.
std::vector<int> columns_of(const std::vector<std::string>& features, const AttributeTable& table) {
  std::vector<int> columns;
  for (const std::string& name : features) {
    const auto found = std::ranges::find(table.measure_names, in_lower_case(name), in_lower_case);
    if (found == table.measure_names.end())
      throw Error(text("the model needs the measure {}, which this image does not give", name));
    columns.push_back(static_cast<int>(found - table.measure_names.begin()));
  }
  return columns;
}

Ballot ballot_on(const AttributeTable& table, const Model& model) {
  return {model.forest, static_cast<int>(model.classes.size()), table.measures, columns_of(model.features, table)};
}

Verdict verdict_from(Vote vote, const Model& model) {
  return vote.winner < 0 ? Verdict() : Verdict{model.classes[vote.winner], vote.share};
}

/// Each class's samples, without the slivers of objects that are mostly of another class, unless those are all that it
/// has.
std::map<Label, std::vector<Sample>> clear_samples(const std::vector<Sample>& samples) {
  std::map<std::size_t, std::int64_t> labelled;
  for (const Sample& sample : samples) labelled[sample.row] += sample.voxels;
  std::map<Label, std::vector<Sample>> by_class;
  for (const Sample& sample : samples) by_class[sample.class_number].push_back(sample);
  const auto is_sliver = [&](const Sample& sample) { return 2 * sample.voxels < labelled[sample.row]; };
  for (auto& [number, own] : by_class) {
    if (!std::ranges::all_of(own, is_sliver)) std::erase_if(own, is_sliver);
  }
  return by_class;
}

}  // namespace

std::vector<Sample> samples_of(const Truth& truth, const objects::Measured& measured) {
  const Extent size = measured.objects.image.size();
  const auto labels = measured.objects.image.samples<Label>();
  std::map<std::pair<std::size_t, Label>, std::pair<std::int64_t, Label>> voxels_and_feature;
  std::map<Label, Box> boxes;
  Box all;
  for (const LabelRun& run : truth.runs) {
    const Box box{size.voxel(run.first), {run.count, 1, 1}};
    boxes[run.label] = joined(boxes[run.label], box);
    all = joined(all, box);
    for (std::int64_t first = run.first, end = first; first < run.first + run.count; first = end) {
      while (end < run.first + run.count && labels[end] == labels[first]) ++end;
      if (labels[first] == 0) continue;
      auto& [voxels, feature] = voxels_and_feature[{labels[first] - 1, truth.class_of.at(run.label)}];
      voxels += end - first;
      feature = run.label;
    }
  }
  if (voxels_and_feature.empty()) throw Error("all of the samples lie where the image has no data or no objects");

  const auto longest = [](Box box) { return std::max({box.size.x, box.size.y, box.size.z}); };
  const auto centres = measured.centres.samples<float>();
  const std::size_t count = measured.table().rows();
  std::vector<Sample> samples;
  for (const auto& [key, found] : voxels_and_feature) {
    const auto [row, class_number] = key;
    const Box box = boxes[found.second];
    Vec3 place{centres[row], centres[count + row], centres[2 * count + row]};
    if (truth.by_feature && longest(box) * blocks_along < 2 * longest(all))
      place = centre_of(box.outer({box.size.x / 2, box.size.y / 2, box.size.z / 2}));
    // An object is held out with all its classes.
    if (!samples.empty() && samples.back().row == row) place = samples.back().place;
    samples.push_back({row, class_number, found.first, place});
  }
  return samples;
}

std::vector<Label> classes_in(const std::vector<Sample>& samples) {
  std::set<Label> classes;
  for (const Sample& sample : samples) classes.insert(sample.class_number);
  return {classes.begin(), classes.end()};
}

void learn(Model& model, const std::vector<Sample>& samples, const AttributeTable& table, int trees, Context& context) {
  model.features = features_among(table);
  model.classes = classes_in(samples);
  const std::vector<int> columns = columns_of(model.features, table);
  const auto measures = table.measures.samples<float>();
  Examples examples{static_cast<int>(model.features.size()), static_cast<int>(model.classes.size())};
  int place = 0;
  for (auto& [number, own] : clear_samples(samples)) {
    // A common class counts for a little more than a rare one. If both counted alike, the rare would be mapped too
    // often.
    const double class_weight = 100 * std::pow(static_cast<double>(own.size()), 0.3);
    std::ranges::sort(own, {}, [](const Sample& sample) { return scramble(sample.row); });
    own.resize(std::min(own.size(), model.settings.deep ? 3 * most_examples : most_examples));
    const auto weight_of = [](const Sample& sample) { return std::sqrt(static_cast<double>(sample.voxels)); };
    const double total = std::transform_reduce(own.begin(), own.end(), 0.0, std::plus(), weight_of);
    for (const Sample& sample : own) {
      for (const int column : columns) examples.values.push_back(measures[column * table.rows() + sample.row]);
      examples.class_of.push_back(place);
      examples.weights.push_back(static_cast<float>(class_weight * weight_of(sample) / total));
    }
    ++place;
  }
  if (model.settings.deep) {
    model.logistic = fit_logistic(examples, table.measures, columns, context);
  } else {
    model.forest = grow_forest(examples, trees, context);
  }
}

std::vector<Verdict> verdicts_on(const AttributeTable& table, const Model& model, Voter voter, Context& context) {
  std::vector<Verdict> verdicts;
  verdicts.reserve(table.rows());
  const Ballot ballot = ballot_on(table, model);
  for (const Vote vote : model.forest.empty() ? logistic_votes(model.logistic, table.measures, ballot.columns, context)
                                              : voter(ballot, context))
    verdicts.push_back(verdict_from(vote, model));
  return verdicts;
}

std::vector<Verdict> verdicts_on_rows(const std::vector<std::size_t>& rows, const AttributeTable& table,
                                      const Model& model, const Context& context) {
  if (Context quiet = context.quiet(); model.forest.empty()) return verdicts_on(table, model, vote_on_cpu, quiet);
  const std::vector<Vote> votes = votes_on_rows(ballot_on(table, model), rows, context.stop);
  std::vector<Verdict> verdicts(table.rows());
  for (std::size_t i = 0; i < rows.size(); ++i) verdicts[rows[i]] = verdict_from(votes[i], model);
  return verdicts;
}

std::vector<int> spatial_folds(const std::vector<Sample>& samples, int folds) {
  Vec3 corner;
  double longest = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] = std::ranges::minmax(samples, {}, [&](const Sample& sample) { return sample.place[axis]; });
    corner[axis] = low.place[axis];
    longest = std::max(longest, high.place[axis] - low.place[axis] + 1);
  }
  const auto block_of = [&](const Sample& sample) {
    const Vec3 place = (sample.place - corner) * (blocks_along / longest);
    return (static_cast<int>(place.z) * blocks_along + static_cast<int>(place.y)) * blocks_along +
           static_cast<int>(place.x);
  };
  // Blocks are dealt out class by class, the rarest first, so that no class lies in one fold if it need not.
  std::map<Label, std::set<int>> blocks_of_class;
  for (const Sample& sample : samples) blocks_of_class[sample.class_number].insert(block_of(sample));
  std::vector<std::set<int>> lists;
  for (const auto& entry : blocks_of_class) lists.push_back(entry.second);
  std::ranges::stable_sort(lists, {}, &std::set<int>::size);
  std::map<int, int> fold_of_block;
  for (const std::set<int>& blocks : lists) {
    for (const int block : blocks) fold_of_block.try_emplace(block, static_cast<int>(fold_of_block.size()) % folds);
  }
  std::vector<int> fold_of;
  for (const Sample& sample : samples) fold_of.push_back(fold_of_block.at(block_of(sample)));
  return fold_of;
}

}  // namespace tessera::classify
