#include "io/file/side_files.hpp"

#include <array>

namespace tessera::io {
namespace {

std::vector<Path> with_endings(const Path& path, std::initializer_list<const char*> endings) {
  std::vector<Path> files;
  for (const char* ending : endings) files.push_back(Path(path).replace_extension(ending));
  return files;
}

constexpr std::array volume_endings{".nii", ".hdr", ".img", ".nrrd", ".nhdr", ".mha", ".mhd"};

Path without_gz(const Path& path) { return has_ending(path, ".gz") ? path.parent_path() / path.stem() : path; }

}  // namespace

std::vector<Path> parts_of(const Path& path) {
  if (has_ending(path, ".shp")) return with_endings(path, {".shx", ".dbf", ".prj", ".cpg"});
  return has_ending(path, ".mhd") ? with_endings(path, {".raw"}) : std::vector<Path>();
}

std::vector<Path> name_tables_of(const Path& image) {
  const Path plain = without_gz(image);
  const bool is_volume =
      std::ranges::any_of(volume_endings, [&](const char* ending) { return has_ending(plain, ending); });
  return is_volume ? with_endings(plain, {".label", ".ctbl"}) : std::vector<Path>();
}

std::vector<Path> private_name_tables_of(const Path& image) {
  std::vector<Path> tables = name_tables_of(image);
  for (Path& table : tables) table = image.string() + table.extension().string();
  return tables;
}

std::vector<Path> namesakes_of(const Path& image) {
  std::vector<Path> others;
  for (const char* ending : volume_endings) {
    const Path plain = without_gz(image).replace_extension(ending);
    others.insert(others.end(), {plain, plain.string() + ".gz"});
  }
  std::erase_if(others, [&](const Path& other) { return other == image || !std::filesystem::exists(other); });
  return others;
}

std::vector<Path> caches_of(const Path& path) {
  std::vector<Path> files = has_ending(path, ".shp") ? with_endings(path, {".qix"}) : std::vector<Path>();
  for (const char* ending : {".ovr", ".aux.xml", ".msk", ".msk.ovr", ".ovr.aux.xml", "-wal", "-shm", "-journal"})
    files.emplace_back(path.string() + ending);
  return files;
}

}  // namespace tessera::io
