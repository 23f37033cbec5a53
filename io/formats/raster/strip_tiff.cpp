#include "io/formats/raster/strip_tiff.hpp"

#include <cstring>

#include "core/cpu/parallel.hpp"
#include "core/labels/runs.hpp"

namespace tessera::io::gdal {

StripTiff::StripTiff(const Path& path, const Image& scene, const Image& like)
    : file_(path, scene.size(), scene.geometry(), Image::deferred(like.type(), {1, 1, 1}), is_integer(like.type())),
      type_(like.type()),
      width_(like.size().x) {}

void StripTiff::add(const Image& strip, Voxel corner, const Image& kept) {
  write_rows_above(corner.y);
  if (held_.empty()) corner_ = corner;
  const std::int64_t bytes = sample_size(type_);
  const std::int64_t start = (corner.y - corner_.y) * row_bytes();
  // A float with all bits set has no value.
  held_.resize(std::max<std::size_t>(held_.size(), start + strip.byte_count()),
               is_integer(type_) ? std::byte{0} : std::byte{0xFF});
  const std::span<const std::byte> samples = strip.bytes();
  const auto labels = kept.samples<Label>();
  parallel_for(std::ssize(labels), 1 << 18, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t first = begin, next = begin; first < end; first = next) {
      const bool is_kept = labels[first] != 0;
      while (next < end && (labels[next] != 0) == is_kept) ++next;
      if (is_kept) std::memcpy(&held_[start + first * bytes], &samples[first * bytes], (next - first) * bytes);
    }
  });
}

void StripTiff::write_rows_above(int row) {
  const int rows = std::min(row / TiffFile::block_rows * TiffFile::block_rows - corner_.y, held_rows());
  if (rows <= 0) return;
  const auto finished = std::span<const std::byte>(held_).first(rows * row_bytes());
  file_.write(Image::over(std::make_shared<Buffer>(finished, nullptr), type_, {width_, rows, 1}), corner_);
  held_.erase(held_.begin(), held_.begin() + std::ssize(finished));
  corner_.y += rows;
}

void StripTiff::finish() {
  write_rows_above(INT32_MAX);
  file_.finish();
}

}  // namespace tessera::io::gdal
