#include "core/labels/attribute_table.hpp"

#include <map>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace tessera {

const std::string& AttributeTable::title(int column) const {
  const auto count = std::ssize(fields.columns);
  return column < count ? fields.columns[column].title : measure_names.at(column - count);
}

std::vector<std::string> AttributeTable::titles() const {
  std::vector<std::string> all;
  for (int column = 0; column < columns(); ++column) all.push_back(title(column));
  return all;
}

std::optional<int> AttributeTable::find(const std::string& wanted) const {
  for (int column = 0; column < columns(); ++column) {
    if (in_lower_case(title(column)) == in_lower_case(wanted)) return column;
  }
  return {};
}

double AttributeTable::number(int column, std::size_t row) const {
  const auto count = std::ssize(fields.columns);
  if (row >= rows() || is_text(column)) return NAN;
  return column < count ? fields.columns[column].values[row]
                        : measures.samples<float>()[(column - count) * rows() + row];
}

std::string AttributeTable::words(int column, std::size_t row) const {
  if (is_text(column)) return row < rows() ? fields.columns[column].words[row] : "";
  const double value = number(column, row);
  if (std::isnan(value)) return {};
  return column < std::ssize(fields.columns) ? text("{:.15g}", value) : text("{:.7g}", value);
}

Table rows_for(const Table& fields, std::span<const Label> labels) {
  Table chosen;
  for (const Column& column : fields.columns) {
    Column& own = chosen.columns.emplace_back(Column{column.title, {}});
    for (const Label label : labels) {
      const bool known = label > 0 && label <= fields.rows();
      if (column.words.empty()) {
        own.values.push_back(known ? column.values[label - 1] : NAN);
      } else {
        own.words.push_back(known ? column.words[label - 1] : "");
      }
    }
  }
  return chosen;
}

std::vector<bool> rows_where(const AttributeTable& table, const std::string& condition,
                             const std::vector<std::string>& other_words) {
  // Words are compared by numbers that stand for them.
  std::map<std::string, int> word_numbers;
  const auto number_words = [&](const std::vector<std::string>& words) {
    for (const std::string& word : words) word_numbers.try_emplace(word, static_cast<int>(word_numbers.size()));
  };
  number_words(other_words);
  for (const Column& column : table.fields.columns) number_words(column.words);
  const Expression expression = parse_expression(condition, [&](const std::string& name) -> Meaning {
    if (const auto column = table.find(name)) return *column;
    if (word_numbers.contains(name)) return std::to_string(word_numbers.at(name));
    throw Error(text("there is no column {}; the columns are {}", name, listed(table.titles(), 60)));
  });
  const auto read = [&](int column, std::span<float> values) {
    for (std::size_t row = 0; row < values.size(); ++row)
      values[row] = static_cast<float>(table.is_text(column) ? word_numbers.at(table.words(column, row))
                                                             : table.number(column, row));
  };
  std::vector<float> results(table.rows());
  evaluate(expression, read, results);
  std::vector<bool> holds;
  for (const float result : results) holds.push_back(has_value(result) && result != 0);
  return holds;
}

}  // namespace tessera
