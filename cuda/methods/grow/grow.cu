#include "core/methods/grow/backend.hpp"
#include "cuda/backends.hpp"
#include "cuda/labels/frontier.cuh"
#include "cuda/runtime/session.hpp"

namespace tessera::gpu {
namespace {

using namespace grow;

void mark_range(BitGrid grid, SampleView image, Interval range, U32* bits) {
  const auto low = static_cast<float>(range.low);
  const auto high = static_cast<float>(range.high);
  pack_bits(grid, bits, [=] __device__(std::int64_t voxel) {
    const float value = image.at(voxel);
    return value >= low && value <= high;
  });
}

void split_by_erosion(BitGrid grid, int erosion, const U32* whole, U32* core, U32* thin) {
  const DeviceArray<U32> spare(grid.words());
  // The buffers take turns, in such a way that the last step lands in `to`.
  const auto repeat = [&](auto step, const U32* from, U32* to) {
    for (int left = erosion; left > 0; --left) {
      U32* target = left % 2 == 1 ? to : spare.data();
      step(grid, from, target);
      from = target;
    }
  };
  repeat(erode_bits, whole, core);
  repeat(dilate_bits, core, thin);
  for_each_index(grid.words(), [=] __device__(std::int64_t i) { thin[i] = whole[i] & ~thin[i]; });
}

/// Keeps, of the set in `bits`, the parts that hold a start, and counts their voxels.
void keep_started_parts(BitGrid grid, U32* bits, const DeviceArray<Start>& starts, U32* count) {
  const DeviceArray<U32> parents(grid.size.count());
  const DeviceArray<U32> chosen_roots(ceil_div<std::int64_t>(grid.size.count(), 32));
  const AtomicUnionFind sets{parents.data()};
  join_components(grid, bits, sets);
  chosen_roots.fill_bytes(0);
  U32* chosen = chosen_roots.data();
  for_each_index(starts.size(), [=, all = starts.data()] __device__(std::int64_t i) {
    const Voxel at = all[i].at;
    const U32 root = sets.find(grid.size.offset(at) - at.x % 32 + run_start(bits[grid.word_of(at)], at.x % 32));
    atomicOr(chosen + root / 32, 1U << root % 32);
  });
  for_each_index(ceil_div<std::int64_t>(grid.words(), warp_size) * warp_size, [=] __device__(std::int64_t word) {
    U32 kept = 0;
    for (U32 left = word < grid.words() ? bits[word] : 0; left != 0;) {
      const U32 root = sets.find(grid.size.offset(grid.first_voxel(word)) + lowest_bit(left));
      const U32 rest = left & (left + (left & -left));  // Adding a run's lowest bit carries through the run.
      if ((chosen[root / 32] >> root % 32 & 1) != 0) kept |= left ^ rest;
      left = rest;
    }
    if (word < grid.words()) bits[word] = kept;
    const int voxels = warp_sum(__popc(kept));
    if (lane() == 0 && voxels > 0) atomicAdd(count, voxels);
  });
}

struct LabelWriter {
  void* labels;
  bool wide;

  __device__ void operator()(std::int64_t voxel, Label label) const {
    wide ? void(static_cast<std::uint16_t*>(labels)[voxel] = label)
         : void(static_cast<std::uint8_t*>(labels)[voxel] = label);
  }
};

void write_bits(BitGrid grid, const U32* bits, Label label, LabelWriter write) {
  for_each_index(grid.words(), [=] __device__(std::int64_t word) {
    if (bits[word] == 0) return;
    const std::int64_t first = grid.size.offset(grid.first_voxel(word));
    if (!write.wide && grid.size.x % 4 == 0) {
      // Four voxels at a time: the product moves each of their bits into a byte of its own.
      auto* fours = static_cast<U32*>(write.labels) + first / 4;
      for (U32 left = bits[word]; left != 0; left >>= 4) *fours++ = ((left & 0xF) * 0x00204081 & 0x01010101) * label;
    } else {
      for (U32 left = bits[word]; left != 0; left &= left - 1) write(first + lowest_bit(left), label);
    }
  });
}

void start_fronts(Claims claims, Extent size, const DeviceArray<Start>& starts) {
  for_each_index(starts.size(), [=, all = starts.data()] __device__(std::int64_t i) {
    claims.start_at(size.offset(all[i].at), all[i].front);
  });
}

/// A voxel's note is the front that holds it.
struct EnterRange {
  BitGrid grid;
  const U32* parts;
  std::int64_t range_stride;
  const Front* fronts;

  __device__ U32 operator()(Voxel to, std::int64_t /*offset*/, int /*face*/, U32 front) const {
    return grid.test(parts + fronts[front].range * range_stride, to) ? front : unclaimed;
  }
};

void write_claims(Claims claims, U32 count, const Front* fronts, LabelWriter write) {
  for_each_index(count, [=] __device__(std::int64_t i) {
    write(claims.queue[i], fronts[claims.claims[claims.queue[i]] & note_mask].label);
  });
}

class GrowBackend : public Backend {
 public:
  explicit GrowBackend(Context& context) : session_(context) {}

  void load(const Image& image, const std::vector<Interval>& ranges, int erosion,
            const std::vector<Front>& fronts) override {
    grid_ = BitGrid(image.size());
    range_stride_ = grid_.words() * (erosion > 0 ? 3 : 1);
    // The labels, and a claim and a place in the queue for each voxel.
    require_room(stored_bytes(image) + 10 * image.size().count() + 4 * range_stride_ * std::ssize(ranges));
    const SampleView view = session_.upload(image);
    first_label_ = fronts[0].label;
    fronts_ = DeviceArray<Front>(fronts);
    result_.labels = Image::deferred(label_type(fronts.back().label), image.size(), image.geometry());
    parts_ = DeviceArray<U32>(range_stride_ * std::ssize(ranges));
    for (std::int64_t i = 0; i < std::ssize(ranges); ++i) {
      U32* whole = parts_.data() + i * range_stride_;
      mark_range(grid_, view, ranges[i], whole);
      if (erosion > 0) split_by_erosion(grid_, erosion, whole, whole + grid_.words(), whole + 2 * grid_.words());
    }
  }

  Result connect(const std::vector<Start>& starts) override {
    const auto count = DeviceArray<U32>::holding(0);
    keep_started_parts(grid_, parts_.data(), DeviceArray<Start>(starts), count.data());
    write_labels([&](LabelWriter write) { write_bits(grid_, parts_.data(), first_label_, write); });
    result_.voxels = count.read();
    return result_;
  }

  void advance(const std::vector<Start>& starts, Part part, int steps) override {
    if (!frontier_) frontier_.emplace(grid_.size);
    frontier_->restart(starts.empty());
    start_fronts(frontier_->claims(), grid_.size, DeviceArray<Start>(starts));
    const U32* parts = parts_.data() + static_cast<int>(part) * grid_.words();
    frontier_->search(steps, EnterRange{grid_, parts, range_stride_, fronts_.data()}, session_.context());
  }

  Result write() override {
    write_labels(
        [&](LabelWriter write) { write_claims(frontier_->claims(), frontier_->claimed(), fronts_.data(), write); });
    result_.voxels = frontier_->claimed();
    return result_;
  }

 private:
  template <class Fill>
  void write_labels(const Fill& fill) {
    DeviceArray<std::byte> labels(static_cast<std::int64_t>(result_.labels.byte_count()));
    labels.fill_bytes(0);
    fill(LabelWriter{labels.data(), result_.labels.type() == SampleType::uint16});
    session_.hand_over(std::move(labels), result_.labels);
  }

  Session session_;
  BitGrid grid_;
  Label first_label_ = 0;
  DeviceArray<Front> fronts_;
  DeviceArray<U32> parts_;  ///< By range, Part and word.
  std::int64_t range_stride_ = 0;
  std::optional<Frontier> frontier_;
  Result result_;
};

}  // namespace

std::unique_ptr<grow::Backend> grow_backend(Context& context) { return std::make_unique<GrowBackend>(context); }

}  // namespace tessera::gpu
