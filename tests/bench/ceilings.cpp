#include "tests/bench/ceilings.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "core/base/stopwatch.hpp"
#include "core/compute/buffer.hpp"
#include "core/cpu/parallel.hpp"
#include "core/cpu/vectorised.hpp"

namespace tessera::bench {
namespace {

constexpr int chains = 128, chain_length = 1 << 15;

TESSERA_VECTORISED float multiply_and_add(float start) {
  std::array<float, chains> values{};
  for (int i = 0; i < chains; ++i) values[i] = start + static_cast<float>(i) / chains;
  for (int step = 0; step < chain_length; step += 8) {
    for (float& value : values) {
      for (int i = 0; i < 8; ++i) value = std::fma(value, value, -0.5F);
    }
    // Keeps the compiler from running one chain after another.
    asm volatile("" : : "r"(values.data()) : "memory");
  }
  return std::ranges::max(values);
}

double fastest_seconds(int threads, const std::function<void()>& work) {
  double fastest = INFINITY;
  with_threads(threads, [&] {
    for (int run = 0; run < 5; ++run) {
      const Stopwatch watch;
      work();
      fastest = std::min(fastest, watch.milliseconds() / 1000);
    }
  });
  return fastest;
}

}  // namespace

Ceilings cpu_ceilings(int threads) {
  constexpr std::int64_t bytes = 1 << 29;
  const Scratch<char> from(bytes);
  const Scratch<char> to(bytes);
  std::ranges::fill(from.span(), 1);
  std::vector<float> results(64 * threads);
  const double copying = fastest_seconds(threads, [&] { parallel_copy(to.data(), from.data(), bytes); });
  const double computing = fastest_seconds(threads, [&] {
    parallel_for(std::ssize(results), 1,
                 [&](std::int64_t i, std::int64_t) { results[i] = multiply_and_add(results[i]); });
  });
  return {2.0 * bytes / copying, 2.0 * chains * chain_length * static_cast<double>(results.size()) / computing};
}

}  // namespace tessera::bench
