#include "io/formats/volumes/label_table.hpp"

#include <charconv>
#include <set>

#include "core/base/text.hpp"
#include "core/labels/label_style.hpp"
#include "core/labels/label_sums.hpp"
#include "io/formats/tables/rows.hpp"

namespace tessera::io {

namespace {

using TitleWords = std::initializer_list<std::string_view>;

/// Whether one of the words stands by itself in a title such as "Label ID", "label_id" or "LabelID".
bool has_word(const std::string& title, TitleWords wanted) {
  std::vector<std::string> words(1);
  for (unsigned char before = 0; const unsigned char letter : title) {
    if (std::isalpha(letter) == 0 || (std::isupper(letter) != 0 && std::islower(before) != 0)) words.emplace_back();
    if (std::isalpha(letter) != 0) words.back() += static_cast<char>(std::tolower(letter));
    before = letter;
  }
  return std::ranges::find_first_of(words, wanted) != words.end();
}

std::optional<std::size_t> column_where(const Row& header, const std::function<bool(const std::string&)>& suits) {
  const auto found = std::ranges::find_if(header, suits);
  return found == header.end() ? std::nullopt : std::optional<std::size_t>(found - header.begin());
}

std::optional<std::size_t> column_titled(const Row& header, TitleWords words) {
  return column_where(header, [&](const std::string& title) { return has_word(title, words); });
}

std::optional<std::size_t> column_of_names(const Row& header) {
  const auto exact = column_where(header, [](const std::string& title) { return in_lower_case(title) == "name"; });
  if (exact) return exact;
  return column_where(header,
                      [](const std::string& title) { return in_lower_case(title).find("name") != std::string::npos; });
}

/// A heading such as "Names of the organs" has only one cell filled in.
bool is_names_header(const Row& row) {
  const auto filled = std::ssize(row) - std::ranges::count(row, "");
  return column_of_names(row) && (filled > 1 || (row.size() == 2 && row[0].empty()));
}

/// 0 if it holds none.
Label label_in(const std::string& cell) {
  const double number = number_in_cell(cell, ',').value_or(0);
  return number == std::floor(number) && number >= 1 && number <= UINT32_MAX ? static_cast<Label>(number) : 0;
}

std::optional<Colour> colour_in(const std::string& cell) {
  Colour colour = 0;
  const char* end = cell.data() + cell.size();
  if (cell.size() != 7 || cell[0] != '#' || std::from_chars(cell.data() + 1, end, colour, 16).ptr != end) return {};
  return colour;
}

/// A column that may hold the labels' numbers.
struct NumberColumn {
  std::size_t column = 0;
  std::vector<Label> numbers{};  ///< One for each row.
  std::ptrdiff_t named = 0;      ///< How many of the image's labels are among them.
  bool titled_so = false, distinct = false;
  bool has_title = false;  ///< One without is only the count of rows that a data frame has left.
};

NumberColumn number_column(const Rows& table, std::size_t column, const std::vector<Label>& present) {
  NumberColumn found{column};
  for (const Row& row : table.body) found.numbers.push_back(label_in(row[column]));
  std::set<Label> seen(found.numbers.begin(), found.numbers.end());
  seen.erase(0);
  found.named = std::ranges::count_if(present, [&](Label label) { return seen.contains(label); });
  found.distinct = std::ssize(seen) + std::ranges::count(found.numbers, 0) == std::ssize(found.numbers);
  found.has_title = !table.header[column].empty();
  found.titled_so =
      has_word(table.header[column], {"label", "labels", "id", "index", "value", "number", "code", "class"});
  return found;
}

/// The label of each row, or none if no column names any of those that are present.
std::vector<Label> labels_of_rows(const Rows& table, const std::vector<Label>& present) {
  std::vector<NumberColumn> columns;
  for (std::size_t column = 0; column < table.header.size(); ++column)
    columns.push_back(number_column(table, column, present));
  const std::ptrdiff_t most = std::ranges::max(columns, {}, &NumberColumn::named).named;
  if (most == 0) return {};
  // A count of the rows covers labels that the table leaves out, so a fitting title goes before the last few matches.
  const auto fit = [&](const NumberColumn& one) {
    return std::tuple(one.titled_so && 2 * one.named >= most, one.named, one.distinct, one.has_title);
  };
  const NumberColumn& best = *std::ranges::max_element(columns, {}, fit);
  for (const NumberColumn& other : columns) {
    if (fit(other) != fit(best) || other.numbers == best.numbers) continue;
    throw AmbiguousTable(
        text("its columns `{}` and `{}` could both be the labels' numbers; call the right one `label` "
             "and the other `order`, or remove that",
             table.header[best.column], table.header[other.column]));
  }
  return best.numbers;
}

}  // namespace

std::vector<SegmentName> names_in_table(const Path& path, const Image& labels) {
  const auto table = read_rows(path, is_names_header);
  if (!table) return {};
  const std::size_t names = column_of_names(table->header).value();
  const auto sides = column_titled(table->header, {"hemisphere", "side"});
  const auto colours = column_titled(table->header, {"color", "colour", "colors", "colours"});
  const Image plain = as_labels(labels).frames_as_slices();
  const std::vector<Label> numbers = labels_of_rows(*table, labels_present(sum_labels(plain, plain)));
  std::vector<SegmentName> segments;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const Row& row = table->body[i];
    if (numbers[i] == 0 || row[names].empty()) continue;
    const std::string side =
        sides && !row[*sides].empty() && !row[names].starts_with(row[*sides]) ? row[*sides] + " " : "";
    segments.push_back({numbers[i], side + row[names], colours ? colour_in(row[*colours]) : std::nullopt});
  }
  return segments;
}

}  // namespace tessera::io
