#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace tessera {

class MemoryPool;

/// Sets the pool that images try first: pinned memory when there is a GPU. It must live as long as the program.
void prefer_image_memory(MemoryPool* pool);

/// Uninitialised pooled bytes. The id and revision tell a GPU whether its copy is still good.
class Buffer {
 public:
  enum class Use : std::uint8_t { image, scratch };

  /// Throws Error, naming the amount, when the memory is not to be had.
  Buffer(std::size_t size, Use use);
  ~Buffer();
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }
  std::uint64_t id() const { return id_; }
  std::uint64_t revision() const { return revision_; }
  void mark_changed() { ++revision_; }

 private:
  MemoryPool* pool_ = nullptr;
  std::byte* data_ = nullptr;
  std::size_t size_;
  std::uint64_t id_, revision_ = 0;
};

/// A method's uninitialised working array.
template <class T>
class Scratch {
 public:
  Scratch() = default;
  /// `Use::image` is for an array that a GPU will fill.
  explicit Scratch(std::int64_t count, Buffer::Use use = Buffer::Use::scratch)
      : buffer_(std::make_unique<Buffer>(count * sizeof(T), use)),
        data_(reinterpret_cast<T*>(buffer_->data())),
        count_(count) {}

  T* data() const { return data_; }
  std::int64_t size() const { return count_; }
  T& operator[](std::int64_t at) const { return data_[at]; }
  std::span<T> span() const { return {data_, static_cast<std::size_t>(count_)}; }

 private:
  std::unique_ptr<Buffer> buffer_;
  T* data_ = nullptr;
  std::int64_t count_ = 0;
};

}  // namespace tessera
