#include "core/methods/prompt/following.hpp"

#include "core/cpu/parallel.hpp"
#include "core/labels/components.hpp"
#include "core/methods/prompt/memory_bank.hpp"

namespace tessera::prompt {
namespace {

constexpr float least_score = 0.5F;

/// How large a patch is, and what share of it lies over another in the slice before.
struct Overlap {
  std::int64_t voxels = 0;
  double share = 0;
};

Overlap overlap_with(const Patch& patch, Patch other, int across) {
  other.box.corner[across] = patch.box.corner[across];
  std::int64_t all = 0;
  std::int64_t shared = 0;
  for (std::int64_t row = 0; row < patch.box.size.rows() && patch.box.size.x > 0; ++row) {
    patch.voxels.for_each_run(row, [&](int begin, int end) {
      all += end - begin;
      Voxel at = other.box.inner(patch.box.outer(patch.box.size.row_start(row)));
      for (at.x += begin; begin < end; ++at.x, ++begin)
        shared += other.box.size.contains(at) && other.voxels.test(at.x, at.y + std::int64_t{other.box.size.y} * at.z)
                      ? 1
                      : 0;
    });
  }
  return {all, all > 0 ? static_cast<double>(shared) / static_cast<double>(all) : 0};
}

/// Goes one way from the slice or frame that was prompted.
class Walk {
 public:
  Walk(MemoryBank bank, const Outline& start, Through through, Extent image)
      : bank_(std::move(bank)),
        in_time_(through == Through::frames),
        image_(image),
        last_(start.patch),
        areas_{overlap_with(last_, last_, start.tile.across()).voxels} {}

  /// Finds the object on the next tile and remembers it. Returns false if it is lost there.
  bool step_to(const Tile& tile) {
    const Reading reading = bank_.find_on(tile);
    // What is in one frame of a cine is in the next, however faint.
    if (!reading.present || (!in_time_ && reading.score < least_score)) return false;
    Patch patch;
    Overlap overlap;
    const auto draw = [&] {
      patch = patch_of(reading.logits.floats, tile, image_);
      if (patch.box.size.count() > 0) patch.voxels = without_specks(patch.voxels, 0.02);
      overlap = overlap_with(patch, last_, tile.across());
    };
    side_by_side({[&] { bank_.add(tile, reading); }, draw});
    if (overlap.share == 0 || has_jumped(overlap)) return false;
    last_ = std::move(patch);
    areas_.push_back(overlap.voxels);
    return true;
  }

  const Patch& last() const { return last_; }

  /// An organ that has narrowed to a half soon ends. If it went on for long, this is how many steps it took to there.
  std::optional<int> steps_to_neck() const {
    const auto widest = std::ranges::max_element(areas_);
    const auto neck = std::find_if(widest, areas_.end(), [&](std::int64_t area) { return 2 * area < *widest; });
    const std::int64_t beyond = areas_.end() - neck - 1;
    const bool goes_on = !in_time_ && beyond >= 4 && 4 * beyond > 3 * (neck - widest);
    return goes_on ? std::optional(static_cast<int>(neck - areas_.begin())) : std::nullopt;
  }

 private:
  /// Where an organ ends, the network takes a neighbour that looks like it. An organ that has begun to narrow does not
  /// suddenly spread over new ground.
  bool has_jumped(Overlap next) const {
    return !in_time_ && next.share < 0.6 && areas_.back() < std::ranges::max(areas_);
  }

  MemoryBank bank_;
  bool in_time_;
  Extent image_;
  Patch last_;
  std::vector<std::int64_t> areas_;
};

}  // namespace

Followed follow(Segmenter& segmenter, const Outline& start, Through through, Interval reach,
                const std::function<void(double)>& advanced) {
  const Image& image = segmenter.image();
  const bool in_time = through == Through::frames;
  const int first = in_time ? start.tile.frame : start.tile.slice();
  const int count = in_time ? image.frames() : image.size()[start.tile.across()];
  Followed found{{{first, start.patch}}};
  if (through == Through::none || start.patch.box.size.count() == 0) return found;
  const auto tile_at = [&](int at) -> std::optional<Tile> {
    if (at < 0 || at >= count || (!in_time && (at < reach.low || at > reach.high))) return {};
    return in_time ? start.tile.moved(0, at - first) : start.tile.moved(at - first, 0);
  };
  const MemoryBank prompted(segmenter, start);
  for (const int way : {1, -1}) {
    Walk walk(prompted, start, through, image.size());
    for (int at = first + way; const std::optional<Tile> tile = tile_at(at); at += way) {
      advanced((way > 0 ? at - first : count - 1.0 - at) / count);
      bool is_there = false;
      segmenter.looking_ahead(tile_at(at + way), [&] { is_there = walk.step_to(*tile); });
      if (!is_there) break;
      found.outlines[at] = walk.last();
    }
    if (const std::optional<int> steps = walk.steps_to_neck()) found.necks.push_back(first + way * *steps);
  }
  return found;
}

}  // namespace tessera::prompt
