// Loaded into a program, this kills it just before the rename that TESSERA_KILL_AT_RENAME counts, from 1.
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

extern "C" int rename(const char* from, const char* to) noexcept {
  static std::atomic<long> count = 0;
  const char* fatal = std::getenv("TESSERA_KILL_AT_RENAME");
  if (fatal && ++count == std::strtol(fatal, nullptr, 10)) std::raise(SIGKILL);
  return static_cast<int>(syscall(SYS_renameat, AT_FDCWD, from, AT_FDCWD, to));
}
