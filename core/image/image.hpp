#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/image/buffer.hpp"
#include "core/image/geometry.hpp"
#include "core/image/sample.hpp"

namespace tessera {

/// Both bounds belong to it.
struct Interval {
  double low = 0, high = 0;

  bool operator==(const Interval&) const = default;
};

/// A part of a plane. In pixels, 0 is the outer edge of the first, so 0 to 10 holds ten.
struct Rectangle {
  Interval x, y;
  bool operator==(const Rectangle&) const = default;
};

/// A part of an ultrasound picture with its own scale.
struct Calibration {
  Rectangle pixels;
  double across = 0, down = 0;  ///< In mm for each pixel.
};

struct SegmentName {
  std::uint32_t label = 0;
  std::string name;
  std::optional<std::uint32_t> colour;  ///< 0xRRGGBB.
};

struct Provenance;
struct Recording;
struct Summary;

/// What a file says about its image besides samples and geometry. All text is UTF-8 and may be empty.
struct Metadata {
  std::string description, modality, patient_name, series_uid, date;
  std::optional<Interval> window;  ///< The values that the file asks to show as black and white.
  bool inverted = false;           ///< Low values are to be shown bright.
  bool colour = false;             ///< The first three channels are red, green and blue.
  bool displacement =
      false;            ///< The channels are a vector in world units, from each voxel to its place in another image.
  bool raster = false;  ///< It came from a raster format, so results go to GeoTIFF.
  std::vector<std::string> band_names;         ///< One for each channel, or none.
  double frame_ms = 0;                         ///< The time between frames, if known.
  std::vector<double> frame_speeds;            ///< For a sweep: the speed of sound that each frame was formed with.
  std::shared_ptr<const Recording> recording;  ///< The channel data that the image was formed from.
  std::vector<double> frame_times;             ///< In ms from the first, if they are uneven.
  std::vector<Calibration> calibrations;       ///< If there are any, nothing outside them has a scale.
  std::vector<SegmentName> segments;           ///< For a segmentation.
  std::string segmented_series;
  std::shared_ptr<const Provenance> provenance;
  std::shared_ptr<const Summary> as_stored;  ///< Of the voxels in the files, if they had to be interpolated.
  std::vector<std::string> warnings;
};

/// A 2D or 3D image in its file's own sample type. Channels are interleaved and frames follow one another.
/// Copies are cheap: they share samples until one of them is written to.
class Image {
 public:
  Image() = default;
  /// The samples are not initialised.
  Image(SampleType type, Extent size, Geometry geometry = {}, int channels = 1, int frames = 1);
  static Image zeros(SampleType type, Extent size, Geometry geometry = {});

  bool empty() const { return !buffer_; }
  SampleType type() const { return type_; }
  Extent size() const { return size_; }
  int channels() const { return channels_; }
  int frames() const { return frames_; }
  const Geometry& geometry() const { return geometry_; }
  std::int64_t sample_count() const { return size_.count() * channels_ * frames_; }

  const Metadata& metadata() const { return metadata_; }
  Metadata& metadata() { return metadata_; }

  std::span<const std::byte> bytes() const;
  /// Takes a private copy first if the samples are shared. Call it once, not from inside a parallel loop.
  std::span<std::byte> writable_bytes();

  template <class T>
  std::span<const T> samples() const {
    require_type(sample_type_of<T>());
    return {reinterpret_cast<const T*>(bytes().data()), static_cast<std::size_t>(sample_count())};
  }
  template <class T>
  std::span<T> writable() {
    require_type(sample_type_of<T>());
    return {reinterpret_cast<T*>(writable_bytes().data()), static_cast<std::size_t>(sample_count())};
  }

  /// One sample of the first frame, exactly as stored.
  double value(Voxel at, int channel = 0) const;
  SampleView view() const;

  /// One frame, sharing the samples.
  Image frame(int index) const;
  /// Which frame of the original image is this one's first.
  int first_frame() const { return static_cast<int>(first_byte_ / (size_.count() * channels_ * sample_size(type_))); }
  /// The slices of a volume as frames, sharing the samples.
  Image slices_as_frames() const;

  /// A uint8 image that is 0 where voxels hold no data, or null if all do.
  const Image* validity() const { return validity_.get(); }
  void set_validity(Image mask);

  const std::shared_ptr<Buffer>& buffer() const { return buffer_; }

 private:
  void require_type(SampleType type) const;

  std::shared_ptr<Buffer> buffer_;
  std::size_t first_byte_ = 0;
  SampleType type_ = SampleType::uint8;
  Extent size_;
  int channels_ = 1, frames_ = 1;
  Geometry geometry_;
  std::shared_ptr<const Image> validity_;
  Metadata metadata_;
};

/// Whether the voxels of both images lie at the same places, to a hundredth of a voxel.
bool same_grid(const Image& a, const Image& b);

/// "181 x 217 x 181", or "512 x 512" in 2D.
std::string size_text(Extent size);

/// The bytes of the samples and of the validity mask.
inline std::int64_t stored_bytes(const Image& image) {
  return image.empty() ? 0 : std::ssize(image.bytes()) + (image.validity() ? std::ssize(image.validity()->bytes()) : 0);
}

}  // namespace tessera
