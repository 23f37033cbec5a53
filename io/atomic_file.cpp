#include "io/atomic_file.hpp"

#include <fstream>
#include <random>
#include <vector>

#include "core/base/text.hpp"

namespace tessera::io {

namespace {

/// A name beside a path. Whatever has it at the end is removed.
struct Temporary {
  Path path;

  explicit Temporary(const Path& beside)
      : path(beside.parent_path() / text(".tessera-{:08x}.part", std::random_device()())) {}
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
};

/// Libraries give a full disk many names, or the error of some later call.
void write_into(const Path& temporary, const std::function<void(const Path&)>& write) try {
  write(temporary);
} catch (const Error&) {
  std::error_code unknown;
  if (std::filesystem::space(temporary, unknown).available == 0) throw Error("the disk is full");
  throw;
}

}  // namespace

void write_atomically(const Path& path, const std::function<void(const Path&)>& write) {
  const Temporary file(path);
  about_file(path, [&] {
    write_into(file.path, write);
    std::filesystem::rename(file.path, path);
  });
}

void write_files_atomically(const Path& path, const std::function<void(const Path&)>& write) {
  const Temporary folder(path);
  about_file(path, [&] {
    std::filesystem::create_directory(folder.path);
    write_into(folder.path / path.filename(), write);
    for (const Path& file : std::vector<Path>(std::filesystem::directory_iterator(folder.path), {}))
      std::filesystem::rename(file, path.parent_path() / file.filename());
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
  for (const Path& file : std::vector<Path>(std::filesystem::directory_iterator(folder, ignored), {})) {
    if (file.filename().string().starts_with(".tessera-") && file.extension() == ".part")
      std::filesystem::remove_all(file, ignored);
  }
}

}  // namespace tessera::io
