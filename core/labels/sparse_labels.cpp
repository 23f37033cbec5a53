#include "core/labels/sparse_labels.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace tessera {

void SparseLabels::paint(const LabelRun& run) const {
  const auto fill = [&]<class T>() { std::fill_n(static_cast<T*>(samples_) + run.first, run.count, run.label); };
  if (type_ == SampleType::uint8) return fill.operator()<std::uint8_t>();
  type_ == SampleType::uint16 ? fill.operator()<std::uint16_t>() : fill.operator()<Label>();
}

void SparseLabels::start_painting(Image zeros, void* samples) {
  image_ = std::move(zeros);
  samples_ = samples;
  for (const LabelRun& run : std::exchange(waiting_, {})) paint(run);
}

void SparseLabels::make_dense() {
  Image zeros = Image::zeros(type_, size_, geometry_);
  void* samples = zeros.writable_bytes().data();
  start_painting(std::move(zeros), samples);
}

void SparseLabels::add(const LabelRun& run) {
  if (samples_) return paint(run);
  waiting_.push_back(run);
  voxels_ += run.count;
  if (voxels_ > size_.count() / 12) make_dense();
}

Image SparseLabels::image() && {
  if (samples_) return std::move(image_);
  const std::size_t size = size_.count() * sample_size(type_);
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  const std::shared_ptr<void> owner(pages, [size](void* own) { munmap(own, size); });
  const auto buffer = std::make_shared<Buffer>(std::span(static_cast<std::byte*>(pages), size), owner);
  start_painting(Image::over(buffer, type_, size_, geometry_), pages);
  return std::move(image_);
}

}  // namespace tessera
