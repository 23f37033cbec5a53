#pragma once

#include <malloc.h>

namespace tessera {

/// Has the C library take memory from the system in large steps, and keep a little of what is freed. Each step stops
/// the page faults of all threads, and fresh pages cost more than most passes over them.
/// It is for the start of a program, before there are other threads.
inline void keep_heap_warm() {
  // NOLINTBEGIN(concurrency-mt-unsafe)
  mallopt(M_TOP_PAD, 4 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
  // NOLINTEND(concurrency-mt-unsafe)
}

}  // namespace tessera
