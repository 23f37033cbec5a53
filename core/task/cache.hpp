// What one run has worked out and the next may use.
#pragma once

#include <any>
#include <list>
#include <mutex>
#include <typeindex>

#include "core/base/error.hpp"
#include "core/image/image.hpp"

namespace tessera {

/// All that a cached value was made from.
class CacheKey {
 public:
  /// For what was made from no image, such as the contents of a file.
  explicit CacheKey(std::string subject) : subject_(std::move(subject)) {}
  /// For what was made from this frame of an image, as it is now, and as it is placed and described.
  explicit CacheKey(const Image& subject);

  /// Adds a further image or setting that the value depends on.
  CacheKey& with(const Image& image);
  CacheKey& with(const std::string& setting);

 private:
  std::string subject_, settings_;
  std::vector<std::weak_ptr<const Buffer>> buffers_;
  bool borrowed_ = false;  ///< The owner of one of its images may change that unseen.

  friend class Cache;
};

/// The last few values, one of each type for each subject. Their images still count towards the limits of the memory
/// that they are in, so a run that lacks room empties the cache; see `with_room`. Any thread may call it.
class Cache {
 public:
  Cache() = default;
  Cache(const Cache& other);
  Cache& operator=(const Cache&) = delete;

  template <class T>
  std::optional<T> find(const CacheKey& key) {
    const std::any found = find(typeid(T), key);
    return found.has_value() ? std::optional(std::any_cast<T>(found)) : std::nullopt;
  }
  /// Replaces any value of its type for the same subject. Does nothing for a key of borrowed samples.
  void keep(const CacheKey& key, std::any value);

  /// Drops the values whose images are gone.
  void sweep();
  void clear();
  bool empty() const;

 private:
  struct Entry {
    CacheKey key;
    std::any value;
  };

  std::any find(std::type_index type, const CacheKey& key);

  mutable std::mutex mutex_;
  std::list<Entry> entries_;  ///< The last to be used comes first.
};

/// The value for a key, from the cache or else from `make`. The cache may be null.
template <class Make>
auto cached(Cache* cache, const CacheKey& key, const Make& make) {
  using T = decltype(make());
  if (auto found = cache ? cache->find<T>(key) : std::nullopt) return std::move(*found);
  T made = make();
  if (cache) cache->keep(key, made);
  return made;
}

/// Runs `work`. If that lacks memory on the host or the GPU while the cache holds something, it empties the cache and
/// runs it again.
template <class Work>
auto with_room(Cache* cache, const Work& work) {
  if (!cache || cache->empty()) return work();
  try {
    return work();
  } catch (const Error& error) {
    if (!error.lacks_memory()) throw;
  }
  cache->clear();
  return work();
}

}  // namespace tessera
