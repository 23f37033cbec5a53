// The image as the walker sees it: averaged into cells, scaled and denoised.
#pragma once

#include "core/compute/volume.hpp"
#include "core/methods/strokes/scale.hpp"

namespace tessera::strokes {

using namespace compute;

/// Nearly exp(-x) for x from 0, from operations that round alike on every device.
TESSERA_HD float falling(float x) {
  float value = 1 / (1 + smaller(x, 30) / 64);
  for (int squaring = 0; squaring < 6; ++squaring) value *= value;
  return value;
}

/// Several values for each cell of a grid, one whole grid after another.
struct Planes {
  float* data = nullptr;
  Extent size;
  int count = 0;

  TESSERA_HD float& operator()(Voxel cell, int plane) const { return data[plane * size.count() + size.offset(cell)]; }
  VolumeView<float> plane(int index) const { return {data + index * size.count(), size}; }
};

template <class Loops>
struct PlaneStack : Planes {
  Volume<Loops, float> volume;

  /// The values are not initialised.
  PlaneStack(Extent extent, int planes) : volume({extent.x, extent.y, extent.z * planes}) {
    static_cast<Planes&>(*this) = {volume.data, extent, planes};
  }
};

/// Each band's mean in each cell, or no value where no voxel has one.
template <class Loops>
PlaneStack<Loops> cell_means(Loops& loops, SampleView image, Extent image_size, const Grid& grid) {
  PlaneStack<Loops> stack(grid.size, image.channels);
  const Planes means = stack;
  loops.each(grid.size, [=] TESSERA_BODY(Voxel cell) {
    const Voxel first = grid.first_voxel(cell);
    Voxel end;
    for (int axis = 0; axis < 3; ++axis)
      end[axis] =
          first[axis] + grid.factor[axis] < image_size[axis] ? first[axis] + grid.factor[axis] : image_size[axis];
    for (int band = 0; band < means.count; ++band) {
      float sum = 0;
      float count = 0;
      for (Voxel at = first; at.z < end.z; ++at.z) {
        for (at.y = first.y; at.y < end.y; ++at.y) {
          for (at.x = first.x; at.x < end.x; ++at.x) {
            const float value = image.at(image_size.offset(at), band);
            sum += has_value(value) ? value : 0;
            count += has_value(value) ? 1.0F : 0;
          }
        }
      }
      means(cell, band) = count > 0 ? sum / count : no_value;
    }
  });
  return stack;
}

/// Each band's values under the marks.
template <class Loops>
std::vector<std::vector<float>> under_marks(Loops& loops, Planes means, const std::vector<Mark>& marks) {
  std::vector<int> cells;
  for (const Mark& mark : marks) cells.push_back(mark.cell);
  const auto cell_list = copy_of(loops, cells);
  std::vector<std::vector<float>> bands;
  for (int band = 0; band < means.count; ++band) bands.push_back(read_back<float>(loops, means.plane(band), cell_list));
  return bands;
}

/// How alike each cell is to the next along each axis: from `least` to 1 more, falling as their difference passes
/// `width`. It is 0 at the end of the grid and beside no data.
template <class Loops>
PlaneStack<Loops> likeness(Loops& loops, Planes features, float width, float least) {
  PlaneStack<Loops> stack(features.size, 3);
  const Planes alike = stack;
  const float per_square = 1 / (width * width * static_cast<float>(features.count));
  loops.each(features.size, [=] TESSERA_BODY(Voxel cell) {
    for (int axis = 0; axis < 3; ++axis) {
      Voxel next = cell;
      ++next[axis];
      float squares = next[axis] < features.size[axis] ? 0 : no_value;
      for (int band = 0; band < features.count && has_value(squares); ++band) {
        const float step = features(next, band) - features(cell, band);
        squares += step * step;
      }
      alike(cell, axis) = has_value(squares) ? falling(squares * per_square) + least : 0;
    }
  });
  return stack;
}

/// What joins a cell to its neighbour behind a face, which may lie outside the grid.
TESSERA_HD float link_across(const Planes& alike, Voxel cell, int face) {
  const int axis = face < 3 ? 2 - face : face - 3;
  if (face >= 3) return alike(cell, axis);
  return cell[axis] > 0 ? alike(across_face(cell, face), axis) : 0;
}

/// One step of the diffusion of Perona and Malik (1990), which evens out noise and keeps edges.
template <class Loops>
PlaneStack<Loops> denoised(Loops& loops, Planes features) {
  const auto all_alike = likeness(loops, features, 2, 0);
  PlaneStack<Loops> stack(features.size, features.count);
  const Planes alike = all_alike;
  const Planes result = stack;
  const float rate = features.size.z > 1 ? 1.0F / 7 : 1.0F / 5;
  loops.each(features.size, [=] TESSERA_BODY(Voxel cell) {
    for (int band = 0; band < features.count; ++band) {
      float flow = 0;
      for (int face = 0; face < face_count; ++face) {
        const float link = link_across(alike, cell, face);
        if (link > 0) flow += link * (features(across_face(cell, face), band) - features(cell, band));
      }
      result(cell, band) = features(cell, band) + rate * flow;
    }
  });
  return stack;
}

/// The means with each band on its scale, and denoised.
template <class Loops>
PlaneStack<Loops> features_of(Loops& loops, Planes means, const Scale* scales) {
  PlaneStack<Loops> features(means.size, means.count);
  const Planes scaled = features;
  loops.each(means.size, [=] TESSERA_BODY(Voxel cell) {
    for (int band = 0; band < means.count; ++band) scaled(cell, band) = scales[band](means(cell, band));
  });
  for (int pass = 0; pass < 4; ++pass) features = denoised(loops, features);
  return features;
}

}  // namespace tessera::strokes
