#include "cuda/runtime/residents.hpp"

namespace tessera::gpu {

std::shared_ptr<const DeviceBytes> Residents::find(const Image& image) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(key_of(image));
  if (found == entries_.end()) return nullptr;
  if (found->second.revision == image.buffer()->revision()) return found->second.copy;
  entries_.erase(found);
  return nullptr;
}

void Residents::remember(const Image& image, std::shared_ptr<const DeviceBytes> copy) {
  if (image.buffer()->borrowed()) return;
  const std::scoped_lock lock(mutex_);
  entries_[key_of(image)] = {image.buffer(), image.buffer()->revision(), std::move(copy)};
}

void Residents::sweep() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [](const auto& entry) { return entry.second.buffer.expired(); });
}

void Residents::forget() {
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [](const auto& entry) { return entry.second.copy.use_count() == 1; });
}

}  // namespace tessera::gpu
