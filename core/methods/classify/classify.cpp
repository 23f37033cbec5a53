#include "core/methods/classify/classify.hpp"

#include <numeric>
#include <set>

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/methods/classify/rules.hpp"

namespace tessera::classify {
namespace {

constexpr int fold_count = 4;
/// A fold's forest is smaller, which costs it little accuracy.
constexpr int trees_in_fold = 30;

void correct_by_rules(std::vector<Verdict>& verdicts, Model& model, const AttributeTable& table,
                      const Context& context) {
  const std::vector<Rule> rules = read_rules(model.rules, model.legend);
  if (rules.empty()) return;
  const std::vector<Label> ruled =
      apply_rules(rules, with_verdicts(table, verdicts, model.legend), model.legend, context);
  const auto sizes = table.measures.samples<float>();
  for (std::size_t row = 0; row < verdicts.size(); ++row) {
    if (ruled[row] != 0 && has_value(sizes[row])) verdicts[row] = {ruled[row], 1};
  }
}

struct Fold {
  std::vector<Sample> seen, held_out;
  std::vector<Label> mapped;  ///< The class that each of those held out is given.
};

void judge_fold(Fold& fold, const Model& model, const AttributeTable& table, Context context) {
  if (fold.held_out.empty()) return;
  Model partial{.settings = model.settings, .legend = model.legend, .rules = model.rules};
  learn(partial, fold.seen, table, trees_in_fold, context);
  std::vector<std::size_t> rows;
  for (const Sample& sample : fold.held_out) rows.push_back(sample.row);
  std::vector<Verdict> verdicts = verdicts_on_rows(rows, table, partial, context);
  correct_by_rules(verdicts, partial, table, context);
  for (const std::size_t row : rows) fold.mapped.push_back(verdicts[row].class_number);
}

}  // namespace

std::vector<Verdict> classify_objects(Model& model, const AttributeTable& table, Voter voter, Context& context) {
  std::vector<Verdict> verdicts =
      model.has_learnt() ? verdicts_on(table, model, voter, context) : std::vector<Verdict>(table.rows());
  correct_by_rules(verdicts, model, table, context);
  return verdicts;
}

AttributeTable with_verdicts(AttributeTable table, const std::vector<Verdict>& verdicts, const LabelStyles& legend) {
  std::vector<Column> added{{"class", {}}, {"class_name", {}}, {"confidence", {}}};
  side_by_side({[&] { added[0].values.resize(verdicts.size()); }, [&] { added[1].words.resize(verdicts.size()); },
                [&] { added[2].values.resize(verdicts.size()); }});
  parallel_each(std::ssize(verdicts), 4096, [&](std::int64_t row) {
    const auto [number, confidence] = verdicts[row];
    added[0].values[row] = number == 0 ? NAN : 1.0 * number;
    if (number != 0) added[1].words[row] = legend.at(number).name;
    added[2].values[row] = std::round(1000.0 * confidence) / 1000;
  });
  for (Column& field : table.fields.columns) {
    if (std::ranges::count(added, in_lower_case(field.title), &Column::title) > 0) field.title.insert(0, "given_");
  }
  table.fields.columns.insert(table.fields.columns.begin(), std::move_iterator(added.begin()),
                              std::move_iterator(added.end()));
  return table;
}

Confusion check_against(const std::vector<Sample>& reference, const std::vector<Sample>& trained,
                        const std::vector<Verdict>& verdicts, std::vector<std::string>& warnings) {
  Confusion confusion;
  double all = 0;
  double left_out = 0;
  for (const Sample& sample : reference) {
    all += static_cast<double>(sample.voxels);
    if (std::ranges::binary_search(trained, sample.row, {}, &Sample::row)) {
      left_out += static_cast<double>(sample.voxels);
    } else {
      confusion.add(sample.class_number, verdicts[sample.row].class_number, sample.voxels, sample.row);
    }
  }
  if (left_out > 0.05 * all)
    warnings.push_back(
        text("{:.0f}% of the reference lies on objects that were trained on, and is left out of the accuracy.",
             100 * left_out / all));
  return confusion;
}

Confusion cross_validate(const Model& model, const std::vector<Sample>& samples, const AttributeTable& table,
                         std::vector<std::string>& warnings, const Context& context) {
  const std::vector<int> fold_of = spatial_folds(samples, fold_count);
  std::array<Fold, fold_count> folds;
  std::set<std::string> unchecked;
  for (int number = 0; Fold& fold : folds) {
    for (std::size_t i = 0; i < samples.size(); ++i)
      (fold_of[i] == number ? fold.held_out : fold.seen).push_back(samples[i]);
    const std::vector<Label> known = classes_in(fold.seen);
    std::erase_if(fold.held_out, [&](const Sample& sample) {
      const bool checkable = known.size() > 1 && std::ranges::binary_search(known, sample.class_number);
      if (!checkable) unchecked.insert(model.legend.at(sample.class_number).name);
      return !checkable;
    });
    ++number;
  }
  parallel_each(fold_count, 1, [&](std::int64_t i) { judge_fold(folds.at(i), model, table, context.quiet()); });

  Confusion confusion;
  for (const Fold& fold : folds) {
    for (auto mapped = fold.mapped.begin(); const Sample& sample : fold.held_out)
      confusion.add(sample.class_number, *mapped++, sample.voxels, sample.row);
  }
  if (!unchecked.empty())
    warnings.push_back(text("The accuracy says nothing of {}, whose samples lie in too few places. Add some elsewhere.",
                            listed({unchecked.begin(), unchecked.end()})));
  return confusion;
}

}  // namespace tessera::classify
