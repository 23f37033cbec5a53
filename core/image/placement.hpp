// What a file said of its place besides one affine map. It travels with the geometry, so results can say the same.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace tessera {

/// A NIfTI header's two descriptions of where its grid lies, under the standard's names.
struct NiftiForms {
  int qform_code = 0, sform_code = 0, length_unit = 0;
  int rank = 3;                     ///< 2 for a file with no third axis.
  std::array<double, 4> pixdim{};   ///< The handedness and the voxel sizes.
  std::array<double, 6> quatern{};  ///< b, c and d, then the offset.
  std::array<double, 12> srow{};
};

/// What places a scene that has not been rectified.
struct SensorModel {
  std::vector<std::array<double, 5>> control_points;  ///< Column, row, x, y and z.
  std::string control_crs;
  std::vector<std::string> rpc;  ///< Rational polynomial coefficients, as NAME=VALUES.
};

}  // namespace tessera
