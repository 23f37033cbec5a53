#include "io/formats/raster/watched_files.hpp"

#include <cpl_vsi.h>
#include <sys/stat.h>

#include <memory>

#include "io/file/descriptor.hpp"
#include "io/file/temporary.hpp"

namespace tessera::io::gdal {
namespace {

constexpr const char* watched_prefix = "/vsiwatched/";

/// It has no buffer, so no write is left for a flush that nobody checks.
class WatchedFile {
 public:
  /// `mode` is as for fopen.
  WatchedFile(Path path, std::string_view mode) : path_(std::move(path)), file_(path_, flags_for(mode)) {
    if (!file_ && !mode.starts_with('r')) note_failed_write(path_, errno);
    if (file_ && mode.starts_with('a')) seek(0, SEEK_END);
  }

  bool is_open() const { return static_cast<bool>(file_); }
  bool at_end() const { return at_end_; }
  vsi_l_offset place() const { return place_; }

  int seek(vsi_l_offset offset, int from) {
    struct stat state{};
    if (from == SEEK_END && !went_well(fstat(file_.number(), &state) == 0)) return -1;
    place_ = offset + (from == SEEK_CUR ? place_ : state.st_size);
    at_end_ = false;
    return 0;
  }

  std::size_t read(void* to, std::size_t bytes) {
    std::size_t done = 0;
    while (done < bytes) {
      const ssize_t count = pread(file_.number(), static_cast<char*>(to) + done, bytes - done, place_ + done);
      if (!went_well(count >= 0) || count == 0) break;
      done += count;
    }
    place_ += done;
    at_end_ = done < bytes;
    return done;
  }

  std::size_t write(const void* from, std::size_t bytes) {
    std::size_t done = 0;
    while (done < bytes) {
      const ssize_t count = pwrite(file_.number(), static_cast<const char*>(from) + done, bytes - done, place_ + done);
      if (!went_well(count > 0)) break;
      done += count;
    }
    place_ += done;
    return done;
  }

  int truncate(vsi_l_offset size) { return went_well(ftruncate(file_.number(), size) == 0) ? 0 : -1; }
  int close() { return went_well(file_.close()) ? 0 : -1; }

 private:
  static int flags_for(std::string_view mode) {
    if (mode.starts_with('r')) return mode.find('+') == std::string_view::npos ? O_RDONLY : O_RDWR;
    return O_RDWR | O_CREAT | (mode.starts_with('w') ? O_TRUNC : 0);
  }

  bool went_well(bool success) const {
    if (!success) note_failed_write(path_, errno);
    return success;
  }

  Path path_;
  Descriptor file_;
  vsi_l_offset place_ = 0;
  bool at_end_ = false;
};

WatchedFile& watched_file(void* handle) { return *static_cast<WatchedFile*>(handle); }

}  // namespace

void install_watched_files() {
  VSIFilesystemPluginCallbacksStruct calls{};
  calls.stat = [](void*, const char* name, VSIStatBufL* state, int flags) { return VSIStatExL(name, state, flags); };
  calls.unlink = [](void*, const char* name) { return VSIUnlink(name); };
  calls.rename = [](void*, const char* from, const char* to) { return VSIRename(from, to); };
  calls.open = [](void*, const char* name, const char* mode) -> void* {
    auto file = std::make_unique<WatchedFile>(name, mode);
    return file->is_open() ? file.release() : nullptr;
  };
  calls.tell = [](void* file) { return watched_file(file).place(); };
  calls.seek = [](void* file, vsi_l_offset offset, int from) { return watched_file(file).seek(offset, from); };
  calls.read = [](void* file, void* to, std::size_t size, std::size_t count) {
    return size == 0 ? 0 : watched_file(file).read(to, size * count) / size;
  };
  calls.write = [](void* file, const void* from, std::size_t size, std::size_t count) {
    return size == 0 ? 0 : watched_file(file).write(from, size * count) / size;
  };
  calls.eof = [](void* file) { return watched_file(file).at_end() ? 1 : 0; };
  calls.flush = [](void*) { return 0; };
  calls.truncate = [](void* file, vsi_l_offset size) { return watched_file(file).truncate(size); };
  // The PNG driver closes a file twice, the second time with no handle.
  calls.close = [](void* file) { return file ? std::unique_ptr<WatchedFile>(&watched_file(file))->close() : 0; };
  VSIInstallPluginHandler(watched_prefix, &calls);
}

std::string watched(const Path& staged) { return watched_prefix + std::filesystem::absolute(staged).string(); }

}  // namespace tessera::io::gdal
