#include "io/formats/volumes/gradient_files.hpp"

#include <fstream>
#include <iterator>
#include <sstream>

#include "core/base/text.hpp"
#include "io/file/side_files.hpp"
#include "io/file/transaction.hpp"
#include "io/formats/common/image_entry.hpp"

namespace tessera::io {
namespace {

/// FSL gives a direction along the image's axes, with the first reversed if they are right-handed.
Affine axes_of_fsl(const Geometry& geometry) {
  const auto& [x, y, z] = geometry.to_world.axes;
  return {{unit(x) * (geometry.to_world.determinant() > 0 ? -1 : 1), unit(y), unit(z)}, {}};
}

std::vector<double> numbers_in_file(const Path& path) {
  std::ifstream file(path);
  return {std::istream_iterator<double>(file), {}};
}

void write_numbers(const std::vector<double>& numbers, std::size_t in_row, const Destination& to) {
  const auto near = [](double a, double b) { return std::abs(a - b) <= 1e-3 * std::max(1.0, std::abs(a)); };
  const bool is_users = !to.transaction().ownership().is_expendable(to.path().filename());
  if (is_users && std::ranges::equal(numbers_in_file(to.path()), numbers, near)) return;
  std::string lines;
  for (std::size_t i = 0; i < numbers.size(); ++i)
    lines += text("{:g}{}", std::abs(numbers[i]) < 1e-9 ? 0 : numbers[i], (i + 1) % in_row == 0 ? '\n' : ' ');
  write_file(to, {lines});
}

}  // namespace

void read_gradients(Image& image, const Path& path) {
  const Path bval = side_file(path, ".bval");
  const Path bvec = side_file(path, ".bvec");
  if (!std::filesystem::is_regular_file(bval)) return;
  const auto frames = static_cast<std::size_t>(image.frames());
  const std::vector<double> b_values = numbers_in_file(bval);
  const std::vector<double> parts =
      std::filesystem::exists(bvec) ? numbers_in_file(bvec) : std::vector<double>(3 * frames);
  Metadata& about = image.metadata();
  note_file(about, bval);
  note_file(about, bvec);
  if (b_values.size() != frames || parts.size() != 3 * frames) {
    about.warnings.push_back(
        text("{} and its .bvec do not have a value and a direction for each of the {} frames, and are left out.",
             bval.filename().string(), frames));
    return;
  }
  std::string first_line;
  std::getline(std::ifstream(bvec), first_line);
  std::istringstream first_row(first_line);
  // Some programs write a row for each frame.
  const bool by_frame = frames != 3 && std::distance(std::istream_iterator<double>(first_row), {}) == 3;
  const Affine axes = axes_of_fsl(image.geometry());
  for (std::size_t i = 0; i < frames; ++i) {
    const auto part = [&](std::size_t axis) { return parts[by_frame ? 3 * i + axis : axis * frames + i]; };
    about.gradients.push_back({b_values[i], axes.direction({part(0), part(1), part(2)})});
  }
}

void write_gradients(const Image& image, const Destination& file) {
  const std::vector<Weighting>& gradients = image.metadata().gradients;
  const Affine to_axes = axes_of_fsl(image.geometry()).inverse();
  std::vector<double> b_values;
  std::vector<double> parts(3 * gradients.size());
  for (const Weighting& one : gradients) {
    for (int axis = 0; axis < 3; ++axis)
      parts[axis * gradients.size() + b_values.size()] = to_axes.direction(one.direction)[axis];
    b_values.push_back(one.b_value);
  }
  write_numbers(b_values, gradients.size(), file.companion(side_file(file.path(), ".bval")));
  if (std::ranges::count(parts, 0) < std::ssize(parts))
    write_numbers(parts, gradients.size(), file.companion(side_file(file.path(), ".bvec")));
}

}  // namespace tessera::io
