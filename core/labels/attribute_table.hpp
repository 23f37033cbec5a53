#pragma once

#include "core/base/expression.hpp"
#include "core/base/table.hpp"
#include "core/labels/label_image.hpp"

namespace tessera {

/// What is known of each label of an image. Row 0 is that of label 1. The columns are the fields and then the measures.
struct AttributeTable {
  Table fields{};  ///< Text and exact numbers, as a vector file has them.
  std::vector<std::string> measure_names{};
  /// Floats, with the labels along x and the measures along y. As an image they can stay on the card that made them.
  Image measures{};

  std::size_t rows() const { return measures.empty() ? fields.rows() : measures.size().x; }
  int columns() const { return static_cast<int>(fields.columns.size() + measure_names.size()); }
  const std::string& title(int column) const;
  std::vector<std::string> titles() const;
  /// The column with this title in any case.
  std::optional<int> find(const std::string& wanted) const;

  bool is_text(int column) const {
    return column < std::ssize(fields.columns) && !fields.columns[column].words.empty();
  }
  /// NaN for text, and for a cell that is empty.
  double number(int column, std::size_t row) const;
  /// Any cell as text.
  std::string words(int column, std::size_t row) const;
};

/// The fields of these labels, in this order. Label 0 gets empty cells.
Table rows_for(const Table& fields, std::span<const Label> labels);

/// For each row, whether a condition on the columns holds. A column of text can be compared with one of its words or of
/// `other_words`. Throws Error if it is no expression over those columns.
std::vector<bool> rows_where(const AttributeTable& table, const std::string& condition,
                             const std::vector<std::string>& other_words = {});

}  // namespace tessera
