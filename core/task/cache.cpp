#include "core/task/cache.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace tessera {
namespace {

constexpr std::size_t most_entries = 8;

std::string stretch_of(const Image& image) {
  return text("{} {} {}", image.buffer()->id(), image.first_byte(), image.byte_count());
}

/// Samples can be shared by images that lie elsewhere, or whose bands mean something else.
std::string description_of(const Image& image) {
  const Affine& place = image.geometry().to_world;
  const Metadata& about = image.metadata();
  std::string all = text("{} {} {} {}", size_text(image.size()), static_cast<int>(image.geometry().space),
                         image.geometry().crs, about.value_unit());
  for (const Vec3 part : {place.axes[0], place.axes[1], place.axes[2], place.origin})
    all += text(" {} {} {}", part.x, part.y, part.z);
  for (const std::string& band : about.band_names) all += "\n" + band;
  return all;
}

}  // namespace

CacheKey::CacheKey(const Image& subject) : subject_(stretch_of(subject)) { with(subject); }

CacheKey& CacheKey::with(const Image& image) {
  if (image.empty()) return with("no image");
  buffers_.emplace_back(image.buffer());
  borrowed_ = borrowed_ || image.buffer()->borrowed();
  with(text("{} {} {}", stretch_of(image), image.buffer()->revision(), description_of(image)));
  return image.validity() ? with(*image.validity()) : *this;
}

CacheKey& CacheKey::with(const std::string& setting) {
  settings_ += text("{}:{}", setting.size(), setting);
  return *this;
}

Cache::Cache(const Cache& other) {
  const std::scoped_lock lock(other.mutex_);
  entries_ = other.entries_;
}

std::any Cache::find(std::type_index type, const CacheKey& key) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return type == entry.value.type() && entry.key.subject_ == key.subject_ && entry.key.settings_ == key.settings_;
  });
  if (found == entries_.end()) return {};
  entries_.splice(entries_.begin(), entries_, found);
  return found->value;
}

void Cache::keep(const CacheKey& key, std::any value) {
  if (key.borrowed_) return;
  const std::scoped_lock lock(mutex_);
  entries_.remove_if(
      [&](const Entry& entry) { return entry.value.type() == value.type() && entry.key.subject_ == key.subject_; });
  entries_.push_front({key, std::move(value)});
  if (entries_.size() > most_entries) entries_.pop_back();
}

void Cache::sweep() {
  const auto is_orphan = [](const Entry& entry) {
    return std::ranges::any_of(entry.key.buffers_, [](const auto& buffer) { return buffer.expired(); });
  };
  const std::scoped_lock lock(mutex_);
  // One value may have been the last to hold the subject of another.
  while (entries_.remove_if(is_orphan) > 0) continue;
}

void Cache::clear() {
  const std::scoped_lock lock(mutex_);
  entries_.clear();
}

bool Cache::empty() const {
  const std::scoped_lock lock(mutex_);
  return entries_.empty();
}

}  // namespace tessera
