#include "io/file/temporary.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <map>
#include <mutex>
#include <random>
#include <set>

#include "core/base/text.hpp"

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

bool is_temporary_name(const Path& name) {
  return name.string().starts_with(".tessera-") && name.extension() == ".part";
}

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

/// The first error number of each Temporary that has had one, by its name.
struct FailedWrites {
  std::mutex mutex;
  std::map<Path, int> causes;
};

FailedWrites& failed_writes() {
  static FailedWrites only;
  return only;
}

}  // namespace

Temporary::Temporary(const Path& folder)
    : path_(folder / text(".tessera-{:08x}-{}-{:08x}.part", machine_id(), getpid(), std::random_device()())) {
  sweep_once(folder);
}

Temporary::~Temporary() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  const std::scoped_lock lock(failed_writes().mutex);
  failed_writes().causes.erase(path_.filename());
}

Path Temporary::make_folder(const std::string& name) const {
  if (mkdir(path_.c_str(), S_IRWXU) != 0 && errno != EEXIST) throw last_system_error();
  fs::create_directory(path_ / name);
  return path_ / name;
}

void Temporary::require_no_failed_write() const {
  const std::scoped_lock lock(failed_writes().mutex);
  if (const auto cause = failed_writes().causes.find(path_.filename()); cause != failed_writes().causes.end())
    throw Error(std::generic_category().message(cause->second));
}

void note_failed_write(const Path& file, int error_number) {
  const std::scoped_lock lock(failed_writes().mutex);
  for (const Path& name : file) {
    if (is_temporary_name(name)) failed_writes().causes.emplace(name, error_number);
  }
}

void remove_partial_files(const Path& folder) {
  std::error_code ignored;
  for (const Path& file : std::vector<Path>(fs::directory_iterator(folder, ignored), {})) {
    if (is_temporary_name(file.filename()) && is_abandoned(file)) fs::remove_all(file, ignored);
  }
}

}  // namespace tessera::io
