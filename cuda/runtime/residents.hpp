#pragma once

#include <map>
#include <mutex>
#include <tuple>

#include "core/image/image.hpp"

namespace tessera::gpu {

class DeviceBytes;

/// A GPU's copies of images, which stay for later runs until the image changes or is gone.
/// A copy is safe from `forget` while somebody else holds its pointer.
class Residents {
 public:
  struct Found {
    std::shared_ptr<const DeviceBytes> copy;
    /// Where the image begins in the copy, in bytes.
    std::size_t offset = 0;
  };

  /// A copy of the image, or of the series that it is a frame of. It is null if there is none.
  Found find(const Image& image);
  /// Does nothing for borrowed samples, whose owner may change them.
  void remember(const Image& image, std::shared_ptr<const DeviceBytes> copy);
  /// Frees the copies of images that are gone.
  void sweep();
  /// Frees all copies that nobody holds.
  void forget();

 private:
  /// The buffer's id, and the stretch of it that the image covers.
  using Key = std::tuple<std::uint64_t, std::size_t, std::size_t>;
  struct Entry {
    std::weak_ptr<Buffer> buffer;
    std::uint64_t revision = 0;
    std::shared_ptr<const DeviceBytes> copy;
  };
  static Key key_of(const Image& image) { return {image.buffer()->id(), image.first_byte(), image.byte_count()}; }

  std::mutex mutex_;
  std::map<Key, Entry> entries_;
};

}  // namespace tessera::gpu
