// ITK's files of linear transforms.
#include <Eigen/Geometry>
#include <fstream>
#include <iterator>
#include <regex>
#include <sstream>
#include "core/base/text.hpp"
#include "io/file/destination.hpp"
#include "io/transform/transform.hpp"

namespace tessera::io {

namespace {

/// One transform as ITK stores it.
struct Stored {
  std::string type;
  std::vector<double> parameters{}, fixed{};
};

/// Before each matrix of a MATLAB file of version 4.
struct MatrixHeader {
  std::int32_t type = 0, rows = 0, columns = 1, complex = 0, name_bytes = 0;
};

constexpr const char* foreign = "it is not a transform of ITK or ANTs; those of FSL and others must be converted first";

std::vector<Stored> parse_text(const std::string& content) {
  std::vector<Stored> all;
  std::istringstream lines(content);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    std::string key;
    words >> key;
    if (key == "Transform:") words >> all.emplace_back().type;
    if (all.empty() || !key.ends_with("Parameters:")) continue;
    (key == "Parameters:" ? all.back().parameters : all.back().fixed).assign(std::istream_iterator<double>(words), {});
  }
  return all;
}

std::vector<Stored> parse_matrices(const std::string& content) {
  std::vector<Stored> all;
  std::istringstream file(content);
  const auto read = [&]<class T>(T value) {
    if (!file.read(reinterpret_cast<char*>(&value), sizeof value)) throw Error("the file is cut short");
    return value;
  };
  while (file.peek() != EOF) {
    const MatrixHeader header = read(MatrixHeader());
    constexpr int doubles = 0;
    constexpr int floats = 10;
    if ((header.type != doubles && header.type != floats) || header.columns != 1) throw Error(foreign);
    std::string name;
    std::getline(file, name, '\0');
    std::vector<double>& values =
        name == "fixed" && !all.empty() ? all.back().fixed : all.emplace_back(name).parameters;
    for (int i = 0; i < header.rows; ++i) values.push_back(header.type == doubles ? read(0.0) : read(0.0F));
  }
  return all;
}

/// From the first parameters, which it counts in `used`.
Eigen::Matrix3d matrix_of(const std::string& kind, int axes, const Stored& stored, std::size_t& used) {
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

Transform transform_of(const Stored& stored) try {
  static const std::regex name(R"((\w+)Transform(?:Base)?_(?:double|float)_([23])_[23])");
  std::smatch parts;
  if (!std::regex_match(stored.type, parts, name)) throw Error(foreign);
  const int axes = std::stoi(parts[2]);
  if (parts[1] == "Composite" || parts[1] == "Identity") return {.linear = {}, .flat = axes == 2};
  std::size_t used = 0;
  const Eigen::Matrix3d matrix = matrix_of(parts[1], axes, stored, used);
  Affine map;
  Vec3 shift;
  Vec3 centre;
  for (int axis = 0; axis < axes; ++axis) {
    map.axes[axis] = {matrix(0, axis), matrix(1, axis), matrix(2, axis)};
    shift[axis] = stored.parameters.at(used + axis);
    centre[axis] = stored.fixed.empty() ? 0 : stored.fixed.at(axis);
  }
  map.origin = centre + shift - map.direction(centre);
  if (!map.invertible()) throw Error("the transform flattens space");
  return {.linear = map, .flat = axes == 2};
} catch (const std::out_of_range&) {
  throw Error(text("its {} has too few parameters", stored.type));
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

bool is_linear_transform_name(const Path& path) {
  return has_ending(path, ".tfm") || has_ending(path, ".mat") || has_ending(path, ".txt");
}

Transform read_linear_transform(const Path& path) {
  return about_file(path, [&] {
    const std::ifstream file(path, std::ios::binary);
    if (!file) throw last_system_error();
    const std::string content = (std::ostringstream() << file.rdbuf()).str();
    const std::vector<Stored> all = has_ending(path, ".mat") ? parse_matrices(content) : parse_text(content);
    if (all.empty()) throw Error(foreign);
    // In a composite, a point passes through the last first.
    Transform whole;
    for (const Stored& stored : all) {
      const Transform one = transform_of(stored);
      whole = {.linear = whole.linear * one.linear, .flat = one.flat};
    }
    return whole;
  });
}

void write_linear_transform(const Transform& transform, const Destination& to) {
  const int axes = transform.flat ? 2 : 3;
  Stored stored{text("AffineTransform_double_{0}_{0}", axes), {}, std::vector<double>(axes)};
  for (int i = 0; i < axes * axes; ++i) stored.parameters.push_back(transform.linear.axes[i % axes][i / axes]);
  for (int axis = 0; axis < axes; ++axis) stored.parameters.push_back(transform.linear.origin[axis]);
  if (has_ending(to.path(), ".mat"))
    return write_file(to, {matrix_bytes(stored.type, stored.parameters), matrix_bytes("fixed", stored.fixed)});
  write_file(to, {"#Insight Transform File V1.0\n#Transform 0\nTransform: ", stored.type, "\n",
                  line_of("Parameters:", stored.parameters), line_of("FixedParameters:", stored.fixed)});
}

}  // namespace tessera::io
