#pragma once

#include <functional>

#include "core/image/image.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

/// What a DICOM file says of all its frames.
struct ImageFile {
  Path path;
  std::string class_uid, instance_uid;
  std::string series;  ///< Everything by which two files belong to different images, as one key.
  Metadata metadata;
  std::optional<Interval> padding;  ///< Stored values, both ends included, that stand for no data.
  int series_number = 0, instance_number = 0, echo = 0;
  int columns = 0, rows = 0, frames = 1, channels = 1;
  int bits_stored = 0;  ///< After any look-up table; 32 for floats.
  bool is_signed = false, is_float = false;
  bool frames_stand_alone = true;  ///< Each can be decoded without those before it.

  std::int64_t values_in_frame() const { return std::int64_t{columns} * rows * channels; }
};

/// One plane: a file's only image, one of its frames, or one tile of a mosaic.
struct Slice {
  std::shared_ptr<const ImageFile> file;
  int frame = 0;
  Voxel corner{};  ///< Within the frame.
  int columns = 0, rows = 0;
  int acquisition = 0, segment = 0;
  /// In a segmentation: its place in time from 1, or 0; and the image that it was drawn on, as in `SourceImage`.
  int temporal_position = 0, cited_frame = 0;
  std::string cited_uid{};
  std::vector<int> dimensions{};  ///< Its indices in an enhanced file.
  double trigger_time = 0, echo_time = 0, b_value = 0;
  double acquired = NAN;       ///< In seconds since 1970.
  double repetition_time = 0;  ///< In ms, like the next two, which PET has.
  std::optional<double> frame_duration{}, frame_reference_time{};
  std::optional<Weighting> gradient{};
  double slope = 1, intercept = 0;
  std::optional<Vec3> position{};
  Vec3 along_row{1, 0, 0}, along_column{0, 1, 0};  ///< Unit vectors.
  std::optional<std::array<double, 2>> spacing{};  ///< Between columns, then between rows.
  double aspect = 1;                               ///< A pixel's height over its width, for when there is no spacing.
  double thickness = 1, stated_step = 0;

  Vec3 normal() const { return unit(cross(along_row, along_column)); }
  Vec3 origin() const { return position.value_or(Vec3()); }
};

/// None if the file is not DICOM or holds no image. Throws an Error naming it if it is damaged or unreadable.
std::vector<Slice> read_slices(const Path& path);

/// Calls `take(frame, values)` for frames `begin` up to `end`: 8-bit RGB, or grey values that are not yet rescaled.
void read_frames(const ImageFile& file, int begin, int end,
                 const std::function<void(int, std::span<const double>)>& take);

}  // namespace tessera::io
