#include "core/methods/prompt/listed.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/labels/attribute_table.hpp"
#include "core/labels/layering.hpp"
#include "core/labels/runs.hpp"
#include "core/task/parameter.hpp"

namespace tessera::prompt {
namespace {

/// Reads the rows of a table, or the fields of features.
class PromptList {
 public:
  /// `grouping` is the column by which several prompts can be of one object.
  PromptList(const AttributeTable& rows, const char* grouping) : rows_(rows), grouping_(grouping) {}

  Prompt prompt_in(std::size_t row) const {
    std::vector<double> numbers = cells(row, {"x0", "x1", "y0", "y1"});
    const bool is_box = !numbers.empty();
    if (!is_box) numbers = cells(row, {"i", "j"});
    if (numbers.empty()) throw Error("it needs numbers for i and j, or for x0, x1, y0 and y1");
    std::vector<double> slices = is_box ? cells(row, {"z0", "z1"}) : std::vector<double>();
    if (slices.empty()) slices = cells(row, {"k"});
    numbers.insert(numbers.end(), slices.begin(), slices.end());
    if (const auto prompt = is_box ? box_prompt(numbers) : point_prompt(numbers)) return *prompt;
    throw Error("its box is empty: the low ends come first");
  }

  /// Without such a column, it is the object `own`.
  void add(Prompt prompt, std::size_t row, Label own, const LabelStyle& style) {
    const std::string excludes = words(row, "exclude");
    prompt.excludes = !excludes.empty() && is_yes("exclude", excludes);
    if (prompt.excludes && prompt.high) throw Error("only a point can exclude");
    const std::vector<double> given = cells(row, {grouping_});
    const bool is_numbered = rows_.find(grouping_).has_value();
    const double label = !is_numbered ? own : given.empty() ? 0 : given[0];
    if (label < 1 || label > max_seed_label || label != std::floor(label))
      throw Error(text("its {} must be a whole number from 1 to {}", grouping_, max_seed_label));
    prompt.label = static_cast<int>(label);
    found.prompts.push_back(prompt);
    for (const std::string title : {"name", "class", "label"}) {
      const std::string name = title == grouping_ ? "" : words(row, title);
      if (!name.empty()) found.styles.try_emplace(prompt.label, LabelStyle{name, default_colour(prompt.label)});
    }
    if (!is_numbered && !style.name.empty()) found.styles.try_emplace(own, LabelStyle{style.name, style.colour});
  }

  Listed found;

 private:
  std::string words(std::size_t row, const std::string& title) const {
    const auto column = rows_.find(title);
    return column ? rows_.words(*column, row) : "";
  }

  /// None, unless all are filled.
  std::vector<double> cells(std::size_t row, std::initializer_list<const char*> titles) const {
    std::vector<double> numbers;
    for (const char* title : titles) {
      const auto column = rows_.find(title);
      if (!column || std::isnan(rows_.number(*column, row))) return {};
      numbers.push_back(rows_.number(*column, row));
    }
    return numbers;
  }

  const AttributeTable& rows_;
  const char* grouping_;
};

Prompt prompt_around(const Runs& runs, Extent size, int across) {
  Box all = box_around(runs, size);
  if (all.size.count() == 1) return {centre_of(all.corner)};
  Runs largest;
  const int end = all.corner[across] + all.size[across];
  for (all.size[across] = 1; all.corner[across] < end; ++all.corner[across]) {
    Runs own = clipped(runs, all, size);
    if (voxels_in(own) > voxels_in(largest)) largest = std::move(own);
  }
  const Box box = box_around(largest, size);
  return {centre_of(box.corner), centre_of(box.outer({box.size.x, box.size.y, box.size.z}))};
}

template <class Work>
void in_row(const NamedData& file, const char* noun, std::size_t number, const Work& work) try {
  work();
} catch (const Error& error) {
  throw Error(text("{}, {} {}: {}", file.name, noun, number, error.what()));
}

Listed prompts_in_table(const NamedData& file) {
  const AttributeTable rows{std::get<Table>(file.data)};
  for (const char* title : {"i", "j", "k", "x0", "x1", "y0", "y1", "z0", "z1", "label"}) {
    if (rows.find(title) && rows.is_text(*rows.find(title)))
      throw Error(text("{}: the column {} must hold only numbers", file.name, title));
  }
  PromptList list(rows, "label");
  for (std::size_t row = 0; row < rows.rows(); ++row)
    in_row(file, "row", row + 1, [&] { list.add(list.prompt_in(row), row, static_cast<Label>(row + 1), {}); });
  return list.found;
}

Listed prompts_in_labels(const NamedData& file, const Image& image, int across) {
  const auto& labels = std::get<Labels>(file.data);
  if (labels.image.frames() > 1) throw Error(text("{} has several frames; choose one with --prompts-frame", file.name));
  const AttributeTable none;
  const auto& fields = labels.image.metadata().attributes;
  // Among features, a label is nearly always a class.
  PromptList list(fields ? *fields : none, "object");
  const RunsByLabel shapes = whole_shapes(labels_on_grid_of(image, labels.image));
  for (const auto& [label, runs] : shapes) {
    const LabelStyle style = labels.styles.contains(label) ? labels.styles.at(label) : LabelStyle();
    in_row(file, "feature", label,
           [&] { list.add(prompt_around(runs, image.size(), across), label - 1, label, style); });
  }
  return list.found;
}

}  // namespace

Listed prompts_in(const NamedData& file, const Image& image, int across) {
  const Listed found =
      kind_of(file.data) == Kind::table ? prompts_in_table(file) : prompts_in_labels(file, image, across);
  if (found.prompts.empty()) throw Error(text("{} has no points or boxes on the image", file.name));
  return found;
}

}  // namespace tessera::prompt
