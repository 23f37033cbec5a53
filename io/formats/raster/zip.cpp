#include "io/formats/raster/zip.hpp"

#include <cpl_vsi.h>

#include <fstream>

#include "core/base/text.hpp"
#include "io/formats/raster/gdal.hpp"

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

constexpr double most_bytes = 64e9, most_expansion = 500, always_allowed = 1e9;
constexpr std::size_t most_files = 500'000;

void extract(const std::string& entry, std::int64_t size, const Path& to) {
  const gdal::Owned<VSILFILE*, VSIFCloseL> from(VSIFOpenL(entry.c_str(), "rb"));
  fs::create_directories(to.parent_path());
  std::ofstream file(to, std::ios::binary);
  std::vector<char> piece(std::min<std::int64_t>(size, 1 << 20));
  for (std::int64_t count = 0; size > 0; size -= count) {
    count = std::min(size, std::ssize(piece));
    if (!from || VSIFReadL(piece.data(), count, 1, from.get()) != 1)
      throw Error("the zip is damaged or encrypted at " + to.filename().string());
    if (!file.write(piece.data(), count).flush())
      throw Error(
          text("it cannot be unpacked into {}: {}", fs::temp_directory_path().string(), last_system_error().what()));
  }
}

}  // namespace

Unzipped::Folder::Folder() {
  std::string name = fs::temp_directory_path() / "tessera-XXXXXX";
  if (!mkdtemp(name.data())) throw last_system_error();
  path = name;
}

Unzipped::Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

Unzipped::Unzipped(const Path& zip, Context& context) {
  gdal::start();
  const std::string root = "/vsizip/{" + fs::absolute(zip).string() + "}/";
  std::vector<std::pair<std::string, std::int64_t>> files;
  double total = 0;
  double done = 0;
  for (const std::string& name : gdal::strings_of(VSIReadDirRecursive(root.c_str()))) {
    const Path inside = Path(name).lexically_normal();
    VSIStatBufL about{};
    if (name.ends_with('/') || name.starts_with("__MACOSX") || inside.is_absolute() || *inside.begin() == ".." ||
        VSIStatL((root + name).c_str(), &about) != 0)
      continue;
    files.emplace_back(name, about.st_size);
    total += static_cast<double>(about.st_size);
  }
  if (files.empty()) throw Error("the zip is empty, damaged or cut short");
  if (files.size() > most_files ||
      total > std::clamp(most_expansion * static_cast<double>(fs::file_size(zip)), always_allowed, most_bytes)) {
    throw Error(
        text("the zip would unpack to {:.1f} GB in {} files; the limits are {} times its size, {} GB and {} files",
             total / 1e9, files.size(), most_expansion, most_bytes / 1e9, count_text(most_files)));
  }
  for (const auto& [name, size] : files) {
    context.report("Unpacking", (done += static_cast<double>(size)) / (total + 1));
    extract(root + name, size, folder() / name);
  }
}

}  // namespace tessera::io
