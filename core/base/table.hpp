#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace tessera {

struct Column {
  std::string title;  ///< With its unit.
  std::vector<double> values;
  std::vector<std::string> words{};  ///< In place of the values.
};

/// Columns of one length. As a curve, the others are plotted against the first.
struct Table {
  std::vector<Column> columns;
  bool logarithmic = false;      ///< The first column's axis.
  std::optional<double> mark{};  ///< The value of the first column to point out.
  bool one_scale = false;        ///< The other columns are of one quantity, and are plotted on one axis.
  int places = 1;                ///< How many of the first columns only place a row, and so are not plotted.

  std::size_t rows() const { return columns.empty() ? 0 : std::max(columns[0].values.size(), columns[0].words.size()); }
};

}  // namespace tessera
