#include "io/formats/common/image_entry.hpp"

#include <fstream>
#include <sstream>

#include "core/cpu/memory.hpp"
#include "io/file/record.hpp"
#include "io/file/versions.hpp"

namespace tessera::io {

namespace fs = std::filesystem;

void note_file(Lineage& lineage, const Path& path) {
  std::vector<std::string> files = lineage.files ? *lineage.files : std::vector<std::string>();
  files.push_back(fs::absolute(path));
  lineage.files = std::make_shared<const std::vector<std::string>>(std::move(files));
}

std::vector<Path> files_in_folder(const Path& folder, bool recursive) {
  std::vector<Path> files;
  std::error_code ignored;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied), end; entry != end;
       ++entry) {
    if (!recursive || entry->path().filename() == versions_name) entry.disable_recursion_pending();
    if (entry->is_regular_file(ignored) && !is_hidden_record(entry->path())) files.push_back(entry->path());
  }
  std::ranges::sort(files);
  return files;
}

Text open_text(const Path& path) {
  return about_file(path, [&] {
    require_memory(static_cast<std::int64_t>(4 * fs::file_size(path)), "check that it is the right file");
    const std::ifstream file(path, std::ios::binary);
    if (!file) throw last_system_error();
    return Text{(std::ostringstream() << file.rdbuf()).str()};
  });
}

}  // namespace tessera::io
