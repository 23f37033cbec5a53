#pragma once

// Tables that people have made: CSV files and workbooks.

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "io/path.hpp"

namespace tessera::io {

using Row = std::vector<std::string>;

/// Those that a CSV file may have. The caller tries each, and knows the right one by the titles that it gives.
constexpr std::array table_separators{',', ';', '\t'};

inline bool is_blank(const Row& row) { return std::ranges::all_of(row, &std::string::empty); }
inline bool is_workbook(const Path& path) { return has_ending(path, ".xlsx") || has_ending(path, ".ods"); }

/// Throws Error, with advice, unless the file is text in UTF-8.
void require_utf8(const Path& path);

/// The rows that are not blank, the header among them, with their cells trimmed. Throws Error if it is no table.
std::vector<Row> read_rows(const Path& path, char separator);

std::string lower_case(const std::string& words);

}  // namespace tessera::io
