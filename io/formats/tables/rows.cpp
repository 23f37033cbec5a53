#include "io/formats/tables/rows.hpp"

#include <cpl_csv.h>
#include <cpl_string.h>
#include <ogr_api.h>

#include <charconv>
#include <cmath>
#include <fstream>
#include <sstream>

#include "core/base/text.hpp"
#include "io/formats/raster/gdal.hpp"

namespace tessera::io {
namespace {

/// Titles, notes and Excel's word on the separator may stand above the header.
constexpr std::size_t rows_searched = 20;

bool is_workbook(const Path& path) { return has_any_extension(path, {".xlsx", ".ods"}); }

bool is_blank(std::span<const std::string> cells) { return std::ranges::all_of(cells, &std::string::empty); }

std::vector<Row> rows_of_sheet(OGRLayerH layer) {
  std::vector<Row> rows;
  while (const gdal::Feature feature{OGR_L_GetNextFeature(layer)}) {
    Row& row = rows.emplace_back();
    for (int i = 0; i < OGR_F_GetFieldCount(feature.get()); ++i)
      row.push_back(CPLString(OGR_F_GetFieldAsString(feature.get(), i)).Trim());
  }
  gdal::require(CPLGetLastErrorType() < CE_Failure, "it cannot be read");
  return rows;
}

std::vector<Row> rows_of_text(const Path& path, char separator, std::size_t most) {
  gdal::start();
  const gdal::Owned<VSILFILE*, VSIFCloseL> file(VSIFOpenL(std::filesystem::absolute(path).c_str(), "rb"));
  if (!file) throw last_system_error();
  const std::string between(1, separator);
  std::vector<Row> rows;
  while (rows.size() < most) {
    char** cells = CSVReadParseLine3L(file.get(), 0, between.c_str(), true, false, false, true);
    if (!cells) break;
    for (std::string& cell : rows.emplace_back(gdal::strings_of(cells))) cell = CPLString(cell).Trim();
  }
  gdal::require(CPLGetLastErrorType() < CE_Failure, "it cannot be read");
  return rows;
}

Rows under_header(std::vector<Row> all, std::size_t header, char separator) {
  Rows table{separator, all.at(header), {}, {}};
  const std::size_t columns = table.header.size();
  for (std::size_t i = header + 1; i < all.size(); ++i) {
    Row& row = all[i];
    if (is_blank(row)) continue;
    // An unquoted 40,80 in the last column would otherwise be taken for 40.
    if (row.size() > columns && !is_blank(std::span(row).subspan(columns)))
      throw Error(text("row {} has more cells than the header; put a value with '{}' in it in double quotes", i + 1,
                       separator));
    row.resize(columns);
    table.body.push_back(std::move(row));
    table.lines.push_back(static_cast<int>(i) + 1);
  }
  return table;
}

/// On the first sheet that has one.
std::optional<Rows> table_in_workbook(const Path& path, const std::function<bool(const Row&)>& is_header) {
  const gdal::Dataset book =
      gdal::open(std::filesystem::absolute(path), GDAL_OF_VECTOR, {"HEADERS=DISABLE", "FIELD_TYPES=STRING"});
  for (int sheet = 0; sheet < GDALDatasetGetLayerCount(book.get()); ++sheet) {
    const std::vector<Row> rows = rows_of_sheet(GDALDatasetGetLayer(book.get(), sheet));
    if (const auto header = std::ranges::find_if(rows, is_header); header != rows.end())
      return under_header(rows, header - rows.begin(), ',');
  }
  return {};
}

}  // namespace

bool is_table_name(const Path& path) { return has_any_extension(path, {".csv", ".tsv"}) || is_workbook(path); }

void require_utf8(const Path& path) {
  const std::string bytes = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  if (bytes.find('\0') != std::string::npos || !CPLIsUTF8(bytes.c_str(), -1))
    throw Error("it is not text in UTF-8; in Excel, save it as \"CSV UTF-8\" or as a workbook (.xlsx)");
}

std::optional<Rows> read_rows(const Path& path, const std::function<bool(const Row&)>& is_header) {
  if (is_workbook(path)) return table_in_workbook(path, is_header);
  require_utf8(path);
  for (const char separator : {',', ';', '\t'}) {
    const std::vector<Row> top = rows_of_text(path, separator, rows_searched);
    if (const auto header = std::ranges::find_if(top, is_header); header != top.end())
      return under_header(rows_of_text(path, separator, SIZE_MAX), header - top.begin(), separator);
  }
  return {};
}

std::optional<double> number_in_cell(std::string cell, char separator) {
  if (separator != ',') std::ranges::replace(cell, ',', '.');
  if (cell.starts_with('+')) cell.erase(0, 1);
  double number = NAN;
  const char* end = std::from_chars(cell.data(), cell.data() + cell.size(), number).ptr;
  return end == cell.data() + cell.size() && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

}  // namespace tessera::io
