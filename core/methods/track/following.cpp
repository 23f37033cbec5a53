#include "core/methods/track/following.hpp"

#include "core/task/cpu_loops.hpp"

namespace tessera::track {

std::vector<Stretch> stretches_between(const std::vector<int>& keys, int frames, bool cyclic) {
  std::vector<Stretch> stretches;
  const auto add = [&](int from, int end, int step, std::optional<int> to) {
    Stretch stretch{from, {}, to};
    for (int frame = from + step; frame != end; frame += step) stretch.frames.push_back(frame % frames);
    if (!stretch.frames.empty()) stretches.push_back(stretch);
  };
  for (std::size_t i = 0; i + 1 < keys.size(); ++i) add(keys[i], keys[i + 1], 1, keys[i + 1]);
  if (cyclic) {
    add(keys.back(), keys.front() + frames, 1, keys.front());
  } else {
    add(keys.back(), frames, 1, {});
    add(keys.front(), -1, -1, {});
  }
  return stretches;
}

Followed follow_on_cpu(const Problem& problem, Context& context) {
  return follow_on<compute::CpuLoops>(problem, context);
}

}  // namespace tessera::track
