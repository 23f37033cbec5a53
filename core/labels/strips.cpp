#include "core/labels/strips.hpp"

#include <algorithm>

#include "core/labels/attribute_table.hpp"
#include "core/labels/grouped_runs.hpp"

namespace tessera {
namespace {

struct RowSpan {
  int top = INT32_MAX, bottom = -1;
};

/// By label.
std::vector<RowSpan> rows_of_labels(const Image& labels) {
  const GroupedRuns grouped(labels);
  std::vector<RowSpan> spans(grouped.labels().empty() ? 1 : grouped.labels().back() + std::size_t{1});
  const auto row_of = [&](const LabelRun& run) { return static_cast<int>(run.first / labels.size().x); };
  grouped.for_each([&](std::int64_t i) {
    spans[grouped.labels()[i]] = {row_of(grouped.runs(i).front()), row_of(grouped.runs(i).back())};
  });
  return spans;
}

/// The new number of each label, or 0.
std::vector<Label> numbers_for(const std::vector<bool>& kept) {
  std::vector<Label> numbers(kept.size());
  Label count = 0;
  for (std::size_t label = 1; label < kept.size(); ++label) numbers[label] = kept[label] ? ++count : 0;
  return numbers;
}

std::shared_ptr<const AttributeTable> attributes_for(const AttributeTable& all, const std::vector<Label>& labels) {
  AttributeTable kept{rows_for(all.fields, labels), all.measure_names};
  if (all.measures.empty()) return std::make_shared<const AttributeTable>(std::move(kept));
  kept.measures = Image(SampleType::float32, {static_cast<int>(labels.size()), all.measures.size().y, 1});
  const auto from = all.measures.samples<float>();
  auto to = kept.measures.writable<float>().begin();
  for (std::size_t first = 0; first < from.size(); first += all.rows()) {
    for (const Label label : labels) *to++ = from[first + label - 1];
  }
  return std::make_shared<const AttributeTable>(std::move(kept));
}

Labels renumbered(const Labels& level, const std::vector<Label>& numbers, const std::vector<Label>& parent_numbers) {
  Labels kept{.image = {}, .noun = level.noun};
  kept.image = make_labels(level.image, UINT32_MAX, [&](std::int64_t first, std::span<Label> piece) {
    read_labels(level.image, first, std::ssize(piece), piece.data());
    for (Label& label : piece) label = numbers[label];
  });
  std::vector<Label> old_labels;
  for (Label label = 1; label < numbers.size(); ++label) {
    if (numbers[label] != 0) old_labels.push_back(label);
  }
  if (!level.parents.empty()) {
    kept.parents = {0};
    for (const Label label : old_labels) kept.parents.push_back(parent_numbers[level.parents[label]]);
  }
  if (const auto& all = level.image.metadata().attributes; all && !old_labels.empty())
    kept.image.metadata().attributes = attributes_for(*all, old_labels);
  return kept;
}

}  // namespace

KeptObjects keep_finished(const std::vector<Labels>& levels, bool last) {
  // The spans of each level, and of the parents of the last if it has any.
  std::vector<std::vector<RowSpan>> spans{rows_of_labels(levels.at(0).image)};
  for (const Labels& level : levels) {
    if (level.parents.empty()) break;
    std::vector<RowSpan> coarser(std::ranges::max(level.parents) + std::size_t{1});
    for (std::size_t label = 1; label < spans.back().size(); ++label) {
      RowSpan& parent = coarser[level.parents[label]];
      parent = {std::min(parent.top, spans.back()[label].top), std::max(parent.bottom, spans.back()[label].bottom)};
    }
    spans.push_back(std::move(coarser));
  }

  const int rows = levels[0].image.size().y;
  // What lies just above the edge has had cut neighbours to choose from.
  const int near_edge = rows - std::min(32, rows / 8);
  KeptObjects result{.levels = {}, .counts = {}, .finished_rows = rows};
  std::vector<std::vector<bool>> kept(spans.size());
  for (const RowSpan span : spans.back()) {
    // Each strip must get on by a fair part of its height.
    const bool waits = !last && span.bottom >= near_edge && span.top >= rows / 4;
    kept.back().push_back(span.bottom >= 0 && !waits);
    if (waits) result.finished_rows = std::min(result.finished_rows, span.top);
    if (!last && !waits && span.bottom == rows - 1) ++result.cut;
  }
  for (auto level = std::ssize(spans) - 2; level >= 0; --level) {
    for (std::size_t label = 0; label < spans[level].size(); ++label)
      kept[level].push_back(spans[level][label].bottom >= 0 && kept[level + 1][levels[level].parents[label]]);
  }

  std::vector<std::vector<Label>> numbers;
  for (const std::vector<bool>& of_level : kept) numbers.push_back(numbers_for(of_level));
  numbers.resize(levels.size() + 1, {0});
  for (std::size_t level = 0; level < levels.size(); ++level) {
    result.levels.push_back(renumbered(levels[level], numbers[level], numbers[level + 1]));
    result.counts.push_back(std::ranges::max(numbers[level]));
  }
  result.parent_count = std::ranges::max(numbers.back());
  return result;
}

}  // namespace tessera
