#include "io/export/stl.hpp"

#include "core/labels/mesh.hpp"
#include "io/atomic_file.hpp"

namespace tessera::io {

void write_stl(const Image& labels, const Path& path, const std::stop_token& stop) {
  const Mesh mesh = mesh_of(labels, stop);
  if (mesh.triangles.empty()) throw FileError(path, "there are no labels to write");
  // 3D Slicer reads the coordinate system from these words.
  std::string bytes = "Tessera labels. SPACE=LPS";
  bytes.resize(80, ' ');
  const auto append = [&](auto value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); };
  append(static_cast<std::uint32_t>(mesh.triangles.size()));
  for (const auto& triangle : mesh.triangles) {
    const Vec3 a = mesh.points[triangle[0]], b = mesh.points[triangle[1]], c = mesh.points[triangle[2]];
    for (const Vec3 vector : {unit(cross(b - a, c - a)), a, b, c}) {
      for (int axis = 0; axis < 3; ++axis) append(static_cast<float>(vector[axis]));
    }
    append(std::uint16_t{0});
  }
  write_file(path, {bytes});
}

}  // namespace tessera::io
