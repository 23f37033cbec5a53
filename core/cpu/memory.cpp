#include "core/cpu/memory.hpp"

#include <sys/resource.h>

#include <algorithm>

#include <fstream>
#include <optional>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/memory_pool.hpp"

namespace tessera {
namespace {

/// The number after the word `key` in one of the kernel's files, or with no key its first word.
std::optional<std::int64_t> figure_in(const char* path, const std::string& key = {}) {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) continue;
  std::int64_t figure = 0;
  return file >> figure ? std::optional(figure) : std::nullopt;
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
  const Meter::Reading meter = host_memory().read();
  return std::clamp<std::int64_t>(meter.limit - meter.in_use, 0, room);
}

Meter& host_memory() {
  // Never destroyed, because images in other static objects may outlive it.
  static auto& meter = *new Meter;
  return meter;
}

void require_memory(std::int64_t bytes, const std::string& remedy) {
  if (const std::int64_t room = available_memory(); bytes > room) {
    if (const Meter::Reading meter = host_memory().read(); bytes > meter.limit - meter.in_use) {
      throw Error(text("this needs {} of memory and the limit is {}; raise it, or {}",
                       bytes_text(meter.in_use + bytes + bytes / 100), bytes_text(meter.limit), remedy));
    }
    throw Error(text("this needs {} of memory and {} is free; {}", bytes_text(bytes), bytes_text(room), remedy));
  }
  host_memory().announce(bytes);
  // What the pool keeps for later would count against a limit too.
  if (host_memory().read().limit < INT64_MAX) plain_memory().release_idle();
}

}  // namespace tessera
