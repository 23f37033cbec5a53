#include "core/methods/prompt/following.hpp"

#include "core/labels/components.hpp"
#include "core/methods/prompt/memory_bank.hpp"

namespace tessera::prompt {
namespace {

constexpr float least_score = 0.5F;

/// Whether a voxel of one lies over a voxel of the other.
bool lies_over(const Patch& patch, Patch other, int across) {
  other.box.corner[across] = patch.box.corner[across];
  for (std::int64_t row = 0; row < patch.box.size.rows() && patch.box.size.x > 0; ++row) {
    bool found = false;
    patch.voxels.for_each_run(row, [&](int begin, int end) {
      Voxel at = other.box.inner(patch.box.outer(patch.box.size.row_start(row)));
      for (at.x += begin; !found && begin < end; ++at.x, ++begin)
        found = other.box.size.contains(at) && other.voxels.test(at.x, at.y + std::int64_t{other.box.size.y} * at.z);
    });
    if (found) return true;
  }
  return false;
}

}  // namespace

std::map<int, Patch> follow(Segmenter& segmenter, const Outline& start, Through through, Interval reach,
                            const std::function<void(double)>& advanced) {
  const Image& image = segmenter.image();
  const bool in_time = through == Through::frames;
  const int first = in_time ? start.tile.frame : start.tile.slice();
  const int count = in_time ? image.frames() : image.size()[start.tile.across()];
  std::map<int, Patch> found{{first, start.patch}};
  if (through == Through::none || start.patch.box.size.count() == 0) return found;
  const MemoryBank prompted(segmenter, start);
  for (const int way : {1, -1}) {
    MemoryBank bank = prompted;
    for (int at = first + way; at >= 0 && at < count && (in_time || (at >= reach.low && at <= reach.high)); at += way) {
      advanced((way > 0 ? at - first : count - 1.0 - at) / count);
      const Tile tile = in_time ? start.tile.moved(0, at - first) : start.tile.moved(at - first, 0);
      const Reading reading = bank.find_on(tile);
      Patch patch = patch_of(reading.logits.floats, tile, image.size());
      // What is in one frame of a cine is in the next, however faint.
      const bool is_lost = !reading.present || (!in_time && reading.score < least_score);
      if (is_lost || !lies_over(patch, found.at(at - way), tile.across())) break;
      patch.voxels = without_specks(patch.voxels, 0.02);
      found[at] = std::move(patch);
      bank.add(tile, reading);
    }
  }
  return found;
}

}  // namespace tessera::prompt
