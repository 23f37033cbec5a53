#include "cuda/runtime/device.hpp"

#include <filesystem>

#include "core/base/error.hpp"
#include "cuda/gpu.hpp"
#include "cuda/runtime/diagnosis.hpp"

namespace tessera::gpu {
namespace {

thread_local CudaDevice* scoped_device = nullptr;
thread_local int scopes = 0;

/// Throws Error, with the reason, unless the GPU is there and new enough.
cudaDeviceProp properties_of(int number, int driver) {
  if (const std::string problem = driver_problem(driver, CUDART_VERSION); !problem.empty()) throw Error(problem);
  int count = 0;
  const cudaError_t listed = cudaGetDeviceCount(&count);
  if (listed == cudaErrorNoDevice) throw Error("no NVIDIA GPU was found");
  check(listed);
  if (number < 0 || number >= count)
    throw Error(text("there is no GPU {}: they are numbered 0 to {}", number, count - 1));
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, number));
  if (properties.major * 10 + properties.minor < 75)
    throw Error(text("the {} is too old: Tessera needs compute capability 7.5 or later", properties.name));
  return properties;
}

/// A pool that keeps what is freed.
cudaMemPool_t make_pool(int number) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, number};
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties));
  std::uint64_t keep = UINT64_MAX;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep));
  return pool;
}

std::int64_t pool_figure(cudaMemPool_t pool, cudaMemPoolAttr attribute) {
  std::uint64_t bytes = 0;
  check(cudaMemPoolGetAttribute(pool, attribute, &bytes));
  return static_cast<std::int64_t>(bytes);
}

}  // namespace

void check(cudaError_t result, std::source_location where) {
  if (result == cudaSuccess) return;
  cudaGetLastError();  // Clears the error, or the next launch would report it as its own.
  if (result == cudaErrorMemoryAllocation) throw GpuOutOfMemory("the GPU ran out of memory");
  throw GpuFailure(text("the GPU failed: {} ({}:{})", cudaGetErrorString(result),
                        std::filesystem::path(where.file_name()).filename().string(), where.line()));
}

CudaDevice::~CudaDevice() {
  if (opening_.valid()) opening_.wait();
  residents.forget();
  if (stream) cudaStreamDestroy(stream);
  if (pool) cudaMemPoolDestroy(pool);
}

void CudaDevice::start() {
  std::call_once(started_, [this] { opening_ = std::async(std::launch::async, &CudaDevice::open, this); });
}

GpuStatus CudaDevice::status() {
  start();
  if (failure_ == cudaSuccess) return opening_.get();
  const std::string reason =
      text("the GPU failed ({}), and can be used again only after a restart of Tessera", cudaGetErrorString(failure_));
  return {.name = {}, .reason = reason, .lost = true};
}

GpuStatus CudaDevice::open() try {
  int driver = 0;
  check(cudaDriverGetVersion(&driver));
  const cudaDeviceProp properties = properties_of(number, driver);
  multiprocessors = properties.multiProcessorCount;
  total_memory_ = static_cast<std::int64_t>(properties.totalGlobalMem);
  check(cudaSetDevice(number));
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(launch_probe(stream));
  pool = make_pool(number);
  const std::string details = text("{}, compute capability {}.{}, driver for CUDA {}.{}",
                                   bytes_text(static_cast<std::int64_t>(properties.totalGlobalMem)), properties.major,
                                   properties.minor, driver / 1000, driver % 1000 / 10);
  return {true, properties.name, {}, details};
} catch (const Error& error) {
  return {false, {}, error.what()};
}

void CudaDevice::settle() noexcept {
  if (const cudaError_t result = cudaStreamSynchronize(stream); result != cudaSuccess) failure_ = result;
}

void CudaDevice::give_back_surplus() noexcept {
  const std::int64_t kept = total_memory_ / 8;
  if (meter_.read().in_use > kept) residents.forget();
  if (cudaMemPoolTrimTo(pool, kept) != cudaSuccess) cudaGetLastError();
}

std::int64_t CudaDevice::memory_left(std::int64_t enough) {
  const Meter::Reading meter = meter_.read();
  const std::int64_t idle = pool_figure(pool, cudaMemPoolAttrReservedMemCurrent) - meter.in_use;
  std::size_t free = 0;
  std::size_t total = 0;
  if (idle < enough) check(cudaMemGetInfo(&free, &total));
  return std::min(meter.limit - meter.in_use, idle + static_cast<std::int64_t>(free));
}

std::shared_ptr<CudaDevice> usable_device(const std::shared_ptr<Gpu>& gpu) {
  if (const GpuStatus status = Resources{gpu}.gpu_status(); !status.available)
    throw Error("cannot run on a GPU: " + status.reason);
  std::shared_ptr<CudaDevice> device = std::dynamic_pointer_cast<CudaDevice>(gpu);
  if (!device) throw Error("cannot run on a GPU that was not opened by this back end");
  return device;
}

DeviceScope::DeviceScope(const std::shared_ptr<Gpu>& gpu) : device_(usable_device(gpu)) {
  if (scoped_device && scoped_device != device_.get()) throw Error("a thread can work on only one GPU at a time");
  check(cudaSetDevice(device_->number));
  device_->turn_.lock();
  scoped_device = device_.get();
  ++scopes;
}

DeviceScope::~DeviceScope() {
  device_->settle();
  if (--scopes == 0) {
    device_->give_back_surplus();
    scoped_device = nullptr;
  }
  device_->turn_.unlock();
}

CudaDevice& current_device() {
  if (!scoped_device) throw Error("GPU code was called outside a session");
  return *scoped_device;
}

std::shared_ptr<Gpu> open(int number) { return std::make_shared<CudaDevice>(number); }

const std::shared_ptr<Gpu>& usual() {
  // Never destroyed: the CUDA runtime may be gone by then.
  static const auto& first = *new std::shared_ptr(open());
  return first;
}

}  // namespace tessera::gpu
