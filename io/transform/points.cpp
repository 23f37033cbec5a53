#include <cpl_csv.h>
#include <cpl_string.h>
#include <charconv>
#include "core/base/text.hpp"
#include "io/batch/manifest.hpp"
#include "io/export/csv.hpp"
#include "io/file/destination.hpp"
#include "io/raster/gdal.hpp"
#include "io/transform/transform.hpp"

namespace tessera::io {

namespace {

double number_in(const std::vector<std::string>& row, std::size_t column, std::size_t line) {
  const std::string words = column < row.size() ? CPLString(row[column]).Trim() : "";
  double value = NAN;
  const char* end = std::from_chars(words.data(), words.data() + words.size(), value).ptr;
  if (end != words.data() + words.size() || !std::isfinite(value))
    throw Error(text("row {} has '{}' for a coordinate; write numbers with a decimal point", line, words));
  return value;
}

std::vector<std::size_t> coordinate_columns(std::vector<std::string> header) {
  for (std::string& title : header) title = lower_case(CPLString(title).Trim());
  std::vector<std::size_t> columns;
  for (const char* axis : {"x", "y", "z"}) {
    const auto found = std::ranges::find(header, axis);
    if (found == header.end()) break;
    columns.push_back(found - header.begin());
  }
  if (columns.size() < 2)
    throw Error("the first line must hold the titles x, y and for a volume z, with commas between");
  return columns;
}

/// Numbers in other columns must stay numbers, although they may begin with a minus.
std::string copied(const std::string& words) {
  return CPLGetValueType(words.c_str()) == CPL_VALUE_STRING ? cell(words) : words;
}

}  // namespace

std::size_t move_points(const Path& from, const Destination& to, const std::function<Vec3(Vec3)>& move,
                        int least_axes) {
  std::string table;
  std::size_t line = 0;
  std::size_t points = 0;
  about_file(from, [&] {
    const gdal::Owned<VSILFILE*, VSIFCloseL> file(VSIFOpenL(std::filesystem::absolute(from).c_str(), "rb"));
    if (!file) throw last_system_error();
    std::vector<std::size_t> columns;
    while (char** cells = CSVReadParseLine3L(file.get(), 0, ",", true, false, false, true)) {
      std::vector<std::string> row = gdal::strings_of(cells);
      ++line;
      if (std::ranges::all_of(row, &std::string::empty)) continue;
      if (columns.empty()) {
        columns = coordinate_columns(row);
        if (std::ssize(columns) < least_axes) throw Error("the transform is 3D, so the points need a column z");
      } else {
        Vec3 point;
        for (int axis = 0; axis < std::ssize(columns); ++axis) point[axis] = number_in(row, columns[axis], line);
        point = move(point);
        for (int axis = 0; axis < std::ssize(columns); ++axis) row[columns[axis]] = text("{:.12g}", point[axis]);
        ++points;
      }
      for (const std::string& words : row) table += copied(words) + ",";
      table.back() = '\n';
    }
    if (points == 0) throw Error("it holds no points");
  });
  write_file(to, {table});
  return points;
}

}  // namespace tessera::io
