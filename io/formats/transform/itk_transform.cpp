// What ITK's stored transforms mean.
#include <Eigen/Geometry>
#include <fstream>
#include <ranges>
#include <regex>

#include "core/base/text.hpp"
#include "core/image/chain.hpp"
#include "io/formats/common/image_entry.hpp"
#include "io/formats/transform/itk_files.hpp"
#include "io/formats/transform/transform.hpp"

namespace tessera::io {
namespace {

/// From the first parameters, which it counts in `used`.
Eigen::Matrix3d matrix_of(const std::string& kind, int axes, const StoredTransform& stored, std::size_t& used) {
  using Eigen::AngleAxisd, Eigen::Vector3d;
  const auto next = [&] { return stored.parameters.at(used++); };
  Eigen::Matrix3d matrix = Eigen::Matrix3d::Identity();
  if (kind == "Affine" || kind == "MatrixOffset" || kind == "Rigid3D") {
    for (int i = 0; i < axes * axes; ++i) matrix(i / axes, i % axes) = next();
  } else if (kind == "Euler2D" || kind == "Rigid2D" || kind == "Similarity2D") {
    const double scale = kind == "Similarity2D" ? next() : 1;
    matrix.topLeftCorner<2, 2>() = scale * Eigen::Rotation2Dd(next()).matrix();
  } else if (kind == "Euler3D") {
    const AngleAxisd x(next(), Vector3d::UnitX());
    const AngleAxisd y(next(), Vector3d::UnitY());
    const AngleAxisd z(next(), Vector3d::UnitZ());
    const bool zyx = stored.fixed.size() > 3 && stored.fixed[3] != 0;
    matrix = (zyx ? z * y * x : z * x * y).matrix();
  } else if (kind == "VersorRigid3D" || kind == "Similarity3D") {
    const double x = next();
    const double y = next();
    const double z = next();
    matrix = Eigen::Quaterniond(std::sqrt(std::max(0.0, 1 - x * x - y * y - z * z)), x, y, z).matrix();
    if (kind == "Similarity3D") matrix *= stored.parameters.at(6);
  } else if (kind != "Translation") {
    throw Error(text("its {} is not linear, or not known; save it as an affine transform or a displacement field",
                     stored.type));
  }
  return matrix;
}

Affine linear_map_of(const std::string& kind, int axes, const StoredTransform& stored) {
  std::size_t used = 0;
  const Eigen::Matrix3d matrix = matrix_of(kind, axes, stored, used);
  Affine map;
  Vec3 shift;
  Vec3 centre;
  for (int axis = 0; axis < axes; ++axis) {
    map.axes[axis] = {matrix(0, axis), matrix(1, axis), matrix(2, axis)};
    shift[axis] = stored.parameters.at(used + axis);
    centre[axis] = stored.fixed.empty() ? 0 : stored.fixed.at(axis);
  }
  map.origin = centre + shift - map.direction(centre);
  if (!map.invertible() || !std::isfinite(length(map.origin))) throw Error("the transform flattens space");
  return map;
}

/// The fixed parameters are the grid's size, origin, spacing and directions.
Image field_of(int axes, const StoredTransform& stored) {
  Extent size{1, 1, 1};
  Geometry geometry = Geometry::patient({1, 1, 1});
  for (int axis = 0; axis < axes; ++axis) {
    const double count = stored.fixed.at(axis);
    size[axis] = count >= 1 && count < 1e6 ? static_cast<int>(count) : 0;
    geometry.to_world.origin[axis] = stored.fixed.at(axes + axis);
    for (int i = 0; i < axes; ++i)
      geometry.to_world.axes[axis][i] = stored.fixed.at(2 * axes + axis) * stored.fixed.at((3 + i) * axes + axis);
  }
  if (size.count() * axes != std::ssize(stored.parameters) || !geometry.is_sound(size))
    throw Error("its displacement field does not fit its grid");
  Image field(SampleType::float32, size, geometry, axes);
  std::ranges::copy(stored.parameters, field.writable<float>().begin());
  return field;
}

Transform transform_of(const StoredTransform& stored) try {
  static const std::regex name(R"((\w+)Transform(?:Base)?_(?:double|float)_([23])_[23])");
  std::smatch parts;
  if (stored.type.size() > 100 || !std::regex_match(stored.type, parts, name)) throw Error(foreign_transform);
  const std::string kind = parts[1];
  const int axes = std::stoi(parts[2]);
  if (kind == "Composite" || kind == "Identity") return {.linear = {}, .flat = axes == 2};
  if (kind.ends_with("DisplacementField")) return {{}, field_of(axes, stored), axes == 2};
  return {.linear = linear_map_of(kind, axes, stored), .flat = axes == 2};
} catch (const std::out_of_range&) {
  throw Error(text("its {} has too few parameters", stored.type));
}

/// Transforms that a point passes through in turn, as one. Its displacement lies on the points that the linear maps
/// before the first field take to that field's voxels, so with one field nothing is interpolated.
Transform as_one(const std::vector<Transform>& chain) {
  Transform before{.linear = {}, .flat = chain.at(0).flat};
  for (const Transform& one : chain) {
    if (!before.linear.invertible()) throw Error("the transform flattens space");
    if (one.displacement.empty()) {
      before.linear = one.linear * before.linear;
      continue;
    }
    const Geometry geometry{before.linear.inverse() * one.displacement.geometry().to_world, Space::patient};
    return joined(chain, Image::deferred(SampleType::uint8, one.displacement.size(), geometry));
  }
  return before;
}

/// Separate transforms, from the last to the first, as those of the frames of a series.
Transform by_frame(const std::vector<Transform>& reversed) {
  Transform all{.linear = {}, .flat = reversed.at(0).flat};
  for (const Transform& one : std::views::reverse(reversed)) {
    if (!one.displacement.empty())
      throw Error("it lists separate transforms, as for the frames of a series, but not all are linear");
    all.linear_by_frame.push_back(one.linear);
  }
  return all;
}

StoredTransform stored_affine(const Affine& map, int axes) {
  StoredTransform stored{text("AffineTransform_double_{0}_{0}", axes), {}, std::vector<double>(axes)};
  for (int i = 0; i < axes * axes; ++i) stored.parameters.push_back(map.axes.at(i % axes)[i / axes]);
  for (int axis = 0; axis < axes; ++axis) stored.parameters.push_back(map.origin[axis]);
  return stored;
}

}  // namespace

bool is_linear_transform_name(const Path& path) { return has_any_extension(path, {".tfm", ".mat", ".txt"}); }

bool is_itk_transform(const Path& path) {
  // ITK writes version 4 of MATLAB's format, and all later ones start with its name.
  if (has_extension(path, ".mat") && std::filesystem::is_regular_file(path)) {
    std::string start(6, ' ');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    if (start == "MATLAB") return false;
  }
  return (is_linear_transform_name(path) && !has_extension(path, "_mtl.txt")) || is_hdf5_transform(path);
}

Transform read_itk_transform(const Path& path) {
  return about_file(path, [&] {
    const std::vector<StoredTransform> all = read_stored_transforms(path);
    if (all.back().is_composite()) throw Error("the file is cut short: its composite transform has no parts");
    // In a composite, a point passes through the last first.
    std::vector<Transform> chain;
    std::transform(all.rbegin(), all.rend(), std::back_inserter(chain), transform_of);
    Transform whole = all.size() > 1 && !all[0].is_composite() ? by_frame(chain) : as_one(chain);
    note_file(whole.displacement.metadata(), path);
    return whole;
  });
}

void write_linear_transform(const Transform& transform, const Destination& to) {
  std::vector<StoredTransform> all;
  for (int frame = 0; frame < transform.frames(); ++frame)
    all.push_back(stored_affine(transform.frame(frame).linear, transform.flat ? 2 : 3));
  const bool for_ants = has_extension(to.path(), ".mat");
  if (for_ants && all.size() > 1)
    throw FileError(to.path(), "a .mat file holds one transform; write those of all frames as .tfm");
  write_file(to, {for_ants ? as_itk_matrices(all[0]) : as_itk_text(all)});
}

}  // namespace tessera::io
