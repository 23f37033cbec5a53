#include "core/methods/prompt/following.hpp"

#include "core/cpu/parallel.hpp"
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

/// Finds the object on the next tile and remembers it. Nothing if it is lost there.
std::optional<Patch> step_to(const Tile& tile, const Patch& last, MemoryBank& bank, float least, Extent image) {
  const Reading reading = bank.find_on(tile);
  if (!reading.present || reading.score < least) return {};
  std::optional<Patch> found;
  const auto draw = [&] {
    Patch patch = patch_of(reading.logits.floats, tile, image);
    if (!lies_over(patch, last, tile.across())) return;
    found = {patch.box, without_specks(patch.voxels, 0.02)};
  };
  side_by_side({[&] { bank.add(tile, reading); }, draw});
  return found;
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
  const auto tile_at = [&](int at) -> std::optional<Tile> {
    if (at < 0 || at >= count || (!in_time && (at < reach.low || at > reach.high))) return {};
    return in_time ? start.tile.moved(0, at - first) : start.tile.moved(at - first, 0);
  };
  // What is in one frame of a cine is in the next, however faint.
  const float least = in_time ? 0 : least_score;
  const MemoryBank prompted(segmenter, start);
  for (const int way : {1, -1}) {
    MemoryBank bank = prompted;
    for (int at = first + way; const std::optional<Tile> tile = tile_at(at); at += way) {
      advanced((way > 0 ? at - first : count - 1.0 - at) / count);
      std::optional<Patch> patch;
      segmenter.looking_ahead(tile_at(at + way),
                              [&] { patch = step_to(*tile, found.at(at - way), bank, least, image.size()); });
      if (!patch) break;
      found[at] = std::move(*patch);
    }
  }
  return found;
}

}  // namespace tessera::prompt
