#include <cpl_string.h>

#include <regex>

#include "core/base/text.hpp"
#include "io/file/csv.hpp"
#include "io/file/destination.hpp"
#include "io/formats/tables/rows.hpp"
#include "io/formats/transform/transform.hpp"

namespace tessera::io {
namespace {

std::string axis_in(const std::string& title) {
  const std::string lower = in_lower_case(title);
  return lower.size() == 6 && (lower.ends_with(" (mm)") || lower.ends_with(" [mm]")) ? lower.substr(0, 1) : lower;
}

/// Those of x, y and z, as far as they are there.
std::vector<std::size_t> coordinate_columns(const Row& header) {
  std::vector<std::size_t> columns;
  for (const char* axis : {"x", "y", "z"}) {
    const auto found = std::ranges::find(header, axis, axis_in);
    if (found == header.end()) break;
    if (std::ranges::count(header, axis, axis_in) > 1) throw Error(text("two columns have the title {}", axis));
    columns.push_back(found - header.begin());
  }
  return columns;
}

/// Numbers in other columns must stay numbers, although they may begin with a minus.
std::string copied_row(const Row& row) {
  std::string line;
  for (const std::string& words : row)
    line += (CPLGetValueType(words.c_str()) == CPL_VALUE_STRING ? cell(words) : words) + ",";
  line.back() = '\n';
  return line;
}

/// 1,234 is a thousand and more where the decimal sign is a point. Semicolons part the cells only where it is a comma.
void require_clear_commas(const Rows& table, const std::vector<std::size_t>& columns) {
  static const std::regex thousands(R"([-+]?[1-9]\d{0,2},\d{3})");
  std::string doubtful;
  bool decimal_commas = table.separator == ';';
  bool decimal_points = false;
  for (const Row& row : table.body) {
    for (const std::size_t column : columns) {
      const std::string& words = row[column];
      decimal_points = decimal_points || words.find('.') != std::string::npos;
      if (words.find(',') == std::string::npos) continue;
      if (words.size() < 9 && std::regex_match(words, thousands)) {
        doubtful = words;
      } else {
        decimal_commas = true;
      }
    }
  }
  if (!doubtful.empty() && (decimal_points || !decimal_commas))
    throw Error(
        text("the comma in '{}' could mark decimals or thousands; write numbers with a decimal point alone", doubtful));
}

Vec3 point_in(const Rows& table, std::size_t row, const std::vector<std::size_t>& columns) {
  Vec3 point;
  for (int axis = 0; const std::size_t column : columns) {
    const std::string& words = table.body[row][column];
    const auto number = number_in_cell(words, table.separator);
    if (!number)
      throw Error(
          text("row {} has '{}' for a coordinate, which is no number with a decimal point", table.lines[row], words));
    point[axis++] = *number;
  }
  return point;
}

}  // namespace

std::size_t move_points(const Path& from, const Destination& to, const std::function<Vec3(Vec3)>& move,
                        int least_axes) {
  return about_file(from, [&] {
    const auto table = read_rows(from, [](const Row& row) { return coordinate_columns(row).size() > 1; });
    if (!table) throw Error("the first line must hold the titles x, y and for a volume z");
    const std::vector<std::size_t> columns = coordinate_columns(table->header);
    if (std::ssize(columns) < least_axes) throw Error("the transform is 3D, so the points need a column z");
    if (table->body.empty()) throw Error("it holds no points");
    require_clear_commas(*table, columns);
    std::string lines = copied_row(table->header);
    for (std::size_t i = 0; i < table->body.size(); ++i) {
      const Vec3 moved = move(point_in(*table, i, columns));
      Row row = table->body[i];
      for (int axis = 0; const std::size_t column : columns) row[column] = text("{:.12g}", moved[axis++]);
      lines += copied_row(row);
    }
    write_file(to, {lines});
    return table->body.size();
  });
}

}  // namespace tessera::io
