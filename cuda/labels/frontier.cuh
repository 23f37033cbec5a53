#pragma once

// A breadth-first search over face neighbours that stays on the GPU for thousands of steps at a time.
//
// A voxel's claim is the step in which it was reached and a 16-bit note, and the lowest claim holds. So the result
// does not depend on the order of threads, although the order in the queue does.

#include <cooperative_groups.h>

#include "core/task/context.hpp"
#include "cuda/labels/bits.cuh"

namespace tessera::gpu {

constexpr U32 unclaimed = ~0U, note_mask = 0xFFFF;

struct FrontierState {
  U32 begin, end;  ///< The voxels of the queue that the last step reached.
  /// How many each step has added. Three take turns, so that one can be cleared while the others are read and raised.
  U32 added[3];
};

struct Claims {
  U32 *claims, *queue;
  FrontierState* state;

  /// For the voxels that a search starts from, between Frontier's calls.
  __device__ void start_at(U32 voxel, U32 note) const { claim(voxel, 1 << 16 | note, 0, &state->end); }

  __device__ void claim(U32 voxel, U32 claim, U32 first_free, U32* added) const {
    if (claim < atomic_load(claims[voxel]) && atomicMin(claims + voxel, claim) == unclaimed) {
      queue[first_free + atomicAdd(added, 1)] = voxel;
    }
  }
};

constexpr int frontier_threads = 1024;

/// `enter(voxel, offset, face crossed, note of the voxel left)` gives the new voxel's note, or `unclaimed` to stay out.
template <class Enter>
__global__ void __launch_bounds__(frontier_threads)
    search_kernel(Extent size, Claims all, U32 steps, const __grid_constant__ Enter enter) {
  const auto grid = cooperative_groups::this_grid();
  U32 begin = all.state->begin;
  U32 end = all.state->end;
  for (U32 step = 0; step < steps && begin < end; ++step) {
    if (thread_index() == 0) all.state->added[(step + 1) % 3] = 0;
    for (std::int64_t i = thread_index(); i < std::int64_t{end - begin} * face_count; i += thread_count()) {
      const U32 from = atomic_load(all.queue[begin + i / face_count]);
      const int face = static_cast<int>(i % face_count);
      const Voxel to = across_face(voxel_at(size, from), face);
      if (!size.contains(to)) continue;
      const U32 note = enter(to, size.offset(to), face, atomic_load(all.claims[from]) & note_mask);
      if (note != unclaimed) all.claim(size.offset(to), (step + 2) << 16 | note, end, all.state->added + step % 3);
    }
    grid.sync();
    begin = end;
    end += atomic_load(all.state->added[step % 3]);
  }
  grid.sync();
  if (thread_index() == 0) *all.state = {begin, end, {}};
}

/// Makes all claims older than any to come, so that the count of steps can start again.
inline void age_claims(Claims all, U32 count) {
  for_each_index(count, [=] __device__(std::int64_t i) { all.claims[all.queue[i]] &= note_mask; });
}

class Frontier {
 public:
  Frontier() = default;
  explicit Frontier(Extent size) : size_(size), claims_(size.count()), queue_(size.count()), state_(1) {
    claims_.fill_bytes(0xFF);
    state_.fill_bytes(0);
  }

  Claims claims() const { return {claims_.data(), queue_.data(), state_.data()}; }
  U32 claimed() const { return claimed_; }

  /// Makes the next search start from everything claimed so far, or only from the voxels that are started after this.
  void restart(bool from_all) {
    age_claims(claims(), claimed_);
    state_ = DeviceArray<FrontierState>::holding({from_all ? 0 : claimed_, claimed_, {}});
  }

  template <class Enter>
  void search(int steps, Enter enter, const Context& context) {
    constexpr int batch = 8192;
    for (Claims all = claims();; steps -= batch) {
      U32 now = std::min(steps, batch);
      void* arguments[] = {&size_, &all, &now, &enter};
      check(cudaLaunchCooperativeKernel(search_kernel<Enter>, current_device().multiprocessors, frontier_threads,
                                        arguments, 0, current_device().stream));
      const FrontierState state = state_.read();
      claimed_ = state.end;
      if (steps <= batch || state.begin == state.end) return;
      context.check();
      age_claims(all, claimed_);
    }
  }

 private:
  Extent size_;
  DeviceArray<U32> claims_, queue_;
  DeviceArray<FrontierState> state_;
  U32 claimed_ = 0;
};

}  // namespace tessera::gpu
