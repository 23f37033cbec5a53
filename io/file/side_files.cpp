#include "io/file/side_files.hpp"

#include <array>

namespace tessera::io {
namespace {

std::vector<Path> with_endings(const Path& path, std::initializer_list<const char*> endings) {
  std::vector<Path> files;
  for (const char* ending : endings) files.push_back(Path(path).replace_extension(ending));
  return files;
}

}  // namespace

std::vector<Path> parts_of(const Path& path) {
  if (has_ending(path, ".shp")) return with_endings(path, {".shx", ".dbf", ".prj", ".cpg"});
  return has_ending(path, ".mhd") ? with_endings(path, {".raw"}) : std::vector<Path>();
}

std::vector<Path> name_tables_of(const Path& image) {
  const Path plain = has_ending(image, ".gz") ? image.parent_path() / image.stem() : image;
  constexpr std::array endings{".nii", ".hdr", ".img", ".nrrd", ".nhdr", ".mha", ".mhd"};
  const bool is_volume = std::ranges::any_of(endings, [&](const char* ending) { return has_ending(plain, ending); });
  return is_volume ? with_endings(plain, {".label", ".ctbl"}) : std::vector<Path>();
}

std::vector<Path> caches_of(const Path& path) {
  std::vector<Path> files = has_ending(path, ".shp") ? with_endings(path, {".qix"}) : std::vector<Path>();
  for (const char* ending : {".ovr", ".aux.xml", ".msk", ".msk.ovr", ".ovr.aux.xml", "-wal", "-shm", "-journal"})
    files.emplace_back(path.string() + ending);
  return files;
}

}  // namespace tessera::io
