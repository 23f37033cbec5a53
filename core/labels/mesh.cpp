#include "core/labels/mesh.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/base/error.hpp"

namespace tessera {
namespace {

/// Taubin's alternating steps, which smooth without shrinking.
void smooth(Mesh& mesh) {
  const std::vector<Vec3> corners = mesh.points;
  for (int pass = 0; pass < 20; ++pass) {
    std::vector<Vec3> pulls(corners.size());
    std::vector<int> counts(corners.size());
    for (const auto& triangle : mesh.triangles) {
      for (int i = 0; i < 3; ++i) {
        pulls[triangle[i]] = pulls[triangle[i]] + mesh.points[triangle[(i + 1) % 3]] - mesh.points[triangle[i]];
        ++counts[triangle[i]];
      }
    }
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const Vec3 moved = mesh.points[i] + pulls[i] * ((pass % 2 == 0 ? 0.5 : -0.53) / counts[i]);
      for (int axis = 0; axis < 3; ++axis)
        mesh.points[i][axis] = std::clamp(moved[axis], corners[i][axis] - 0.35, corners[i][axis] + 0.35);
    }
  }
}

}  // namespace

Mesh mesh_of(const Image& labels, const std::stop_token& stop) {
  const Extent size = labels.size(), corners{size.x + 1, size.y + 1, size.z + 1};
  const bool mirrored = labels.geometry().to_world.determinant() < 0;
  Mesh mesh;
  std::unordered_map<Label, std::unordered_map<std::int64_t, int>> numbers;
  const auto add_face = [&](Label label, Voxel at, int face) {
    const int axis = face < 3 ? 2 - face : face - 3;
    std::array<int, 4> quad{};
    for (int i = 0; i < 4; ++i) {
      Voxel corner = at;
      corner[axis] += face / 3;
      corner[(axis + 1) % 3] += (i + 1) / 2 % 2;
      corner[(axis + 2) % 3] += i / 2;
      const auto [known, added] = numbers[label].emplace(corners.offset(corner), mesh.points.size());
      if (added) mesh.points.push_back(centre_of(corner) - Vec3{0.5, 0.5, 0.5});
      quad[(face >= 3) != mirrored ? i : 3 - i] = known->second;
    }
    mesh.triangles.insert(mesh.triangles.end(), {{quad[0], quad[1], quad[2]}, {quad[0], quad[2], quad[3]}});
  };
  with_labels(labels, [&](auto voxels) {
    for (std::int64_t row = 0, i = 0; row < size.rows(); ++row) {
      if (stop.stop_requested()) throw Cancelled();
      for (Voxel at = size.row_start(row); at.x < size.x; ++at.x, ++i) {
        for (int face = 0; voxels[i] != 0 && face < face_count; ++face) {
          if (!size.contains(across_face(at, face)) || voxels[i + face_step(size, face)] != voxels[i])
            add_face(voxels[i], at, face);
        }
      }
    }
  });
  smooth(mesh);
  for (Vec3& point : mesh.points) point = labels.geometry().to_world(point);
  return mesh;
}

}  // namespace tessera
