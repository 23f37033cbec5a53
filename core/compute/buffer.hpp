#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>

namespace tessera {

class MemoryPool;
struct HostMemory;

/// Bytes on a GPU, as far as code without CUDA can know them.
class GpuBytes {
 public:
  virtual ~GpuBytes() = default;
  /// The GPU's number, and the address on it.
  virtual int device_number() const = 0;
  virtual const std::byte* address() const = 0;
  /// Fills `to` from the first bytes, and waits for that.
  virtual void copy_to_host(std::span<std::byte> to) const = 0;
};

/// The bytes behind images and working arrays: owned or borrowed, on the host or on a GPU.
/// The id and revision tell a GPU whether its copy of an owned buffer is still good. A borrowed one is never cached,
/// because its owner may change it.
class Buffer {
 public:
  enum class Use : std::uint8_t { image, scratch };
  enum class Tenure : std::uint8_t { owned, borrowed };

  /// Uninitialised pooled bytes. Throws Error, naming the amount, when the memory is not to be had.
  Buffer(std::size_t size, Use use);
  /// Bytes that are on a GPU, and take host memory only once `data` is called. With null they are nowhere yet.
  Buffer(std::size_t size, std::shared_ptr<const GpuBytes> on_gpu, Tenure tenure);
  /// Somebody else's host memory, which is never written to. `owner` is held for as long as the buffer lives.
  Buffer(std::span<const std::byte> bytes, std::shared_ptr<const void> owner);
  ~Buffer();
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  /// The bytes on the host, fetched first if need be. Any number of threads may call it.
  std::byte* data() const { return on_host() ? data_ : fetch(); }
  bool on_host() const { return on_host_.load(std::memory_order_acquire); }
  /// The bytes on a GPU, if those are the original; otherwise null.
  std::shared_ptr<const GpuBytes> on_gpu() const;
  /// For memory borrowed on a GPU: has the next `data` fetch it again. Nobody may be reading meanwhile.
  void expect_changes() const;

  std::size_t size() const { return size_; }
  bool borrowed() const { return tenure_ == Tenure::borrowed; }
  std::uint64_t id() const { return id_; }
  std::uint64_t revision() const { return revision_; }
  void mark_changed() { ++revision_; }

 private:
  void allocate(Use use) const;
  std::byte* fetch() const;

  std::size_t size_;
  Tenure tenure_ = Tenure::owned;
  std::uint64_t id_, revision_ = 0;
  std::shared_ptr<HostMemory> memory_;
  std::shared_ptr<const void> owner_;

  // Fetching changes where the bytes are, but not what they are.
  mutable std::mutex fetching_;
  mutable std::atomic<bool> on_host_ = true;
  mutable std::shared_ptr<const GpuBytes> on_gpu_;
  mutable MemoryPool* pool_ = nullptr;
  mutable std::byte* data_ = nullptr;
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
  /// Null for an array that was never allocated.
  const Buffer* buffer() const { return buffer_.get(); }
  T& operator[](std::int64_t at) const { return data_[at]; }
  std::span<T> span() const { return {data_, static_cast<std::size_t>(count_)}; }

 private:
  std::unique_ptr<Buffer> buffer_;
  T* data_ = nullptr;
  std::int64_t count_ = 0;
};

}  // namespace tessera
