#include "core/methods/prompt/following.hpp"

#include <deque>

#include "core/labels/components.hpp"

namespace tessera::prompt {
namespace {

/// The paper recalls six slices. Two do as well on organs, in half the time.
constexpr std::size_t recalled_slices = 2, recalled_pointers = 15;
constexpr float least_score = 0.5F;

/// What is remembered of the prompted slice, and of the last few on the way from it.
class MemoryBank {
 public:
  MemoryBank(Segmenter& segmenter, const Outline& start)
      : segmenter_(segmenter),
        first_memory_(memory_of(start.tile, start.reading, 1e4F)),
        first_pointer_(start.reading.pointer) {}

  void add(const Tile& tile, const Reading& reading) {
    memories_.push_front(memory_of(tile, reading, 1));
    pointers_.push_front(reading.pointer);
    if (memories_.size() > recalled_slices) memories_.pop_back();
    if (pointers_.size() > recalled_pointers) pointers_.pop_back();
    ++added_;
  }

  /// The object on the next tile.
  Reading find_on(const Tile& tile) const {
    std::vector<std::int64_t> slots{network::sam::prompted_slot};
    for (std::int64_t slot = 0; slot < std::ssize(memories_); ++slot) slots.push_back(slot);
    std::vector distances{static_cast<float>(added_ + 1)};
    for (std::size_t distance = 1; distance <= pointers_.size(); ++distance)
      distances.push_back(static_cast<float>(distance));
    network::Tensors embedded = segmenter_.embedding(tile);
    const network::Tensors inputs{{"embedding", embedded.at("embedding")},
                                  {"memories", stacked(first_memory_, memories_)},
                                  {"slots", network::Tensor::of_integers({std::ssize(slots)}, slots)},
                                  {"pointers", stacked(first_pointer_, pointers_)},
                                  {"distances", network::Tensor::of({std::ssize(distances), 1}, distances)}};
    embedded["embedding"] =
        segmenter_.run(network::sam::memory_attention(tile.side), inputs, {"recalled"}).at("recalled");
    return segmenter_.decode_unprompted(std::move(embedded), tile);
  }

 private:
  /// A mask that was prompted is remembered as certain, by a great `sharpness`.
  network::Tensor memory_of(const Tile& tile, const Reading& reading, float sharpness) const {
    const network::Tensors inputs{{"embedding", segmenter_.embedding(tile).at("embedding")},
                                  {"mask", reading.logits},
                                  {"sharpness", network::Tensor::of({1}, {sharpness})}};
    return segmenter_.run(network::sam::memory_encoder(tile.side), inputs).at("memory");
  }

  static network::Tensor stacked(const network::Tensor& first, const std::deque<network::Tensor>& others) {
    std::vector<float> values(first.floats.begin(), first.floats.end());
    for (const network::Tensor& other : others) values.insert(values.end(), other.floats.begin(), other.floats.end());
    network::Shape shape = first.shape;
    shape[0] += std::ssize(others);
    return network::Tensor::of(shape, std::move(values));
  }

  Segmenter& segmenter_;
  network::Tensor first_memory_, first_pointer_;
  std::deque<network::Tensor> memories_, pointers_;  ///< The latest comes first.
  int added_ = 0;
};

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
