#include "cuda/runtime/residents.hpp"

namespace tessera::gpu {

Residents::Found Residents::find(const Image& image) {
  const std::scoped_lock lock(mutex_);
  const auto [buffer, first, count] = key_of(image);
  auto entry = entries_.lower_bound({buffer, 0, 0});
  const auto end = entries_.lower_bound({buffer, first + 1, 0});
  while (entry != end) {
    if (entry->second.revision != image.buffer()->revision()) {
      entry = entries_.erase(entry);
      continue;
    }
    const auto [id, held_first, held_count] = entry->first;
    if (first + count <= held_first + held_count) return {entry->second.copy, first - held_first};
    ++entry;
  }
  return {};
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
