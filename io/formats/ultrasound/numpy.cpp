// NumPy's NPY format, versions 1 to 3, and NPZ, which is a zip of such files.
#include <charconv>
#include <cstring>
#include <fstream>
#include <map>

#include "core/base/text.hpp"
#include "io/formats/common/image_entry.hpp"
#include "io/formats/raster/zip.hpp"
#include "io/formats/ultrasound/arrays.hpp"

namespace tessera::io {
namespace {

constexpr const char* damaged_numpy = "the NumPy file is damaged or cut short";

/// The dictionary that describes the array.
std::string read_description(std::istream& file) {
  std::array<char, 8> magic{};
  std::uint32_t length = 0;
  file.read(magic.data(), magic.size());
  file.read(reinterpret_cast<char*>(&length), magic[6] == 1 ? 2 : 4);
  if (!file || std::string_view(magic.data(), 6) != "\x93NUMPY" || length > 1'000'000) throw Error(damaged_numpy);
  std::string description(length, ' ');
  if (!file.read(description.data(), length)) throw Error(damaged_numpy);
  std::erase(description, ' ');
  return description;
}

/// What follows a key.
std::string_view entry_of(std::string_view description, const std::string& key) {
  const std::size_t at = description.find("'" + key + "':");
  if (at == std::string_view::npos) throw Error(damaged_numpy);
  return description.substr(at + key.size() + 3);
}

/// From the axis that runs fastest.
std::vector<std::size_t> axes_of(std::string_view description) {
  const std::string_view tuple = entry_of(description, "shape");
  std::vector<std::size_t> shape;
  for (const char* next = tuple.data(); next < tuple.end() && (*next == '(' || *next == ',');) {
    std::size_t length = 0;
    const auto [end, failure] = std::from_chars(next + 1, tuple.end(), length);
    if (failure == std::errc()) shape.push_back(length);
    next = end;
  }
  if (!entry_of(description, "fortran_order").starts_with("True")) std::ranges::reverse(shape);
  return shape;
}

template <class T>
void read_as_floats(std::istream& file, bool is_big_endian, std::span<float> values) {
  std::vector<T> piece(std::min<std::size_t>(values.size(), 1 << 16));
  for (std::size_t done = 0; done < values.size(); done += piece.size()) {
    piece.resize(std::min(piece.size(), values.size() - done));
    const auto bytes = std::as_writable_bytes(std::span(piece));
    if (!file.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) throw Error(damaged_numpy);
    for (std::size_t i = 0; is_big_endian && i < bytes.size(); i += sizeof(T))
      std::ranges::reverse(bytes.subspan(i, sizeof(T)));
    std::ranges::transform(piece, &values[done], [](T value) { return static_cast<float>(value); });
  }
}

/// None if it is empty, or holds text, objects or records.
std::optional<NamedArray> read_npy(const Path& path) {
  static const std::map<std::string_view, void (*)(std::istream&, bool, std::span<float>)> readers{
      {"i1", read_as_floats<std::int8_t>},  {"u1", read_as_floats<std::uint8_t>},
      {"i2", read_as_floats<std::int16_t>}, {"u2", read_as_floats<std::uint16_t>},
      {"i4", read_as_floats<std::int32_t>}, {"u4", read_as_floats<std::uint32_t>},
      {"i8", read_as_floats<std::int64_t>}, {"u8", read_as_floats<std::uint64_t>},
      {"f2", read_as_floats<_Float16>},     {"f4", read_as_floats<float>},
      {"f8", read_as_floats<double>},       {"c8", read_as_floats<float>},
      {"c16", read_as_floats<double>}};
  std::ifstream file(path, std::ios::binary);
  const std::string description = read_description(file);
  // Such as '<f4', with the order of its bytes first.
  const std::string_view type = entry_of(description, "descr");
  const auto reader = type.size() > 2 ? readers.find(type.substr(2, type.find('\'', 2) - 2)) : readers.end();
  const std::vector<std::size_t> shape = axes_of(description);
  if (reader == readers.end() || std::ranges::count(shape, 0) > 0) return {};
  NamedArray array = blank_array(path.stem(), shape, reader->first[0] == 'c');
  reader->second(file, type[1] == '>', array.values.writable<float>());
  return array;
}

}  // namespace

Arrays read_numpy(const Path& path, Context& context) {
  if (has_extension(path, ".npy")) {
    if (const auto array = read_npy(path)) return {*array};
    throw Error("it holds no plain numbers; save a dictionary with numpy.savez(file, **dictionary)");
  }
  const Unzipped unzipped(path, context);
  Arrays arrays;
  for (const Path& member : files_in_folder(unzipped.folder(), true)) {
    if (const auto array = has_extension(member, ".npy") ? read_npy(member) : std::nullopt) arrays.push_back(*array);
  }
  return arrays;
}

}  // namespace tessera::io
