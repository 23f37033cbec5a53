#include "io/file/versions.hpp"

#include "io/file/destination.hpp"
#include "io/file/placing.hpp"
#include "io/file/transaction.hpp"

namespace tessera::io {

Path keep_version(const Path& file, const std::vector<Path>& companions) {
  namespace fs = std::filesystem;
  const auto folder_numbered = [&](int number) { return folder_of(file) / versions_name / std::to_string(number); };
  int number = 1;
  while (fs::exists(folder_numbered(number) / file.filename())) ++number;
  const Path folder = folder_numbered(number);
  about_file(folder, [&] { fs::create_directories(folder); });
  Destination(folder / file.filename()).together([&](const Destination& to) {
    const auto copy = [&](const Path& original) {
      to.transaction().ownership().permit(original.filename());
      to.companion(original).write([&](const Path& staged) {
        fs::copy_file(original, staged);
        sync_file(staged);
      });
    };
    for (const Path& companion : companions) {
      if (fs::is_regular_file(companion)) copy(companion);
    }
    copy(file);
  });
  return folder / file.filename();
}

}  // namespace tessera::io
