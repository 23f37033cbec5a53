#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/compute/buffer.hpp"
#include "core/compute/sample.hpp"
#include "core/image/geometry.hpp"
#include "core/image/metadata.hpp"

namespace tessera {

/// A 2D or 3D image in its file's own sample type. Channels are interleaved and frames follow one another.
/// Copies are cheap: they share samples until one of them is written to.
class Image {
 public:
  Image() = default;
  /// The samples are not initialised.
  Image(SampleType type, Extent size, Geometry geometry = {}, int channels = 1, int frames = 1);
  static Image zeros(SampleType type, Extent size, Geometry geometry = {});
  /// The same as the constructor, but it takes host memory only once the samples are asked for. It suits a result that
  /// a GPU may keep.
  static Image deferred(SampleType type, Extent size, Geometry geometry = {}, int channels = 1, int frames = 1);
  /// An image of samples that are already somewhere, as with borrowed memory. Throws Error unless they are as many.
  static Image over(std::shared_ptr<Buffer> samples, SampleType type, Extent size, Geometry geometry = {},
                    int channels = 1, int frames = 1);

  bool empty() const { return !buffer_; }
  SampleType type() const { return type_; }
  Extent size() const { return size_; }
  int channels() const { return channels_; }
  int frames() const { return frames_; }
  const Geometry& geometry() const { return geometry_; }
  std::int64_t sample_count() const { return size_.count() * channels_ * frames_; }

  /// Says where the same samples lie.
  void set_geometry(Geometry geometry) { geometry_ = std::move(geometry); }

  const Metadata& metadata() const { return metadata_; }
  Metadata& metadata() { return metadata_; }

  /// These two say where the samples lie in the buffer, without fetching them from a GPU as all that follow do.
  std::size_t first_byte() const { return first_byte_; }
  std::size_t byte_count() const { return empty() ? 0 : sample_count() * sample_size(type_); }

  std::span<const std::byte> bytes() const;
  /// Takes a private copy first if the samples are shared or borrowed. Call it once, not from inside a parallel loop.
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
  /// The other way round, without the validity: all frames as one tall volume, for work that goes by offsets alone.
  Image frames_as_slices() const;

  /// A uint8 image that is 0 where voxels hold no data, or null if all do. It has one frame for all, or one for each.
  /// A voxel has data in all its channels or in none, and NaN is no data too.
  const Image* validity() const { return validity_.get(); }
  void set_validity(Image mask);

  const std::shared_ptr<Buffer>& buffer() const { return buffer_; }
  /// Takes other samples of the same kind and number.
  void set_buffer(std::shared_ptr<Buffer> samples);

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
  return static_cast<std::int64_t>(image.byte_count() + (image.validity() ? image.validity()->byte_count() : 0));
}

}  // namespace tessera
