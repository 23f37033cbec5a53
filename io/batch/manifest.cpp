#include "io/batch/manifest.hpp"

#include <cpl_csv.h>
#include <cpl_string.h>

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "io/batch/cohort.hpp"
#include "io/raster/gdal.hpp"
#include "io/rows.hpp"

namespace tessera::io {
namespace {

/// The driver drops such cells without a word, and would turn an unquoted 40,80 in the last column into 40.
void refuse_surplus_cells(const Path& path, char separator, std::size_t columns) {
  const gdal::Owned<VSILFILE*, VSIFCloseL> file(VSIFOpenL(std::filesystem::absolute(path).c_str(), "rb"));
  for (int line = 1; char** cells = CSVReadParseLine2L(file.get(), separator); ++line) {
    const Row row = gdal::strings_of(cells);
    if (row.size() > columns && !is_blank({row.begin() + columns, row.end()}))
      throw Error(
          text("row {} has more cells than the header; put a value with '{}' in it in double quotes", line, separator));
  }
}

std::string column_name(const std::string& title) {
  std::string name = lower_case(title.substr(std::min(title.find_first_not_of('-'), title.size())));
  std::ranges::replace_if(name, [](char letter) { return letter == '_' || letter == ' '; }, '-');
  return name == "id" || name == "name" ? "case" : name;
}

struct Table {
  char separator;
  Row header;
  std::vector<Row> rows;
};

/// The separator is the one that gives a `task` column. The driver does not tell which it would have guessed.
Table read_table(const Path& path) {
  for (const char separator : table_separators) {
    std::vector<Row> rows = read_rows(path, separator);
    Row header = rows.empty() ? Row() : rows[0];
    std::ranges::transform(header, header.begin(), column_name);
    if (std::ranges::count(header, "task") + std::ranges::count(header, "recipe") > 0)
      return {separator, header, std::move(rows)};
  }
  throw Error("the first line must hold the columns' titles, with `task` among them; save the table as CSV in UTF-8");
}

bool is_note(const std::string& column) { return column.starts_with("note") || column.starts_with('#'); }

Manifest::Case case_of(const Row& header, const Row& row, std::size_t number) {
  Manifest::Case one{text("case-{:04}", number), {}};
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (row[i].empty() || is_note(header[i])) continue;
    if (header[i].empty())
      throw Error(text("case {} has '{}' in column {}, which has no title", number, row[i], i + 1));
    (header[i] == "case" ? one.name : one.cells[header[i]]) = row[i];
  }
  const bool taken = one.name == "summary.csv" || one.name == cohort_table_name || one.name == cohort_page_name;
  if (one.name.find('/') != std::string::npos || one.name.starts_with('.') || taken)
    throw Error(text("case {} is called '{}', which its folder cannot be", number, one.name));
  return one;
}

}  // namespace

Manifest read_manifest(const Path& path) {
  return about_file(path, [&] {
    if (std::filesystem::file_size(path) == 0) throw Error("the file is empty");
    if (!is_workbook(path)) require_utf8(path);
    const auto [separator, header, rows] = read_table(path);
    if (rows.size() < 2) throw Error("there are no cases under the header");
    if (!is_workbook(path)) refuse_surplus_cells(path, separator, header.size());
    Manifest manifest;
    manifest.comma_separated = separator == ',';
    for (const std::string& column : header) {
      if (column.empty() || is_note(column)) continue;
      if (std::ranges::count(header, column) > 1)
        throw Error(text("two columns mean `{}`{}; start the title of one with #", column,
                         column == "case" ? ", as `id` and `name` do" : ""));
      if (column != "case") manifest.columns.push_back(column);
    }
    std::set<std::string> names;
    for (std::size_t number = 1; number < rows.size(); ++number) {
      manifest.cases.push_back(case_of(header, rows[number], number));
      const std::string& name = manifest.cases.back().name;
      if (!names.insert(lower_case(name)).second) throw Error(text("two cases are called '{}'", name));
    }
    return manifest;
  });
}

}  // namespace tessera::io
