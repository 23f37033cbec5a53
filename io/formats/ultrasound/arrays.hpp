#pragma once

// The numeric arrays in files of MATLAB and NumPy.

#include "core/task/context.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

struct NamedArray {
  std::string name;        ///< That of a field follows its structure's, after a dot.
  std::vector<int> shape;  ///< From the axis that runs fastest in memory. Axes of length 1 are left out.
  Image values;            ///< One row of floats, with two channels if they are complex.

  std::int64_t count() const { return values.size().count(); }
  std::span<const float> numbers() const { return values.samples<float>(); }
};

using Arrays = std::vector<NamedArray>;

/// An array whose values are still to be filled in. Throws Error if it is too large.
NamedArray blank_array(std::string name, const std::vector<std::size_t>& shape, bool is_complex);

/// Whether its name ends in .mat, .npy or .npz.
bool is_array_file(const Path& path);

/// Those of any such file that are not empty. Cells that hold arrays of one shape become one array with a further
/// axis. Throws FileError if the file is damaged.
Arrays read_arrays(const Path& path, Context& context);

/// The same for each format, with errors that name no file.
Arrays read_matlab(const Path& path);
Arrays read_numpy(const Path& path, Context& context);

}  // namespace tessera::io
