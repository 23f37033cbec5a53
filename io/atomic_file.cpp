#include "io/atomic_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <mutex>
#include <random>
#include <set>

#include "core/base/text.hpp"

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

/// Folders are shared between machines, on which the same process number means nothing.
unsigned machine_id() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return static_cast<unsigned>(std::hash<std::string_view>()(name.data()));
}

bool is_abandoned(const Path& part) {
  unsigned machine = 0;
  unsigned process = 0;
  unsigned serial = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): a name that does not match has no living owner
  if (std::sscanf(part.filename().c_str(), ".tessera-%x-%u-%x", &machine, &process, &serial) != 3) return true;
  if (machine == machine_id()) return kill(static_cast<pid_t>(process), 0) != 0 && errno == ESRCH;
  std::error_code ignored;
  return fs::file_time_type::clock::now() - fs::last_write_time(part, ignored) > std::chrono::days(1);
}

void sweep_once(const Path& folder) {
  static std::mutex mutex;
  static std::set<Path> swept;
  const std::scoped_lock lock(mutex);
  if (swept.insert(folder).second) remove_partial_files(folder);
}

Path folder_of(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

/// What a path leads to, which need not exist.
Path followed(Path path) {
  for (int links = 0; links < 40 && fs::is_symlink(path); ++links) path = folder_of(path) / fs::read_symlink(path);
  return path;
}

/// Overviews, statistics and indices would be taken for those of the next file of that name.
void remove_side_files(const Path& path) {
  std::error_code ignored;
  for (const char* ending : {".ovr", ".aux.xml", ".msk", ".msk.ovr", ".ovr.aux.xml", "-wal", "-shm"})
    fs::remove(path.string() + ending, ignored);
  if (has_ending(path, ".shp")) fs::remove(Path(path).replace_extension(".qix"), ignored);
}

/// Libraries give a full disk many names, or the error of some later call.
void write_into(const Path& temporary, const std::function<void(const Path&)>& write) try {
  write(temporary);
} catch (const Error&) {
  std::error_code unknown;
  if (fs::space(folder_of(temporary), unknown).available < 4096) throw Error("the disk is full");
  throw;
}

void move_files(const Path& from, const Path& to) {
  for (const Path& file : std::vector<Path>(fs::directory_iterator(from), {})) put_in_place(file, to / file.filename());
}

}  // namespace

Temporary::Temporary(const Path& folder)
    : path_(folder / text(".tessera-{:08x}-{}-{:08x}.part", machine_id(), getpid(), std::random_device()())) {
  sweep_once(folder);
}

Temporary::~Temporary() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void sync_file(const Path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool failed = fsync(file) != 0 && errno != EINVAL;
  const int cause = errno;
  close(file);
  if (failed) throw Error(std::generic_category().message(cause));
}

void put_in_place(const Path& finished, const Path& path) {
  const Path target = followed(path);
  if (fs::is_directory(target)) throw Error("it is a folder");
  if (fs::exists(target)) {
    if (!fs::is_regular_file(target)) throw Error("it is not an ordinary file");
    if (access(target.c_str(), W_OK) != 0) throw last_system_error();
    // Or a power cut could lose both.
    sync_file(finished);
    fs::permissions(finished, fs::status(target).permissions());
  }
  remove_side_files(path);
  std::error_code failure;
  fs::rename(finished, target, failure);
  if (failure != std::errc::cross_device_link) {
    if (failure) throw Error(failure.message());
    return;
  }
  const Temporary copy(folder_of(target));
  fs::copy_file(finished, copy.path());
  put_in_place(copy.path(), target);
}

void remove_with_side_files(const Path& path) {
  fs::remove(path);
  remove_side_files(path);
}

void write_atomically(const Path& path, const std::function<void(const Path&)>& write) {
  about_file(path, [&] {
    const Temporary file(folder_of(followed(path)));
    write_into(file.path(), write);
    put_in_place(file.path(), path);
  });
}

void write_files_atomically(const Path& path, const std::function<void(const Path&)>& write) {
  about_file(path, [&] {
    const Temporary folder(folder_of(path));
    fs::create_directory(folder.path());
    write_into(folder.path() / path.filename(), write);
    move_files(folder.path(), folder_of(path));
  });
}

void write_folder_atomically(const Path& folder, const std::function<void(const Path&)>& write) {
  about_file(folder, [&] {
    const bool exists = fs::exists(folder);
    if (exists) remove_partial_files(folder);
    if (exists && !fs::is_empty(folder)) throw Error("the folder must be new or empty");
    // A folder that is there is filled, not replaced, so it keeps its mode and may be the current one.
    const Path name = folder.has_filename() ? folder : folder.parent_path();
    const Temporary temporary(exists ? folder : folder_of(name));
    fs::create_directory(temporary.path());
    write_into(temporary.path(), write);
    exists ? move_files(temporary.path(), folder) : fs::rename(temporary.path(), name);
  });
}

void write_file(const Path& path, std::initializer_list<std::string_view> pieces) {
  write_atomically(path, [&](const Path& temporary) {
    std::ofstream file(temporary, std::ios::binary);
    for (const std::string_view piece : pieces) file << piece;
    if (file) file.close();
    if (!file) throw last_system_error();
  });
}

void remove_partial_files(const Path& folder) {
  std::error_code ignored;
  for (const Path& file : std::vector<Path>(fs::directory_iterator(folder, ignored), {})) {
    if (file.filename().string().starts_with(".tessera-") && file.extension() == ".part" && is_abandoned(file))
      fs::remove_all(file, ignored);
  }
}

}  // namespace tessera::io
