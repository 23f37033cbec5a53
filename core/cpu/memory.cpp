#include "core/cpu/memory.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <optional>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/memory_pool.hpp"

namespace tessera {
namespace {

std::atomic<std::int64_t> byte_limit = 0;

/// The number after the word `key` in one of the kernel's files, or with no key its first word.
std::optional<std::int64_t> figure_in(const char* path, const std::string& key = {}) {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) continue;
  std::int64_t figure = 0;
  return file >> figure ? std::optional(figure) : std::nullopt;
}

std::string amount_text(std::int64_t bytes) {
  return bytes < 1e9 ? text("{:.0f} MB", bytes / 1e6) : text("{:.1f} GB", bytes / 1e9);
}

}  // namespace

std::int64_t available_memory() {
  std::int64_t room = figure_in("/proc/meminfo", "MemAvailable:").value_or(INT64_MAX >> 12) * 1024;
  if (const auto most = figure_in("/sys/fs/cgroup/memory.max"))
    room = std::min(room, *most - figure_in("/sys/fs/cgroup/memory.stat", "anon").value_or(0));
  if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY) {
    room = std::min(
        room, static_cast<std::int64_t>(space.rlim_cur) - figure_in("/proc/self/status", "VmSize:").value_or(0) * 1024);
  }
  room = std::max<std::int64_t>(room, 0) + static_cast<std::int64_t>(plain_memory().idle());
  return byte_limit > 0 ? std::min<std::int64_t>(room, byte_limit) : room;
}

void limit_host_memory(std::int64_t bytes) { byte_limit = bytes; }

void require_memory(std::int64_t bytes, const std::string& remedy) {
  if (const std::int64_t room = available_memory(); bytes > room) {
    throw Error(text("this needs {} of memory and {} is free; {}", amount_text(bytes), amount_text(room), remedy));
  }
}

}  // namespace tessera
