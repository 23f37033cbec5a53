#pragma once

#include <optional>
#include <span>

#include "core/image/image.hpp"
#include "io/path.hpp"

namespace tessera::io {

/// What the header of one DICOM image says.
struct Slice {
  Path path;
  std::string instance_uid;
  Metadata metadata;
  std::string unsupported;  ///< Why its pixels cannot be read, if they cannot.
  int series_number = 0, instance_number = 0, acquisition = 0, echo = 0;

  int columns = 0, rows = 0, bits_allocated = 0, bits_stored = 0;
  bool is_signed = false;
  double slope = 1, intercept = 0;

  std::optional<Vec3> position;
  Vec3 along_row{1, 0, 0}, along_column{0, 1, 0};  ///< Unit vectors.
  std::optional<std::array<double, 2>> spacing;    ///< Between columns, then between rows.
  double thickness = 1;

  Vec3 normal() const { return unit(cross(along_row, along_column)); }
  std::int64_t pixels() const { return std::int64_t{columns} * rows; }
};

/// Nothing if the file is not DICOM or holds no image. Throws an Error naming it if it is damaged or unreadable.
std::optional<Slice> read_slice_header(const Path& path);

/// Decodes the stored values: sign-extended, but not rescaled.
void read_slice_values(const Slice& slice, std::span<std::int32_t> values);

}  // namespace tessera::io
