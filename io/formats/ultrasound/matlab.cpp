#include <matio.h>

#include <fstream>

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"
#include "io/formats/common/hdf5.hpp"
#include "io/formats/ultrasound/arrays.hpp"

namespace tessera::io {
namespace {

using Variable = std::unique_ptr<matvar_t, decltype(&Mat_VarFree)>;

constexpr const char* damaged_matlab = "the MATLAB file is damaged or cut short";

std::vector<std::size_t> shape_of(const matvar_t& variable) {
  return variable.dims ? std::vector(variable.dims, variable.dims + variable.rank) : std::vector<std::size_t>{0};
}

double count_of(const matvar_t& variable) {
  double count = 1;
  for (const std::size_t length : shape_of(variable)) count *= static_cast<double>(length);
  return count;
}

bool is_numeric(const matvar_t* variable) {
  return variable && variable->class_type >= MAT_C_DOUBLE && variable->class_type <= MAT_C_UINT64 &&
         count_of(*variable) > 0;
}

/// The cells of a cell array, or the fields of all of a structure's elements. Any may be null.
std::span<matvar_t*> parts_of(const matvar_t& variable) {
  const bool has_parts = variable.data && (variable.class_type == MAT_C_CELL || variable.class_type == MAT_C_STRUCT);
  return {static_cast<matvar_t**>(variable.data), has_parts ? variable.nbytes / sizeof(matvar_t*) : 0};
}

/// How many numbers a variable says that it holds, before they are read.
double numbers_declared(const matvar_t& variable) {
  double count = is_numeric(&variable) ? count_of(variable) * (variable.isComplex ? 2 : 1) : 0;
  for (const matvar_t* part : parts_of(variable)) count += part ? numbers_declared(*part) : 0;
  return count;
}

template <class T>
void copy_as_floats(const matvar_t& variable, std::span<float> to) {
  const std::size_t count = variable.isComplex ? to.size() / 2 : to.size();
  if (!variable.data || variable.nbytes != count * sizeof(T)) throw Error(damaged_matlab);
  if (!variable.isComplex) {
    std::ranges::transform(std::span(static_cast<const T*>(variable.data), count), to.begin(),
                           [](T value) { return static_cast<float>(value); });
    return;
  }
  const auto* parts = static_cast<const mat_complex_split_t*>(variable.data);
  for (std::size_t i = 0; i < count; ++i) {
    to[2 * i] = static_cast<float>(static_cast<const T*>(parts->Re)[i]);
    to[2 * i + 1] = static_cast<float>(static_cast<const T*>(parts->Im)[i]);
  }
}

void copy_numbers(const matvar_t& variable, std::span<float> to) {
  // In the order of matio's classes.
  constexpr std::array copiers{copy_as_floats<double>,       copy_as_floats<float>,
                               copy_as_floats<std::int8_t>,  copy_as_floats<std::uint8_t>,
                               copy_as_floats<std::int16_t>, copy_as_floats<std::uint16_t>,
                               copy_as_floats<std::int32_t>, copy_as_floats<std::uint32_t>,
                               copy_as_floats<std::int64_t>, copy_as_floats<std::uint64_t>};
  copiers.at(variable.class_type - MAT_C_DOUBLE)(variable, to);
}

bool are_alike_arrays(std::span<matvar_t*> cells) {
  return !cells.empty() && std::ranges::all_of(cells, [&](const matvar_t* cell) {
    return is_numeric(cell) && shape_of(*cell) == shape_of(*cells[0]) && cell->isComplex == cells[0]->isComplex;
  });
}

NamedArray stacked_cells(const std::string& name, std::span<matvar_t*> cells) {
  std::vector<std::size_t> shape = shape_of(*cells[0]);
  shape.push_back(cells.size());
  NamedArray array = blank_array(name, shape, cells[0]->isComplex != 0);
  const auto values = array.values.writable<float>();
  const std::size_t each = values.size() / cells.size();
  for (std::size_t i = 0; i < cells.size(); ++i) copy_numbers(*cells[i], values.subspan(i * each, each));
  return array;
}

void add_arrays(const std::string& name, matvar_t* variable, Arrays& arrays) {
  if (!variable) return;
  if (is_numeric(variable)) return arrays.push_back(stacked_cells(name, {&variable, 1}));
  const std::span<matvar_t*> parts = parts_of(*variable);
  if (variable->class_type == MAT_C_CELL) {
    if (are_alike_arrays(parts)) return arrays.push_back(stacked_cells(name, parts));
    for (std::size_t i = 0; i < parts.size(); ++i) add_arrays(text("{}.{}", name, i + 1), parts[i], arrays);
    return;
  }
  const std::size_t fields = Mat_VarGetNumberOfFields(variable);
  char* const* names = Mat_VarGetStructFieldnames(variable);
  for (std::size_t field = 0; names && field < fields && field < parts.size(); ++field) {
    // A field of an array of structures is like a cell array.
    std::vector<matvar_t*> of_all;
    for (std::size_t i = field; i < parts.size(); i += fields) of_all.push_back(parts[i]);
    const std::string whole_name = name + "." + (names[field] ? names[field] : "");
    if (of_all.size() == 1) add_arrays(whole_name, of_all[0], arrays);
    if (of_all.size() > 1 && are_alike_arrays(of_all)) arrays.push_back(stacked_cells(whole_name, of_all));
  }
}

/// matio reads zeros beyond the end of a file of version 5, so the lengths of its elements are added up first.
void require_whole(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  std::array<char, 128> header{};
  file.read(header.data(), header.size());
  const bool is_swapped = header[126] == 'M';
  const std::uintmax_t size = std::filesystem::file_size(path);
  std::uintmax_t end = header.size();
  for (std::array<std::uint32_t, 2> tag{}; file.read(reinterpret_cast<char*>(tag.data()), sizeof tag);) {
    end += sizeof tag + (is_swapped ? __builtin_bswap32(tag[1]) : tag[1]);
    if (end > size) throw Error(damaged_matlab);
    file.seekg(static_cast<std::streamoff>(end));
  }
}

Arrays read_variables(const Path& path) {
  Mat_LogInitFunc("", [](int /*level*/, auto* /*message*/) {});
  const std::unique_ptr<mat_t, decltype(&Mat_Close)> file(Mat_Open(path.c_str(), MAT_ACC_RDONLY), Mat_Close);
  if (!file) throw Error("it is damaged, or no MATLAB file of version 5 to 7.3; Octave writes one with save -v7");
  if (Mat_GetVersion(file.get()) == MAT_FT_MAT5) require_whole(path);
  Arrays arrays;
  while (const Variable variable{Mat_VarReadNextInfo(file.get()), Mat_VarFree}) {
    const double numbers = numbers_declared(*variable);
    if (numbers == 0 || !variable->name || !*variable->name) continue;
    require_memory(static_cast<std::int64_t>(std::min(1e18, 16 * numbers)),
                   "keep fewer frames or variables in the file");
    const int failure = Mat_VarReadDataAll(file.get(), variable.get());
    if (failure != 0) throw Error(text("{} at {}", damaged_matlab, variable->name));
    add_arrays(variable->name, variable.get(), arrays);
  }
  return arrays;
}

}  // namespace

Arrays read_matlab(const Path& path) {
  Arrays arrays;
  // Version 7.3 is HDF5.
  with_hdf5([&] { arrays = read_variables(path); });
  return arrays;
}

}  // namespace tessera::io
