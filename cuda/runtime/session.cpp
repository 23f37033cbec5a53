#include "cuda/runtime/session.hpp"

#include "core/base/error.hpp"
#include "cuda/gpu.hpp"

namespace tessera::gpu {
namespace {

/// Returns the milliseconds that the copy itself took.
double timed_copy(CudaDevice& on, void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  check(cudaStreamSynchronize(on.stream));
  const Stopwatch watch;
  on.staging.copy(to, from, size, kind, on.stream);
  std::atomic<std::int64_t>& traffic = kind == cudaMemcpyHostToDevice ? on.uploaded : on.downloaded;
  traffic += static_cast<std::int64_t>(size);
  return watch.milliseconds();
}

class BytesOnGpu : public GpuBytes {
 public:
  BytesOnGpu(std::shared_ptr<CudaDevice> on, const void* address, std::shared_ptr<const void> owner)
      : on_(std::move(on)), address_(static_cast<const std::byte*>(address)), owner_(std::move(owner)) {}

  int device_number() const override { return on_->number; }
  const std::byte* address() const override { return address_; }
  void copy_to_host(std::span<std::byte> to) const override {
    timed_copy(*on_, to.data(), address_, to.size(), cudaMemcpyDeviceToHost);
  }

 private:
  std::shared_ptr<CudaDevice> on_;  ///< First, so that it outlives memory from its pool.
  const std::byte* address_;
  std::shared_ptr<const void> owner_;
};

/// Another library's array, which any of its streams may still be writing.
class BorrowedBytes : public BytesOnGpu {
 public:
  using BytesOnGpu::BytesOnGpu;

  void copy_to_host(std::span<std::byte> to) const override {
    // The calling thread stays on the GPU that its library chose.
    int own = 0;
    check(cudaGetDevice(&own));
    if (own != device_number()) check(cudaSetDevice(device_number()));
    const cudaError_t waited = cudaDeviceSynchronize();
    if (own != device_number()) check(cudaSetDevice(own));
    check(waited);
    BytesOnGpu::copy_to_host(to);
  }
};

}  // namespace

std::shared_ptr<Buffer> borrow(const std::shared_ptr<Gpu>& gpu, const void* address, std::size_t size,
                               std::shared_ptr<const void> owner) {
  // No scope is taken: it would wait for a running task, and change the calling thread's GPU.
  auto bytes = std::make_shared<const BorrowedBytes>(usable_device(gpu), address, std::move(owner));
  return std::make_shared<Buffer>(size, std::move(bytes), Buffer::Tenure::borrowed);
}

std::shared_ptr<const GpuBytes> lend(const Image& image, Context& context) { return Session(context).lend(image); }

void wait_for_others(const std::shared_ptr<Gpu>& gpu) {
  const DeviceScope scope(gpu);
  check(cudaDeviceSynchronize());
}

Session::Session(Context& context) : scope_(context.resources.gpu), context_(context) {
  current_device().residents.sweep();
}

const void* Session::upload_samples(const Image& image) {
  const bool first = in_use_.empty();
  if (first) context_.timing.input_was_resident = true;
  if (const auto original = image.buffer()->on_gpu();
      original && original->device_number() == current_device().number) {
    in_use_.push_back(original);
    return original->address() + image.first_byte();
  }
  auto [copy, offset] = current_device().residents.find(image);
  if (!copy) {
    if (first) context_.timing.input_was_resident = false;
    copy = std::make_shared<const DeviceBytes>(image.byte_count());
    upload(image.bytes(), copy->data());
    current_device().residents.remember(image, copy);
  }
  in_use_.push_back(copy);
  return static_cast<const std::byte*>(copy->data()) + offset;
}

SampleView Session::upload(const Image& image) {
  SampleView view{upload_samples(image), nullptr, image.type(), image.channels()};
  if (image.validity()) view.validity = static_cast<const std::uint8_t*>(upload_samples(*image.validity()));
  return view;
}

std::shared_ptr<const GpuBytes> Session::lend(const Image& image) {
  const void* address = upload_samples(image);
  return std::make_shared<const BytesOnGpu>(current_device().shared_from_this(), address, in_use_.back());
}

void Session::upload(std::span<const std::byte> from, void* to) {
  if (!from.empty())
    context_.timing.upload_ms += timed_copy(current_device(), to, from.data(), from.size(), cudaMemcpyHostToDevice);
}

void Session::download(const void* from, std::span<std::byte> to) {
  if (!to.empty())
    context_.timing.download_ms += timed_copy(current_device(), to.data(), from, to.size(), cudaMemcpyDeviceToHost);
}

void Session::keep(DeviceBytes bytes, Image& image) {
  if (bytes.size() < image.byte_count()) throw Error("a result is larger than its array");
  const auto copy = std::make_shared<const DeviceBytes>(std::move(bytes));
  auto original = std::make_shared<const BytesOnGpu>(current_device().shared_from_this(), copy->data(), copy);
  image.set_buffer(std::make_shared<Buffer>(image.byte_count(), std::move(original), Buffer::Tenure::owned));
  // Once the host has fetched them, they live on here as an ordinary copy.
  current_device().residents.remember(image, copy);
}

}  // namespace tessera::gpu
