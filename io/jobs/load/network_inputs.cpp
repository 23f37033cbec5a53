#include "io/jobs/load/network_inputs.hpp"

#include <nlohmann/json.hpp>

#include "io/file/json_file.hpp"
#include "io/file/side_files.hpp"
#include "io/formats/tables/rows.hpp"

namespace tessera::io {
namespace {

Column column_in(const Rows& rows, std::size_t place) {
  Column column{in_lower_case(rows.header[place]), {}};
  bool all_numbers = true;
  for (const Row& row : rows.body) {
    const std::optional<double> number = number_in_cell(row[place], rows.separator);
    all_numbers = all_numbers && (number || row[place].empty());
    column.values.push_back(number.value_or(NAN));
    column.words.push_back(row[place]);
  }
  if (all_numbers) column.words.clear();
  return column;
}

}  // namespace

Text open_network(const Path& path) {
  if (!std::filesystem::is_regular_file(path)) throw FileError(path, "there is no such file");
  if (has_any_extension(path, {".pt", ".pth", ".ckpt", ".h5", ".keras", ".safetensors"}))
    throw FileError(path, "export the network to ONNX first; predict reads no other format");
  const bool is_description = has_any_extension(path, {".json", ".txt"});
  const Path side = is_description ? path : side_file(path, ".json");
  auto description = std::filesystem::exists(side) ? json_in<nlohmann::json>(side) : nlohmann::json::object();
  if (!description.is_object()) throw FileError(side, "a network's description must be a JSON object in UTF-8");
  Path file = path;
  if (is_description) {
    const nlohmann::json named = description.value("file", nlohmann::json());
    file = named.is_string() ? path.parent_path() / named.get<std::string>() : side_file(path, ".onnx");
  }
  description["file"] = std::filesystem::absolute(file).lexically_normal().string();
  return about_file(path, [&] { return Text{description.dump(2)}; });
}

Table read_prompt_table(const Path& path) {
  const auto names_place = [](const Row& row) {
    return std::ranges::any_of(
        row, [](const std::string& title) { return in_lower_case(title) == "i" || in_lower_case(title) == "x0"; });
  };
  const std::optional<Rows> rows = about_file(path, [&] { return read_rows(path, names_place); });
  if (!rows) throw FileError(path, "a table of prompts needs the columns i and j, or x0, x1, y0 and y1, in pixels");
  Table table;
  for (std::size_t place = 0; place < rows->header.size(); ++place) table.columns.push_back(column_in(*rows, place));
  return table;
}

}  // namespace tessera::io
