#include "cuda/runtime/session.hpp"

namespace tessera::gpu {
namespace {

std::mutex card_mutex;

double timed_copy(void* to, const void* from, std::size_t size, cudaMemcpyKind kind) {
  const Card& gpu = card();
  check(cudaEventRecord(gpu.before, gpu.stream));
  check(cudaMemcpyAsync(to, from, size, kind, gpu.stream));
  check(cudaEventRecord(gpu.after, gpu.stream));
  check(cudaEventSynchronize(gpu.after));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, gpu.before, gpu.after));
  return milliseconds;
}

}  // namespace

Session::Session(Context& context) : turn_(card_mutex), context_(context) {}

const void* Session::upload_samples(const Image& image) {
  Resident& copy = *in_use_.emplace_back(resident_for(image));
  if (in_use_.size() == 1) context_.timing.input_was_resident = copy.filled;
  if (!copy.filled) upload(image.bytes(), copy.bytes.data());
  copy.filled = true;
  return copy.bytes.data();
}

SampleView Session::upload(const Image& image) {
  SampleView view = image.view();
  view.data = upload_samples(image);
  if (image.validity()) view.validity = static_cast<const std::uint8_t*>(upload_samples(*image.validity()));
  return view;
}

void Session::upload(std::span<const std::byte> from, void* to) {
  if (!from.empty()) context_.timing.upload_ms += timed_copy(to, from.data(), from.size(), cudaMemcpyHostToDevice);
}

void Session::download(const void* from, std::span<std::byte> to) {
  if (!to.empty()) context_.timing.download_ms += timed_copy(to.data(), from, to.size(), cudaMemcpyDeviceToHost);
}

}  // namespace tessera::gpu
