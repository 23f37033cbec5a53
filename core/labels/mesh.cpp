#include "core/labels/mesh.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/error.hpp"
#include "core/compute/union_find.hpp"
#include "core/cpu/parallel.hpp"

namespace tessera {
namespace {

using Point = std::array<float, 3>;

// Eight voxels meet at a corner of the grid. They are numbered x + 2y + 4z, and a byte says which are inside.
// The face between two of them is numbered 8 * axis + the lower of the two.
constexpr int faces_at_corner = 24;

/// The separate sheets of surface that pass through a corner. Each gets a point of its own.
struct Sheets {
  int count = 0;
  std::array<std::int8_t, faces_at_corner> of_face{};
  std::array<Point, 4> leaning{};  ///< Towards the middle of each one's faces.
};

bool is_set(int voxels, int voxel) { return (voxels >> voxel & 1) != 0; }

int face_towards(int voxel, int axis) { return 8 * axis + (voxel & ~(1 << axis)); }

/// Joins each face of the surface to the next one across each of its two edges at this corner.
DisjointSets joined_faces(int voxels) {
  DisjointSets sets(faces_at_corner);
  for (int voxel = 0; voxel < 8; ++voxel) {
    for (int axis = 0; axis < 3 && is_set(voxels, voxel); ++axis) {
      if (is_set(voxels, voxel ^ 1 << axis)) continue;
      for (const int along : {(axis + 1) % 3, (axis + 2) % 3}) {
        // Trying the voxel's own next face first is what keeps diagonal neighbours apart.
        const int beside = voxel ^ 1 << along;
        const int diagonal = beside ^ 1 << axis;
        int next = face_towards(diagonal, along);
        if (!is_set(voxels, diagonal)) next = face_towards(beside, axis);
        if (!is_set(voxels, beside)) next = face_towards(voxel, along);
        sets.join(face_towards(voxel, axis), next);
      }
    }
  }
  return sets;
}

Sheets sheets_for(int voxels) {
  DisjointSets sets = joined_faces(voxels);
  Sheets sheets;
  for (int face = 0; face < faces_at_corner; ++face) {
    const int axis = face / 8;
    const int voxel = face % 8;
    if (face != face_towards(voxel, axis) || is_set(voxels, voxel) == is_set(voxels, voxel | 1 << axis)) continue;
    const auto first = static_cast<int>(sets.find(face));
    sheets.of_face[face] = first == face ? static_cast<std::int8_t>(sheets.count++) : sheets.of_face[first];
    for (int other = 0; other < 3; ++other) {
      if (other != axis) sheets.leaning[sheets.of_face[face]][other] += is_set(voxel, other) ? 0.02F : -0.02F;
    }
  }
  return sheets;
}

const std::array<Sheets, 256>& all_sheets() {
  static const auto table = [] {
    std::array<Sheets, 256> made;
    for (int voxels = 0; voxels < 256; ++voxels) made[voxels] = sheets_for(voxels);
    return made;
  }();
  return table;
}

/// The voxels inside, in their bounding box with an empty margin.
struct Solid {
  Voxel first;
  Extent size;
  BitVolume inside;
};

Solid solid_of(const Runs& runs, Extent grid) {
  const auto [low, size] = box_around(runs, grid);
  const Box box{{low.x - 1, low.y - 1, low.z - 1}, {size.x + 2, size.y + 2, size.z + 2}};
  return {box.corner, box.size, bits_of(runs, box, grid)};
}

/// Covers a solid's faces with triangles, in the solid's indices. Corner (x, y, z) is the upper one of that voxel.
class Netting {
 public:
  explicit Netting(const Solid& solid) : solid_(solid), size_(solid.size), corners_(2 * size_.stride(2)) {}

  /// A solid has a few points for each of its runs, and room that is not touched costs nothing.
  Mesh run(std::size_t runs, const std::stop_token& stop) && {
    mesh_.points.reserve(8 * runs);
    mesh_.triangles.reserve(16 * runs);
    for (int z = 0; z + 1 < size_.z; ++z) {
      if (stop.stop_requested()) throw Cancelled();
      for (int y = 0; y + 1 < size_.y; ++y) visit_row(y, z);
    }
    return std::move(mesh_);
  }

 private:
  struct Corner {
    int voxels = 0, first_point = 0;
  };

  /// Only the last two planes of corners are kept.
  Corner& corner(Voxel at) { return corners_[size_.offset({at.x, at.y, at.z % 2})]; }

  int add_point(Point point) {
    mesh_.points.push_back(point);
    return static_cast<int>(mesh_.points.size()) - 1;
  }

  /// Visits the corners whose voxels are neither all inside nor all outside, which a word of each row tells at once.
  void visit_row(int y, int z) {
    using Word = BitVolume::Word;
    const BitVolume& inside = solid_.inside;
    for (int word = 0; word < inside.row_words(); ++word) {
      std::array<Word, 8> of_voxel{};
      Word any = 0;
      Word all = ~any;
      for (int voxel = 0; voxel < 8; ++voxel) {
        const Word* row = inside.row(y + (voxel >> 1 & 1) + std::int64_t{size_.y} * (z + (voxel >> 2)));
        const Word next = word + 1 < inside.row_words() ? row[word + 1] : 0;
        of_voxel[voxel] = voxel % 2 == 0 ? row[word] : row[word] >> 1 | next << 63;
        any |= of_voxel[voxel];
        all &= of_voxel[voxel];
      }
      for (Word mixed = any & ~all; mixed != 0; mixed &= mixed - 1) {
        const int bit = std::countr_zero(mixed);
        int voxels = 0;
        for (int voxel = 0; voxel < 8; ++voxel) voxels |= static_cast<int>(of_voxel[voxel] >> bit & 1) << voxel;
        visit_corner({64 * word + bit, y, z}, voxels);
      }
    }
  }

  void visit_corner(Voxel at, int voxels) {
    corner(at) = {voxels, static_cast<int>(mesh_.points.size())};
    const Sheets& sheets = sheets_[voxels];
    for (int sheet = 0; sheet < sheets.count; ++sheet) {
      Point point = sheets.leaning[sheet];
      for (int axis = 0; axis < 3; ++axis) point[axis] += static_cast<float>(at[axis]) + 0.5F;
      add_point(point);
    }
    // This is the last corner of the three upper faces of its own voxel.
    for (int axis = 0; axis < 3; ++axis) {
      if (is_set(voxels, 0) != is_set(voxels, 1 << axis)) add_face(at, axis, is_set(voxels, 0));
    }
  }

  void add_face(Voxel at, int axis, bool faces_up) {
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    std::array<int, 4> points{};
    std::array<bool, 4> shared{};  // Whether the edge that follows each point has another sheet along it.
    for (int i = 0; i < 4; ++i) {
      const int back_u = i == 1 || i == 2 ? 1 : 0;
      const int back_v = i >= 2 ? 1 : 0;
      Voxel place = at;
      place[u] -= back_u;
      place[v] -= back_v;
      const auto [voxels, first_point] = corner(place);
      const int lower = back_u << u | back_v << v;
      points[i] = first_point + sheets_[voxels].of_face[8 * axis + lower];
      const int own = faces_up ? lower : lower | 1 << axis;
      const int beside = own ^ 1 << (i % 2 == 0 ? v : u);
      shared[i] = !is_set(voxels, beside) && is_set(voxels, beside ^ 1 << axis);
    }
    Voxel owner = at;
    if (!faces_up) ++owner[axis];
    std::vector<int>& outline = outline_;
    outline.clear();
    for (int i = 0; i < 4; ++i) {
      outline.push_back(points[i]);
      if (shared[i]) outline.push_back(point_between(points[i], points[(i + 1) % 4], owner));
    }
    if (!faces_up) std::ranges::reverse(outline);
    add_polygon(outline);
  }

  /// Two sheets that share an edge may also share both of its ends. A point in the middle of each keeps them two.
  int point_between(int a, int b, Voxel owner) {
    const auto [known, is_new] = middles_.try_emplace({std::min(a, b), std::max(a, b), size_.offset(owner)}, 0);
    if (!is_new) return known->second;
    Point middle{};
    for (int axis = 0; axis < 3; ++axis)
      middle[axis] =
          std::lerp((mesh_.points[a][axis] + mesh_.points[b][axis]) / 2, static_cast<float>(owner[axis]), 0.2F);
    known->second = add_point(middle);
    return known->second;
  }

  void add_polygon(const std::vector<int>& outline) {
    if (outline.size() == 4) {
      mesh_.triangles.push_back({outline[0], outline[1], outline[2]});
      mesh_.triangles.push_back({outline[0], outline[2], outline[3]});
      return;
    }
    Point middle{};
    for (const int point : outline) {
      for (int axis = 0; axis < 3; ++axis)
        middle[axis] += mesh_.points[point][axis] / static_cast<float>(outline.size());
    }
    const int centre = add_point(middle);
    for (std::size_t i = 0; i < outline.size(); ++i)
      mesh_.triangles.push_back({centre, outline[i], outline[(i + 1) % outline.size()]});
  }

  const Solid& solid_;
  Extent size_;
  const std::array<Sheets, 256>& sheets_ = all_sheets();
  std::vector<Corner> corners_;
  std::map<std::tuple<int, int, std::int64_t>, int> middles_;
  std::vector<int> outline_;
  Mesh mesh_;
};

/// The points that each point has an edge to.
struct Neighbours {
  std::vector<int> starts, points;

  explicit Neighbours(const Mesh& mesh) : starts(mesh.points.size() + 1), points(3 * mesh.triangles.size()) {
    for (const auto& triangle : mesh.triangles) {
      for (const int point : triangle) ++starts[point];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const auto& triangle : mesh.triangles) {
      for (int i = 0; i < 3; ++i) points[--starts[triangle[i]]] = triangle[(i + 1) % 3];
    }
  }
};

/// Taubin's alternating steps, which smooth without shrinking. Points keep near where they began, so that thin parts
/// survive.
void smooth(Mesh& mesh, const std::stop_token& stop) {
  constexpr float reach = 0.4F;
  const Neighbours neighbours(mesh);
  const std::vector<Point> began = mesh.points;
  std::vector<Point> moved(began.size());
  for (int pass = 0; pass < 30; ++pass) {
    const float share = pass % 2 == 0 ? 0.63F : -0.65F;
    const auto piece = [&](std::int64_t i) {
      const int first = neighbours.starts[i];
      const int count = neighbours.starts[i + 1] - first;
      Point sum{};
      for (const int other : std::span(neighbours.points).subspan(first, count)) {
        for (int axis = 0; axis < 3; ++axis) sum[axis] += mesh.points[other][axis];
      }
      for (int axis = 0; axis < 3; ++axis) {
        const float own = mesh.points[i][axis];
        const float pull = sum[axis] / static_cast<float>(count) - own;
        moved[i][axis] = std::clamp(own + share * pull, began[i][axis] - reach, began[i][axis] + reach);
      }
    };
    parallel_each(std::ssize(began), 4096, piece, stop);
    mesh.points.swap(moved);
  }
}

void place_in_world(Mesh& mesh, const Affine& to_world, Voxel first) {
  parallel_each(std::ssize(mesh.points), 16384, [&](std::int64_t i) {
    const Vec3 world = to_world(centre_of(first) + mesh.point(static_cast<int>(i)));
    mesh.points[i] = {static_cast<float>(world.x), static_cast<float>(world.y), static_cast<float>(world.z)};
  });
  if (to_world.determinant() > 0) return;
  for (auto& triangle : mesh.triangles) std::swap(triangle[1], triangle[2]);
}

}  // namespace

Mesh mesh_of(const Runs& runs, const Image& grid, const std::stop_token& stop) {
  if (runs.empty()) return {};
  const Solid solid = solid_of(runs, grid.size());
  Mesh mesh = Netting(solid).run(runs.size(), stop);
  smooth(mesh, stop);
  place_in_world(mesh, grid.geometry().to_world, solid.first);
  return mesh;
}

Mesh mesh_of(const Image& image, const std::function<bool(Label)>& inside, const LabelSums& sums,
             const std::stop_token& stop) {
  return mesh_of(runs_where(image, inside, sums), image, stop);
}

std::map<Label, Mesh> meshes_of(const Image& labels, const std::stop_token& stop) {
  const RunsByLabel shapes = runs_by_label(labels);
  std::map<Label, Mesh> meshes;
  std::vector<Label> present;
  for (const auto& [label, runs] : shapes) {
    present.push_back(label);
    meshes[label] = {};
  }
  const auto mesh_one = [&](std::int64_t i) { meshes.at(present[i]) = mesh_of(shapes.at(present[i]), labels, stop); };
  parallel_each(std::ssize(present), 1, mesh_one, stop);
  return meshes;
}

double area_of(const Mesh& mesh) {
  const Scratch<double> areas(std::ssize(mesh.triangles));
  parallel_each(areas.size(), 16384, [&](std::int64_t i) {
    const auto& triangle = mesh.triangles[i];
    const Vec3 corner = mesh.point(triangle[0]);
    areas[i] = length(cross(mesh.point(triangle[1]) - corner, mesh.point(triangle[2]) - corner)) / 2;
  });
  return std::accumulate(areas.data(), areas.data() + areas.size(), 0.0);
}

}  // namespace tessera
