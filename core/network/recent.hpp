#pragma once

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace tessera::network {

/// The last few values that were asked for, by name. Any thread may call it, and one that asks for what another is
/// making waits for that.
template <class T>
class Recent {
 public:
  explicit Recent(std::size_t most) : most_(most) {}

  template <class Make>
  T get(const std::string& name, const Make& make) {
    const std::shared_ptr<Entry> entry = entry_for(name);
    const std::scoped_lock lock(entry->making);
    if (!entry->value) entry->value = make();
    return *entry->value;
  }

 private:
  struct Entry {
    std::string name;
    std::mutex making{};
    std::optional<T> value{};
  };

  std::shared_ptr<Entry> entry_for(const std::string& name) {
    const std::scoped_lock lock(mutex_);
    auto found = std::ranges::find(entries_, name, &Entry::name);
    if (found == entries_.end()) found = entries_.insert(found, std::make_shared<Entry>(name));
    entries_.splice(entries_.begin(), entries_, found);
    if (entries_.size() > most_) entries_.pop_back();
    return entries_.front();
  }

  std::size_t most_;
  std::mutex mutex_;
  std::list<std::shared_ptr<Entry>> entries_;  ///< The last to be used comes first.
};

}  // namespace tessera::network
