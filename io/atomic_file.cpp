#include "io/atomic_file.hpp"

#include <fstream>
#include <random>

#include "core/base/text.hpp"

namespace tessera::io {

void write_atomically(const Path& path, const std::function<void(const Path&)>& write) {
  const Path temporary = path.parent_path() / text(".tessera-{:08x}.part", std::random_device()());
  about_file(path, [&] {
    try {
      write(temporary);
      std::filesystem::rename(temporary, path);
    } catch (...) {
      std::error_code ignored;
      std::filesystem::remove(temporary, ignored);
      throw;
    }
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

}  // namespace tessera::io
