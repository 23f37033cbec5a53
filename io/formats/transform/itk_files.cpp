#include "io/formats/transform/itk_files.hpp"

#include <highfive/highfive.hpp>
#include <iterator>
#include <sstream>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "io/formats/common/hdf5.hpp"
#include "io/formats/common/image_entry.hpp"

namespace tessera::io {
namespace {

constexpr const char* transform_group = "TransformGroup";

/// Before each matrix of a MATLAB file of version 4.
struct MatrixHeader {
  std::int32_t type = 0, rows = 0, columns = 1, complex = 0, name_bytes = 0;
};

std::vector<StoredTransform> parse_text(std::string_view content) {
  std::vector<StoredTransform> all;
  std::istringstream lines{std::string(without_byte_order_mark(content))};
  bool is_whole = true;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string key;
    words >> key;
    if (key == "Transform:") {
      if (!is_whole) break;
      words >> all.emplace_back().type;
      is_whole = all.back().is_composite();
    }
    if (all.empty() || (key != "Parameters:" && key != "FixedParameters:")) continue;
    std::vector<double>& values = key == "Parameters:" ? all.back().parameters : all.back().fixed;
    values.assign(std::istream_iterator<double>(words), {});
    if (!words.eof()) throw Error(text("its {} has something that is no number with a decimal point", key));
    is_whole = is_whole || key == "FixedParameters:";
    // Only the line break shows that the last number has all its digits.
    const bool lacks_centre = values.empty() && !all.back().type.starts_with("Translation");
    if (lines.eof() && (lacks_centre || std::ranges::any_of(values, [](double value) { return value != 0; })))
      throw Error("its last line has no end, so the file may be cut short; if it is whole, add a line break");
  }
  if (!is_whole) throw Error("the file is cut short: a transform has no FixedParameters");
  return all;
}

std::vector<StoredTransform> parse_matrices(const std::string& content) {
  std::vector<StoredTransform> all;
  std::istringstream file(content);
  const auto read = [&]<class T>(T value) {
    if (!file.read(reinterpret_cast<char*>(&value), sizeof value)) throw Error("the file is cut short");
    return value;
  };
  bool is_whole = true;
  while (file.peek() != EOF) {
    const MatrixHeader header = read(MatrixHeader());
    constexpr int doubles = 0;
    constexpr int floats = 10;
    if ((header.type != doubles && header.type != floats) || header.columns != 1) throw Error(foreign_transform);
    std::string name;
    std::getline(file, name, '\0');
    is_whole = name == "fixed" && !all.empty();
    std::vector<double>& values = is_whole ? all.back().fixed : all.emplace_back(name).parameters;
    for (int i = 0; i < header.rows; ++i) values.push_back(header.type == doubles ? read(0.0) : read(0.0F));
  }
  if (!is_whole) throw Error("the file is cut short: a transform has no fixed parameters");
  if (std::ranges::any_of(all, &StoredTransform::is_composite))
    throw Error(
        "a .mat file cannot hold a composite transform whole, and ITK does not read it; save it as .h5 or .tfm");
  return all;
}

/// Older versions of ITK leave the s out of "Transform".
std::vector<double> numbers_of(const HighFive::Group& transform, const std::string& name) {
  const bool misspelt = transform.exist("Tranform" + name);
  if (!misspelt && !transform.exist("Transform" + name)) return {};
  const HighFive::DataSet set = transform.getDataSet((misspelt ? "Tranform" : "Transform") + name);
  require_memory(static_cast<std::int64_t>(std::min(1e18, 12.0 * static_cast<double>(set.getElementCount()))),
                 "check that the file is whole");
  std::vector<double> numbers(set.getElementCount());
  if (!numbers.empty()) set.read_raw(numbers.data());
  return numbers;
}

std::vector<StoredTransform> parse_groups(const HighFive::File& file) {
  std::vector<StoredTransform> all;
  const HighFive::Group list = file.getGroup(transform_group);
  while (all.size() < list.getNumberObjects()) {
    const HighFive::Group one = list.getGroup(std::to_string(all.size()));
    const auto type = one.getDataSet("TransformType").read<std::vector<std::string>>();
    all.push_back({type.empty() ? "" : type[0], numbers_of(one, "Parameters"), numbers_of(one, "FixedParameters")});
  }
  return all;
}

std::string matrix_bytes(const std::string& name, const std::vector<double>& values) {
  const MatrixHeader header{.rows = static_cast<int>(values.size()), .name_bytes = static_cast<int>(name.size()) + 1};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + name + '\0' +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
}

std::string line_of(const std::string& key, const std::vector<double>& values) {
  std::string line = key;
  for (const double value : values) line += text(" {}", value);
  return line + "\n";
}

}  // namespace

bool is_hdf5_transform(const Path& path) {
  bool has_group = false;
  if (std::filesystem::is_regular_file(path) && is_hdf5(path))
    read_hdf5(path, [&](const HighFive::File& file) { has_group = file.exist(transform_group); });
  return has_group;
}

std::vector<StoredTransform> read_stored_transforms(const Path& path) {
  std::vector<StoredTransform> all;
  if (is_hdf5_transform(path)) {
    read_hdf5(path, [&](const HighFive::File& file) { all = parse_groups(file); });
  } else {
    const std::string content = open_text(path).content;
    all = has_extension(path, ".mat") ? parse_matrices(content) : parse_text(content);
  }
  if (all.empty()) throw Error(foreign_transform);
  return all;
}

std::string as_itk_text(const std::vector<StoredTransform>& all) {
  std::string contents = "#Insight Transform File V1.0\n";
  for (std::size_t i = 0; i < all.size(); ++i) {
    contents += text("#Transform {}\nTransform: {}\n", i, all[i].type);
    contents += line_of("Parameters:", all[i].parameters) + line_of("FixedParameters:", all[i].fixed);
  }
  return contents;
}

std::string as_itk_matrices(const StoredTransform& stored) {
  return matrix_bytes(stored.type, stored.parameters) + matrix_bytes("fixed", stored.fixed);
}

}  // namespace tessera::io
