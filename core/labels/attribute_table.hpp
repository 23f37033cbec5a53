#pragma once

#include <map>

#include "core/base/expression.hpp"
#include "core/base/table.hpp"
#include "core/labels/label_image.hpp"

namespace tessera {

/// What is known of each label of an image. Row 0 is that of label 1. The columns are the fields and then the measures.
struct AttributeTable {
  Table fields{};  ///< Text and exact numbers, as a vector file has them.
  std::vector<std::string> measure_names{};
  /// Floats, with the labels along x and the measures along y. As an image they can stay on the GPU that made them.
  Image measures{};
  /// For labels that were drawn from features: each one's own shape as WKB, in the image's coordinates. They are
  /// written in place of the outlines of the pixels.
  std::vector<std::string> shapes{};
  bool only_fields = false;  ///< They are points whose pixels are not worth measuring.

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

/// For labels whose pixels have been changed, so that their features' shapes no longer hold.
void forget_shapes(Image& labels);

/// Tests conditions on the columns of a table, which must outlive it. A column of text can be compared with one of its
/// words or of `other_words`.
class RowFilter {
 public:
  explicit RowFilter(const AttributeTable& table, const std::vector<std::string>& other_words = {});

  /// For each row, whether a condition holds. Throws Error if it is no expression over the columns.
  std::vector<bool> rows_where(const std::string& condition);

 private:
  const std::vector<float>& values_of(int column);

  const AttributeTable& table_;
  std::map<std::string, int> word_numbers_;    ///< Words are compared by numbers that stand for them.
  std::map<int, std::vector<float>> columns_;  ///< Those that have been needed.
};

}  // namespace tessera
