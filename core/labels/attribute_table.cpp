#include "core/labels/attribute_table.hpp"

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

void forget_shapes(Image& labels) {
  std::shared_ptr<const AttributeTable>& table = labels.metadata().attributes;
  if (table && !table->shapes.empty())
    table = std::make_shared<const AttributeTable>(table->fields, table->measure_names, table->measures);
}

RowFilter::RowFilter(const AttributeTable& table, const std::vector<std::string>& other_words) : table_(table) {
  const auto number_words = [&](const std::vector<std::string>& words) {
    for (const std::string& word : words) word_numbers_.try_emplace(word, static_cast<int>(word_numbers_.size()));
  };
  number_words(other_words);
  for (const Column& column : table.fields.columns) number_words(column.words);
}

const std::vector<float>& RowFilter::values_of(int column) {
  std::vector<float>& values = columns_[column];
  for (std::size_t row = values.size(); row < table_.rows(); ++row) {
    const double value =
        table_.is_text(column) ? word_numbers_.at(table_.words(column, row)) : table_.number(column, row);
    values.push_back(static_cast<float>(value));
  }
  return values;
}

std::vector<bool> RowFilter::rows_where(const std::string& condition) {
  const Expression expression = parse_expression(condition, [&](const std::string& name) -> Meaning {
    if (const auto column = table_.find(name)) return *column;
    if (word_numbers_.contains(name)) return std::to_string(word_numbers_.at(name));
    throw Error(text("there is no column {}; the columns are {}", name, listed(table_.titles(), 60)));
  });
  const auto read = [&](int column, std::span<float> values) { std::ranges::copy(values_of(column), values.begin()); };
  std::vector<float> results(table_.rows());
  evaluate(expression, read, results);
  std::vector<bool> holds;
  for (const float result : results) holds.push_back(has_value(result) && result != 0);
  return holds;
}

}  // namespace tessera
