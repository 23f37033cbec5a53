#include "io/file/placing.hpp"

#include "io/file/descriptor.hpp"
#include "io/file/side_files.hpp"
#include "io/file/temporary.hpp"

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

void remove_caches(const Path& path) {
  std::error_code ignored;
  for (const Path& cache : caches_of(path)) fs::remove(cache, ignored);
}

}  // namespace

Path folder_of(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

Path followed(Path path) {
  for (int links = 0; links < 40 && fs::is_symlink(path); ++links) path = folder_of(path) / fs::read_symlink(path);
  return path;
}

void require_writable(const Path& path) {
  const fs::file_status status = fs::status(path);
  if (!fs::exists(status)) return;
  if (fs::is_directory(status)) throw Error("it is a folder");
  if (!fs::is_regular_file(status)) throw Error("it is not an ordinary file");
  // The system would let root write to it all the same.
  constexpr fs::perms any_write = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  if ((status.permissions() & any_write) == fs::perms::none) throw Error("it is read-only");
  if (access(path.c_str(), W_OK) != 0) throw last_system_error();
}

void sync_file(const Path& path) {
  const Descriptor file(path, O_RDONLY);
  if (!file || (fsync(file.number()) != 0 && errno != EINVAL)) throw last_system_error();
}

void prepare_to_replace(const Path& finished, const Path& path) {
  if (!fs::exists(path)) return;
  sync_file(finished);
  fs::permissions(finished, fs::status(path).permissions());
}

void put_in_place(const Path& finished, const Path& path) {
  const Path target = followed(path);
  remove_caches(path);
  std::error_code failure;
  fs::rename(finished, target, failure);
  if (failure != std::errc::cross_device_link) {
    if (failure) throw Error(failure.message());
    return;
  }
  const Temporary copy(folder_of(target));
  fs::copy_file(finished, copy.path());
  sync_file(copy.path());
  fs::rename(copy.path(), target);
}

void remove_with_caches(const Path& path) {
  fs::remove(path);
  remove_caches(path);
}

}  // namespace tessera::io
