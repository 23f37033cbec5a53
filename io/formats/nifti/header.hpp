#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/image/geometry.hpp"
#include "core/image/metadata.hpp"

namespace tessera::io {

/// The fields of a NIfTI-1 or NIfTI-2 header that matter here, under the standard's names.
struct NiftiHeader {
  static constexpr std::size_t largest_size = 540;

  bool swapped = false;  ///< The file has the other byte order.
  bool pair = false;     ///< The voxels are in an .img file.
  std::array<double, 8> dim{}, pixdim{};
  double datatype = 0, bitpix = 0, vox_offset = 0, scl_slope = 0, scl_inter = 0, xyzt_units = 0, intent_code = 0;
  double qform_code = 0, sform_code = 0, toffset = 0;
  std::array<double, 3> intent_p{};
  std::string intent_name;
  std::array<double, 6> quatern{};  ///< b, c and d, then the offset.
  std::array<double, 12> srow{};

  /// Throws Error if the bytes are no NIfTI header.
  static NiftiHeader decode(std::span<const std::byte> bytes);
  /// Everything that comes before the voxels in a single file.
  std::vector<std::byte> encode() const;

  /// From the sform, else the qform, else the voxel sizes alone.
  Geometry geometry(std::vector<std::string>& warnings) const;
  /// With the forms and codes of the file that the geometry came from, if it still lies there.
  void set_geometry(const Geometry& geometry);

  /// The time between frames and the intent, in and out. `dim` must be set.
  void describe(Metadata& metadata) const;
  void set_description(const Metadata& metadata);

 private:
  Affine placement(std::vector<std::string>& warnings) const;
  void place_anew(const Geometry& geometry, int space_code);
};

/// Whether the axes are at right angles, as far as a file's numbers can tell. A qform holds no others.
bool has_right_angles(const Affine& place);

}  // namespace tessera::io
