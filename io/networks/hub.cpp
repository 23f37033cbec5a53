#include "io/networks/hub.hpp"

#include <sys/file.h>

#include <thread>

#include "core/base/text.hpp"
#include "io/file/descriptor.hpp"
#include "io/file/placing.hpp"
#include "io/networks/download.hpp"
#include "io/networks/environment.hpp"
#include "io/networks/weights.hpp"

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* weights_name = "model.safetensors";

/// The places of one file in the cache: its contents under their checksum, and a link to those for its commit.
struct CacheEntry {
  Path blob, partial, link, lock;

  explicit CacheEntry(const network::Pretrained& weights) {
    std::string repository = text("models--{}", weights.name);
    repository.replace(repository.find('/'), 1, "--");
    blob = hub_cache() / repository / "blobs" / weights.sha256;
    partial = blob.string() + ".incomplete";
    link = hub_cache() / repository / "snapshots" / weights.commit / weights_name;
    lock = hub_cache() / ".locks" / repository / text("{}.lock", weights.sha256);
  }

  /// Waits until no other program is working on the file.
  Descriptor take_turn(const Context& context) const {
    for (const Path& file : {blob, link, lock})
      about_file(hub_cache(), [&] { fs::create_directories(file.parent_path()); });
    Descriptor held(lock, O_RDWR | O_CREAT);
    if (!held) throw FileError(lock, last_system_error().what());
    while (flock(held.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      context.report("Waiting for another download", 0);
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    return held;
  }

  /// Makes the finished download the file, or removes it if it is not the published one.
  Path publish(const network::Pretrained& weights) const {
    try {
      require_published(partial, weights);
    } catch (const Error&) {
      remove_with_caches(partial);
      throw;
    }
    sync_file(partial);
    put_in_place(partial, blob);
    remove_with_caches(link);
    // A file system without links has the file all the same.
    std::error_code ignored;
    fs::create_symlink(blob.lexically_relative(link.parent_path()), link, ignored);
    return blob;
  }
};

std::optional<Path> find_sound(const network::Pretrained& weights) try {
  std::optional<Path> file = find_weights(weights);
  if (file) require_published(*file, weights);
  return file;
} catch (const Error&) {
  return {};
}

std::string offline_advice(const network::Pretrained& weights) {
  return text("copy {} from {}/{} to a folder here, and run: tessera-cli models get {} --from FOLDER", weights_name,
              hub_address(), weights.name, weights.name);
}

void download_weights(const network::Pretrained& weights, const Path& file, Context& context) {
  // A mirror may have only the main branch. The checksum tells whether that is still the same.
  for (const char* revision : {weights.commit, "main"}) {
    const std::string url = text("{}/{}/resolve/{}/{}", hub_address(), weights.name, revision, weights_name);
    if (download(url, file, weights.bytes, text("Fetching {}", weights.title), context)) return;
  }
  throw Error("the server does not have it");
}

}  // namespace

Path hub_cache() {
  const Path home = folder_in("HF_HOME", folder_in("XDG_CACHE_HOME", "~/.cache") / "huggingface");
  return folder_in("HF_HUB_CACHE", folder_in("HUGGINGFACE_HUB_CACHE", home / "hub"));
}

std::string hub_address() {
  std::string address = variable("HF_ENDPOINT");
  if (address.ends_with('/')) address.pop_back();
  return address.empty() ? "https://huggingface.co" : address;
}

bool is_hub_offline() {
  return std::ranges::count(std::array{"1", "on", "yes", "true"}, in_lower_case(variable("HF_HUB_OFFLINE"))) > 0;
}

std::optional<Path> find_weights(const network::Pretrained& weights) {
  const CacheEntry entry(weights);
  std::error_code ignored;
  // A cache that was copied may have files in place of its links, and no blobs.
  for (const Path& file : {entry.blob, entry.link}) {
    if (fs::is_regular_file(file, ignored)) return file;
  }
  return {};
}

bool has_sound_weights(const network::Pretrained& weights) { return find_sound(weights).has_value(); }

const char* state_of(const network::Pretrained& weights) {
  return has_sound_weights(weights) ? "ready" : find_weights(weights) ? "damaged" : "not fetched";
}

std::string fetching_text(const network::Pretrained& weights) {
  return text("fetching {} from {} into {}, once", weights_text(weights), hub_address(), hub_cache().string());
}

std::string weights_text(const network::Pretrained& weights) {
  return text("{} ({}, {})", weights.name, bytes_text(weights.bytes), weights.licence);
}

Path fetch_weights(const network::Pretrained& weights, Context& context) {
  if (const auto file = find_sound(weights)) return *file;
  if (is_hub_offline())
    throw Error(text("{} is not in {}, and HF_HUB_OFFLINE forbids fetching it. Unset that, or {}", weights.name,
                     hub_cache().string(), offline_advice(weights)));
  const CacheEntry entry(weights);
  const Descriptor turn = entry.take_turn(context);
  if (const auto file = find_sound(weights)) return *file;
  try {
    download_weights(weights, entry.partial, context);
    return entry.publish(weights);
  } catch (const Error& error) {
    throw Error(text("{} could not be fetched: {}. Try again, which keeps what has arrived; or {}", weights.name,
                     error.what(), offline_advice(weights)));
  }
}

Path import_weights(const network::Pretrained& weights, const Path& from) {
  const Path file = fs::is_directory(from) ? from / weights_name : from;
  about_file(file, [&] { require_published(file, weights); });
  if (const auto kept = find_sound(weights)) return *kept;
  const CacheEntry entry(weights);
  const Descriptor turn = entry.take_turn({});
  return about_file(hub_cache(), [&] {
    remove_with_caches(entry.partial);
    fs::copy_file(file, entry.partial);
    fs::permissions(entry.partial, fs::perms::owner_write, fs::perm_options::add);
    return entry.publish(weights);
  });
}

bool remove_weights(const network::Pretrained& weights) {
  const CacheEntry entry(weights);
  if (!find_weights(weights) && !fs::exists(entry.partial)) return false;
  const Descriptor turn = entry.take_turn({});
  for (const Path& file : {entry.link, entry.blob, entry.partial}) about_file(file, [&] { fs::remove(file); });
  return true;
}

}  // namespace tessera::io
