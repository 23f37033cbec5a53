#include "io/file/side_files.hpp"

namespace tessera::io {
namespace {

std::vector<Path> with_endings(const Path& path, std::initializer_list<const char*> endings) {
  std::vector<Path> files;
  for (const char* ending : endings) files.push_back(Path(path).replace_extension(ending));
  return files;
}

}  // namespace

std::vector<Path> parts_of(const Path& path) {
  if (has_extension(path, ".shp")) return with_endings(path, {".shx", ".dbf", ".prj", ".cpg"});
  return has_extension(path, ".mhd") ? with_endings(path, {".raw"}) : std::vector<Path>();
}

Path without_gz(const Path& path) { return has_extension(path, ".gz") ? path.parent_path() / path.stem() : path; }

std::vector<Path> name_tables_of(const Path& image) { return with_endings(without_gz(image), {".label", ".ctbl"}); }

std::vector<Path> private_name_tables_of(const Path& image) {
  std::vector<Path> tables = name_tables_of(image);
  for (Path& table : tables) table = image.string() + table.extension().string();
  return tables;
}

std::vector<Path> caches_of(const Path& path) {
  std::vector<Path> files = has_extension(path, ".shp") ? with_endings(path, {".qix"}) : std::vector<Path>();
  for (const char* ending : {".ovr", ".aux.xml", ".msk", ".msk.ovr", ".ovr.aux.xml", "-wal", "-shm", "-journal"})
    files.emplace_back(path.string() + ending);
  return files;
}

}  // namespace tessera::io
