#include "core/image/image.hpp"

#include <algorithm>
#include <cstring>

#include <utility>
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"

namespace tessera {
namespace {

constexpr std::int64_t bytes_per_piece = 1 << 21;

}  // namespace

Image::Image(SampleType type, Extent size, Geometry geometry, int channels, int frames)
    : Image(deferred(type, size, std::move(geometry), channels, frames)) {
  buffer_->data();
}

Image Image::deferred(SampleType type, Extent size, Geometry geometry, int channels, int frames) {
  // In floating point, so that a corrupt header cannot overflow the product.
  const double bytes = 1.0 * size.x * size.y * size.z * channels * frames * sample_size(type);
  if (std::min({size.x, size.y, size.z, channels, frames}) < 1 || bytes > 1e15) {
    throw Error(text("an image of {} with {} channels and {} frames cannot exist", size_text(size), channels, frames));
  }
  Image image;
  image.type_ = type;
  image.size_ = size;
  image.channels_ = channels;
  image.frames_ = frames;
  image.geometry_ = std::move(geometry);
  image.buffer_ = std::make_shared<Buffer>(static_cast<std::size_t>(bytes), nullptr, Buffer::Tenure::owned);
  return image;
}

Image Image::over(std::shared_ptr<Buffer> samples, SampleType type, Extent size, Geometry geometry, int channels,
                  int frames) {
  Image image = deferred(type, size, std::move(geometry), channels, frames);
  image.set_buffer(std::move(samples));
  return image;
}

void Image::set_buffer(std::shared_ptr<Buffer> samples) {
  if (samples->size() != byte_count())
    throw Error(text("the image needs {} bytes, and was given {}", byte_count(), samples->size()));
  buffer_ = std::move(samples);
  first_byte_ = 0;
}

Image Image::zeros(SampleType type, Extent size, Geometry geometry) {
  Image image(type, size, std::move(geometry));
  const auto bytes = image.writable_bytes();
  parallel_for(std::ssize(bytes), bytes_per_piece,
               [&](std::int64_t begin, std::int64_t end) { std::memset(&bytes[begin], 0, end - begin); });
  return image;
}

std::span<const std::byte> Image::bytes() const {
  if (empty()) return {};
  return {buffer_->data() + first_byte_, byte_count()};
}

std::span<std::byte> Image::writable_bytes() {
  if (empty()) return {};
  const auto shared = bytes();
  if (buffer_.use_count() > 1 || buffer_->borrowed()) {
    auto copy = std::make_shared<Buffer>(shared.size(), Buffer::Use::image);
    parallel_copy(copy->data(), shared.data(), std::ssize(shared));
    buffer_ = std::move(copy);
    first_byte_ = 0;
  }
  buffer_->mark_changed();
  return {buffer_->data() + first_byte_, shared.size()};
}

double Image::value(Voxel at, int channel) const {
  return with_sample_type(
      type_, [&]<class T>(T) { return static_cast<double>(samples<T>()[size_.offset(at) * channels_ + channel]); });
}

SampleView Image::view() const {
  return {bytes().data(), validity_ ? validity_->samples<std::uint8_t>().data() : nullptr, type_, channels_};
}

Image Image::frame(int index) const {
  if (index < 0 || index >= frames_) {
    throw Error(text("there is no frame {}: the frames are 0 to {}", index, frames_ - 1));
  }
  Image result = *this;
  result.frames_ = 1;
  result.first_byte_ += index * result.byte_count();
  if (validity_ && validity_->frames() > 1) result.set_validity(validity_->frame(index));
  if (std::ssize(metadata_.frame_dates) == frames_) result.metadata_.frame_dates = {metadata_.frame_dates[index]};
  return result;
}

void Image::set_validity(Image mask) {
  if (mask.size() != size_ || mask.type() != SampleType::uint8 || (mask.frames() != 1 && mask.frames() != frames_)) {
    throw Error("a validity mask must be a uint8 image of the same size");
  }
  validity_ = std::make_shared<const Image>(std::move(mask));
}

void Image::require_type(SampleType type) const {
  if (type != type_) throw Error(text("the image holds {}, not {}", sample_name(type_), sample_name(type)));
}

Image Image::slices_as_frames() const {
  Image result = *this;
  result.frames_ *= size_.z;
  result.size_.z = 1;
  result.validity_ = nullptr;
  if (validity_ && validity_->frames() == frames_) result.set_validity(validity_->slices_as_frames());
  return result;
}

Image Image::frames_as_slices() const {
  if (frames_ == 1) return *this;
  Image result = *this;
  result.size_.z *= frames_;
  result.frames_ = 1;
  result.validity_ = nullptr;
  return result;
}

bool same_grid(const Image& a, const Image& b) {
  if (a.size() != b.size()) return false;
  const Affine a_to_b = b.geometry().to_world.inverse() * a.geometry().to_world;
  for (int corner = 0; corner < 8; ++corner) {
    Vec3 at;
    for (int axis = 0; axis < 3; ++axis) at[axis] = (corner >> axis & 1) * (a.size()[axis] - 1);
    if (length(a_to_b(at) - at) > 0.01) return false;
  }
  return true;
}

std::string size_text(Extent size) {
  return size.z == 1 ? text("{} x {}", size.x, size.y) : text("{} x {} x {}", size.x, size.y, size.z);
}

}  // namespace tessera
