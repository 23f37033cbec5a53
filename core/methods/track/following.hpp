// Carrying labels along the flows, written once for either device.
#pragma once

#include "core/compute/morphology.hpp"
#include "core/cpu/parallel.hpp"
#include "core/methods/track/pyramid.hpp"

namespace tessera::track {

/// The frames after a key frame, up to the next or to an end of the cine, which may be its start.
struct Stretch {
  int from = 0;
  std::vector<int> frames;  ///< In the order in which they are reached.
  std::optional<int> to{};
};

/// Together they hold every frame that is no key frame, once.
std::vector<Stretch> stretches_between(const std::vector<int>& keys, int frames, bool cyclic);

/// For each label the signed distance to its border, which is negative inside.
template <class Loops>
Stack<Loops> signed_distances(Loops& loops, const Image& key, const Problem& problem) {
  const Lattice lattice = problem.lattice;
  const SampleView numbers = loops.upload(key);
  const Vec3 spacing{1, lattice.spacing.y / lattice.spacing.x,
                     lattice.through_plane ? lattice.spacing.z / lattice.spacing.x : INFINITY};
  const auto reach = static_cast<float>(16 * lattice.shrink.x);
  Stack<Loops> all(lattice.size, problem.labels, lattice.through_plane);
  const StackView distances = all;
  for (int label = 0; label < problem.labels; ++label) {
    const auto number = static_cast<float>(label + 1);
    const auto set = compute::where(
        loops, lattice.size, [=] TESSERA_BODY(Voxel at) { return numbers.at(lattice.stored_offset(at)) == number; });
    const auto all_outer = compute::squared_distances(loops, set, true, spacing, reach);
    const auto all_inner = compute::squared_distances(loops, set, false, spacing, reach);
    const compute::VolumeView<float> outer = all_outer;
    const compute::VolumeView<float> inner = all_inner;
    loops.each(lattice.size, [=] TESSERA_BODY(Voxel at) {
      const float distance = smaller(sqrtf(larger(outer[at], inner[at])), reach) - 0.5F;
      distances.at(label, at) = outer[at] > 0 ? distance : -distance;
    });
  }
  return all;
}

/// For each of `frames` in turn, the field that leads from it back through those before it to the key frame.
template <class Loops>
Stack<Loops> ways_back(Loops& loops, const std::vector<Level<Loops>>& levels, int key, const std::vector<int>& frames,
                       const std::function<void(int pairs)>& advance) {
  const StackView finest = levels[0].frames;
  const int count = static_cast<int>(frames.size());
  // The host takes as many pairs as stay in its caches.
  const std::int64_t voxels_at_once = Loops::on_host ? threads_in_use() << 16 : 1 << 24;
  const int at_once = static_cast<int>(std::max<std::int64_t>(1, voxels_at_once / finest.size.count()));
  const Stack<Loops> all_ways(finest.size, count * finest.components(), finest.through_plane);
  const StackView ways = all_ways;
  for (int first = 0; first < count; first += at_once) {
    std::vector<Pair> pairs;
    for (int i = first; i < std::min(count, first + at_once); ++i)
      pairs.push_back({frames[i], i > 0 ? frames[i - 1] : key});
    const Stack<Loops> all_flows = flows_of(loops, levels, pairs);
    const StackView flows = all_flows;
    for (int pair = 0; pair < std::ssize(pairs); ++pair) {
      const int way = first + pair;
      loops.each(
          finest.size,
          [=] TESSERA_BODY(Voxel at) {
            const Float3 step = flows.vector(pair, at);
            ways.set_vector(way, at, way > 0 ? step + ways.sample_vector(way - 1, position_of(at) + step) : step);
          },
          4);
    }
    advance(static_cast<int>(pairs.size()));
  }
  // A border that is drawn is smoother than the flow of the texture beside it.
  return blurred(loops, ways, 1.2, levels[0].sides);
}

/// One key frame's labels as the frames of a stretch see them.
struct Side {
  StackView distances, ways;

  /// Where a voxel of the lattice came from.
  TESSERA_HD Float3 origin(int way, Voxel at, Voxel shrink) const {
    const Float3 cell = position_of(shrink);
    const Float3 centre = position_of(at) + Float3{0.5F, 0.5F, 0.5F};
    const Float3 coarse{centre.x / cell.x - 0.5F, centre.y / cell.y - 0.5F, centre.z / cell.z - 0.5F};
    return position_of(at) + ways.sample_vector(way, coarse) * cell;
  }
};

/// The label whose signed distance is the least, if any is negative.
struct Nearest {
  int number = 0;
  float distance = 0;

  TESSERA_HD void offer(int label, float own) {
    if (own < distance) *this = {label + 1, own};
  }
};

/// Labels one voxel of each frame of a stretch.
struct Painter {
  Lattice lattice;
  Side from, to;  ///< The second has no data unless the stretch ends in a key frame.
  compute::VolumeView<int> frames;
  std::uint8_t* labels;
  std::int64_t* disputed;

  TESSERA_BODY void operator()(Voxel tall) const {
    const int count = frames.size.x;
    const int way = tall.z / lattice.size.z;
    const Voxel at{tall.x, tall.y, tall.z - way * lattice.size.z};
    const bool has_both = to.ways.data != nullptr;
    const Between earlier = from.distances.between(from.origin(way, at, lattice.shrink));
    const Between later = has_both ? to.distances.between(to.origin(count - 1 - way, at, lattice.shrink)) : earlier;
    const float share = static_cast<float>(way + 1) / static_cast<float>(count + 1);
    Nearest by_first;
    Nearest by_second;
    Nearest blended;
    for (int label = 0; label < from.distances.count; ++label) {
      const float first = earlier.in(from.distances.grid(label));
      const float second = has_both ? later.in(to.distances.grid(label)) : first;
      by_first.offer(label, first);
      by_second.offer(label, second);
      blended.offer(label, first + (second - first) * share);
    }
    const int frame = frames.data[way];
    labels[frame * lattice.size.count() + lattice.stored_offset(at)] = static_cast<std::uint8_t>(blended.number);
    if (by_first.number != by_second.number) atomic_add(disputed[frame], 1);
  }
};

template <class Loops>
Followed follow_on(const Problem& problem, Context& context) {
  Loops loops(context);
  const Lattice& lattice = problem.lattice;
  const int frames = problem.cine.frames();
  const std::int64_t voxels = lattice.size.count();
  loops.require(48 * lattice.coarse().count() * (frames + 2) + voxels * (frames + 16 + 8 * problem.labels),
                stored_bytes(problem.cine), voxels * frames);
  const std::vector<Level<Loops>> levels = pyramid_of(loops, problem.cine, lattice);
  Followed followed;
  followed.cyclic = is_cyclic(loops, levels[std::min<std::size_t>(1, levels.size() - 1)].frames);
  std::vector<int> keys;
  for (const auto& key : problem.keys) keys.push_back(key.first);
  const std::vector<Stretch> stretches = stretches_between(keys, frames, followed.cyclic);
  double pairs = 0;
  double done = 0;
  for (const Stretch& stretch : stretches) pairs += static_cast<double>(stretch.frames.size()) * (stretch.to ? 2 : 1);
  const auto advance = [&](int more) {
    done += more;
    context.report("Tracking", done / pairs);
  };

  auto labels = compute::zeros<std::uint8_t>(loops, {lattice.stored.x, lattice.stored.y, lattice.stored.z * frames});
  const auto disputed = compute::zeros<std::int64_t>(loops, {frames});
  for (const Stretch& stretch : stretches) {
    const Stack<Loops> first = signed_distances(loops, problem.keys.at(stretch.from), problem);
    const Stack<Loops> forward = ways_back(loops, levels, stretch.from, stretch.frames, advance);
    Stack<Loops> second;
    Stack<Loops> backward;
    if (stretch.to) {
      second = signed_distances(loops, problem.keys.at(*stretch.to), problem);
      backward = ways_back(loops, levels, *stretch.to, {stretch.frames.rbegin(), stretch.frames.rend()}, advance);
    }
    const auto reached = compute::copy_of(loops, stretch.frames);
    loops.each({lattice.size.x, lattice.size.y, lattice.size.z * reached.size.x},
               Painter{lattice, {first, forward}, {second, backward}, reached, labels.data, disputed.data}, 8);
  }
  followed.disputed = compute::read_back<std::int64_t>(loops, disputed);
  followed.labels = Image::deferred(SampleType::uint8, lattice.stored, problem.cine.geometry(), 1, frames);
  loops.hand_over(std::move(labels.array), followed.labels);
  return followed;
}

}  // namespace tessera::track
