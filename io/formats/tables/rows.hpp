// The one reader of tables that people have made: CSV and TSV files, and workbooks.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/file/path.hpp"

namespace tessera::io {

using Row = std::vector<std::string>;

struct Rows {
  char separator = ',';
  Row header;
  std::vector<Row> body;   ///< Those that are not blank, each as long as the header, with their cells trimmed.
  std::vector<int> lines;  ///< Where each of them stands in the file, from 1.
};

/// Whether it ends in .csv, .tsv, .xlsx or .ods.
bool is_table_name(const Path& path);

/// Throws Error, with advice, unless the file is text in UTF-8.
void require_utf8(const Path& path);

/// The table under the first row that `is_header` knows, among the first twenty. That also tells whether commas,
/// semicolons or tabs part the cells. Nothing if there is no such row.
/// Throws Error if the file is no table, or a row has more cells than the header.
std::optional<Rows> read_rows(const Path& path, const std::function<bool(const Row&)>& is_header);

/// The finite number that a cell holds, if any. Where commas do not part the cells, one may be the decimal sign.
std::optional<double> number_in_cell(std::string cell, char separator);

}  // namespace tessera::io
