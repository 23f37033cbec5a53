#include "core/methods/brain/coarse_grid.hpp"

#include <algorithm>

namespace tessera::brain {

namespace {

/// Outputs `step` inputs apart, about the same middle.
compute::BandMatrix centred_interpolation(int outputs, int inputs, double step) {
  compute::BandMatrix matrix(outputs, inputs);
  for (int output = 0; output < outputs; ++output) {
    const double place = (inputs - 1) / 2.0 + (output - (outputs - 1) / 2.0) * step;
    const double below = std::floor(place);
    matrix.add(output, static_cast<int>(below), 1 - (place - below));
    matrix.add(output, static_cast<int>(below) + 1, place - below);
  }
  return matrix;
}

}  // namespace

CoarseGrid::CoarseGrid(const Image& scan) {
  constexpr double widths_in_sigma = 2.3548;
  for (int axis = 0; axis < 3; ++axis) {
    const int voxels = scan.size()[axis];
    const double step = side_mm / scan.geometry().spacing()[axis];
    const double sigma = std::sqrt(std::max(0.0, step * step - 1)) / widths_in_sigma;
    size[axis] = std::max(1, static_cast<int>(std::lround(voxels / step)));
    from_scan[axis] =
        centred_interpolation(size[axis], voxels, step) * compute::gaussian(voxels, sigma, compute::Edge::repeated);
    to_scan[axis] = centred_interpolation(voxels, size[axis], 1 / step);
  }
}

WideBlur::WideBlur(Extent size, double sigma_mm) {
  constexpr int step = 4;
  for (int axis = 0; axis < 3; ++axis) {
    const int nodes = ceil_div(size[axis], step) + 1;
    down[axis] = centred_interpolation(nodes, size[axis], step) *
                 compute::gaussian(size[axis], sigma_mm / CoarseGrid::side_mm, compute::Edge::zero);
    up[axis] = centred_interpolation(size[axis], nodes, 1.0 / step);
  }
}

}  // namespace tessera::brain
