#include "io/formats/ultrasound/arrays.hpp"

#include "core/base/text.hpp"
#include "core/cpu/memory.hpp"

namespace tessera::io {

NamedArray blank_array(std::string name, const std::vector<std::size_t>& shape, bool is_complex) {
  double count = 1;
  for (const std::size_t length : shape) count *= static_cast<double>(length);
  if (count > 2e9) throw Error(text("its {} has {:.3g} values, and the limit is 2 billion", name, count));
  const int channels = is_complex ? 2 : 1;
  // The library's copy, this one and the recording.
  require_memory(static_cast<std::int64_t>(16 * count * channels), "keep fewer frames or variables in the file");
  NamedArray array{std::move(name), {}, {SampleType::float32, {static_cast<int>(count), 1, 1}, {}, channels}};
  for (const std::size_t length : shape) {
    if (length > 1) array.shape.push_back(static_cast<int>(length));
  }
  return array;
}

bool is_array_file(const Path& path) { return has_any_extension(path, {".mat", ".npy", ".npz"}); }

Arrays read_arrays(const Path& path, Context& context) {
  return about_file(path, [&] { return has_extension(path, ".mat") ? read_matlab(path) : read_numpy(path, context); });
}

}  // namespace tessera::io
