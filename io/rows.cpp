#include "io/rows.hpp"

#include <cpl_string.h>
#include <ogr_api.h>
#include <fstream>
#include <sstream>

#include "core/base/text.hpp"
#include "io/raster/gdal.hpp"

namespace tessera::io {

namespace {

gdal::Dataset open_table(const Path& path, char separator) {
  const std::string name = std::filesystem::absolute(path);
  if (is_workbook(path)) return gdal::open(name, GDAL_OF_VECTOR, {"HEADERS=DISABLE", "FIELD_TYPES=STRING"});
  // The driver counts the columns in the first line, even if that is empty or only Excel's word on the separator.
  std::ifstream file(path);
  std::int64_t start = 0;
  for (std::string line; std::getline(file, line) && (line.size() < 2 || line.find("sep=") < 5);) start = file.tellg();
  const char* option = separator == ','   ? "SEPARATOR=COMMA"
                       : separator == ';' ? "SEPARATOR=SEMICOLON"
                                          : "SEPARATOR=TAB";
  return gdal::open(text("CSV:/vsisubfile/{},{}", std::max<std::int64_t>(start, 0), name), GDAL_OF_VECTOR,
                    {"HEADERS=NO", option});
}

}  // namespace

void require_utf8(const Path& path) {
  const std::string bytes = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  if (bytes.find('\0') != std::string::npos || !CPLIsUTF8(bytes.c_str(), -1))
    throw Error("it is not text in UTF-8; in Excel, save it as \"CSV UTF-8\" or as a workbook (.xlsx)");
}

std::vector<Row> read_rows(const Path& path, char separator) {
  const gdal::Dataset table = open_table(path, separator);
  OGRLayerH layer = GDALDatasetGetLayer(table.get(), 0);
  gdal::require(layer != nullptr, "it is not a table");
  std::vector<Row> rows;
  while (const gdal::Owned<OGRFeatureH, OGR_F_Destroy> feature{OGR_L_GetNextFeature(layer)}) {
    Row row;
    for (int i = 0; i < OGR_F_GetFieldCount(feature.get()); ++i)
      row.push_back(CPLString(OGR_F_GetFieldAsString(feature.get(), i)).Trim());
    if (!is_blank(row)) rows.push_back(std::move(row));
  }
  gdal::require(CPLGetLastErrorType() < CE_Failure, "it cannot be read");
  return rows;
}

std::string lower_case(const std::string& words) { return CPLString(words).tolower(); }

}  // namespace tessera::io
