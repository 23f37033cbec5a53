#include "io/volumes/label_table.hpp"

#include <charconv>
#include <set>

#include "core/labels/label_style.hpp"
#include "core/labels/label_sums.hpp"
#include "io/rows.hpp"

namespace tessera::io {

namespace {

/// The first column whose title has one of the words in it.
std::optional<std::size_t> column_titled(const Row& header, std::initializer_list<std::string_view> words) {
  for (std::size_t column = 0; column < header.size(); ++column) {
    const std::string title = lower_case(header[column]);
    if (std::ranges::any_of(words, [&](std::string_view word) { return title.find(word) != std::string::npos; }))
      return column;
  }
  return {};
}

std::optional<Label> label_in(const std::string& cell) {
  double number = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), number);
  const bool whole = error == std::errc() && end == cell.data() + cell.size() && number == std::floor(number);
  return whole && number >= 1 && number <= UINT32_MAX ? std::optional(static_cast<Label>(number)) : std::nullopt;
}

std::optional<Colour> colour_in(const std::string& cell) {
  Colour colour = 0;
  const char* end = cell.data() + cell.size();
  if (cell.size() != 7 || cell[0] != '#' || std::from_chars(cell.data() + 1, end, colour, 16).ptr != end) return {};
  return colour;
}

/// A column without a title is only the count of rows that a data frame has left, so it loses a tie.
std::optional<std::size_t> column_of_numbers(const std::vector<Row>& rows, const std::vector<Label>& present) {
  std::optional<std::size_t> best;
  std::ptrdiff_t best_score = 1;
  for (std::size_t column = 0; column < rows[0].size(); ++column) {
    std::set<Label> numbers;
    for (const Row& row : rows) numbers.insert(label_in(row[column]).value_or(0));
    const auto named = std::ranges::count_if(present, [&](Label label) { return numbers.contains(label); });
    const std::ptrdiff_t score = 2 * named + (rows[0][column].empty() ? 0 : 1);
    if (score <= best_score) continue;
    best = column;
    best_score = score;
  }
  return best;
}

std::vector<SegmentName> names_in_rows(const std::vector<Row>& rows, const Image& labels) {
  const auto names = column_titled(rows[0], {"name"});
  if (!names) return {};
  const Image plain = as_labels(labels.frame(0));
  const auto numbers = column_of_numbers(rows, labels_present(sum_labels(plain, plain)));
  if (!numbers) return {};
  const auto sides = column_titled(rows[0], {"hemisphere", "side"});
  const auto colours = column_titled(rows[0], {"color", "colour"});
  std::vector<SegmentName> segments;
  for (const Row& row : rows) {
    const auto label = label_in(row[*numbers]);
    if (!label || row[*names].empty()) continue;
    const std::string side =
        sides && !row[*sides].empty() && !row[*names].starts_with(row[*sides]) ? row[*sides] + " " : "";
    segments.push_back({*label, side + row[*names], colours ? colour_in(row[*colours]) : std::nullopt});
  }
  return segments;
}

}  // namespace

std::vector<SegmentName> names_in_table(const Path& path, const Image& labels) {
  for (const char separator : table_separators) {
    const std::vector<Row> rows = read_rows(path, separator);
    if (rows.size() < 2 || rows[0].size() < 2) continue;
    if (std::vector<SegmentName> segments = names_in_rows(rows, labels); !segments.empty()) return segments;
  }
  return {};
}

}  // namespace tessera::io
