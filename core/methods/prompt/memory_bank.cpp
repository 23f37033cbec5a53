#include "core/methods/prompt/memory_bank.hpp"

namespace tessera::prompt {
namespace {

/// The paper recalls six slices. Two do as well on organs, in half the time.
constexpr std::size_t recalled_slices = 2, recalled_pointers = 15;

/// A mask that was prompted is remembered as certain.
constexpr float certain_sharpness = 1e4F;

network::Tensor stacked(const network::Tensor& first, const std::deque<network::Tensor>& others) {
  std::vector<float> values(first.floats.begin(), first.floats.end());
  for (const network::Tensor& other : others) values.insert(values.end(), other.floats.begin(), other.floats.end());
  network::Shape shape = first.shape;
  shape[0] += std::ssize(others);
  return network::Tensor::of(shape, std::move(values));
}

}  // namespace

MemoryBank::MemoryBank(Segmenter& segmenter, const Outline& start)
    : segmenter_(segmenter),
      first_memory_(memory_of(start.tile, start.reading, certain_sharpness)),
      first_pointer_(start.reading.pointer) {}

network::Tensor MemoryBank::memory_of(const Tile& tile, const Reading& reading, float sharpness) const {
  const network::Tensors inputs{{"embedding", segmenter_.embedding(tile).at("embedding")},
                                {"mask", reading.logits},
                                {"sharpness", network::Tensor::of({1}, {sharpness})}};
  return segmenter_.run(network::sam::memory_encoder(tile.side), inputs).at("memory");
}

void MemoryBank::add(const Tile& tile, const Reading& reading) {
  memories_.push_front(memory_of(tile, reading, 1));
  pointers_.push_front(reading.pointer);
  if (memories_.size() > recalled_slices) memories_.pop_back();
  if (pointers_.size() > recalled_pointers) pointers_.pop_back();
  ++added_;
}

Reading MemoryBank::find_on(const Tile& tile) const {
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

}  // namespace tessera::prompt
