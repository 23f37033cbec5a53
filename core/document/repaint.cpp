#include "core/document/repaint.hpp"

#include <utility>

#include "core/cpu/parallel.hpp"

namespace tessera {
namespace {

using Sums = std::shared_ptr<const std::vector<LabelSums>>;

/// Each run is of one label before and of one after, and holds whichever the layer does not.
class Repaint : public Command {
 public:
  Repaint(LayerId layer, std::vector<Stretch> runs, Sums sums)
      : layer_(layer), runs_(std::move(runs)), sums_(std::move(sums)) {
    runs_.shrink_to_fit();
  }

  void toggle(std::vector<Layer>& layers) override {
    Layer& layer = *std::ranges::find(layers, layer_, &Layer::id);
    std::uint16_t* voxels = layer.image.writable<std::uint16_t>().data();
    for (Stretch& run : runs_) std::fill_n(voxels + run.first, run.count, std::exchange(run.label, voxels[run.first]));
    layer.sums.swap(sums_);
  }

  std::size_t bytes() const override { return runs_.size() * sizeof(Stretch) + sums_->size() * sizeof(LabelSums); }

 private:
  LayerId layer_;
  std::vector<Stretch> runs_;
  Sums sums_;
};

}  // namespace

std::unique_ptr<Command> repaint(const Layer& assigned, const Image& intensities, const std::vector<Stretch>& stretches,
                                 bool only_free) {
  const std::uint16_t* voxels = assigned.image.samples<std::uint16_t>().data();
  std::vector<LabelSums> sums = *assigned.sums;
  std::vector<bool> kept(sums.size(), only_free);
  for (const auto& [label, style] : assigned.styles) {
    if (style.locked && label < kept.size()) kept[label] = true;
  }
  kept[0] = false;
  std::vector<Stretch> runs;
  for (const Stretch& stretch : stretches) {
    const std::int64_t stop = stretch.first + stretch.count;
    for (std::int64_t at = stretch.first, end = at; at < stop; at = end) {
      const Label old = voxels[at];
      while (end < stop && voxels[end] == old) ++end;
      if (old == stretch.label || kept[old]) continue;
      runs.push_back({at, static_cast<std::int32_t>(end - at), stretch.label});
      const LabelSums moved = sum_voxels(intensities, at, end - at);
      if (stretch.label >= sums.size()) sums.resize(stretch.label + std::size_t{1});
      if (old != 0) sums[old] -= moved;
      if (stretch.label != 0) sums[stretch.label] += moved;
    }
  }
  if (runs.empty()) return nullptr;
  return std::make_unique<Repaint>(assigned.id, std::move(runs),
                                   std::make_shared<const std::vector<LabelSums>>(std::move(sums)));
}

std::vector<Stretch> stretches_of(const Layer& layer, const std::map<Label, Label>& becomes) {
  const std::vector<LabelSums>& sums = *layer.sums;
  std::vector<Label> of_shown(layer.grouping.cut ? layer.grouping.cut->regions + std::size_t{1} : sums.size()),
      of_stored(sums.size());
  for (const auto& [label, result] : becomes) {
    if (label < of_shown.size()) of_shown[label] = result;
  }
  LabelSums all;
  for (Label stored = 1; stored < sums.size(); ++stored) {
    of_stored[stored] = of_shown[layer.shown(stored)];
    if (of_stored[stored] != 0) all += sums[stored];
  }
  constexpr std::int64_t grain = 1 << 18;
  std::vector<std::vector<Stretch>> pieces(ceil_div(all.end - all.begin, grain));
  with_labels(layer.image, [&](auto stored) {
    parallel_for(all.end - all.begin, grain, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t at = all.begin + begin, next = at; at < all.begin + end; at = next) {
        const Label label = of_stored[stored[at]];
        while (next < all.begin + end && of_stored[stored[next]] == label) ++next;
        if (label != 0) pieces[begin / grain].push_back({at, static_cast<std::int32_t>(next - at), label});
      }
    });
  });
  std::vector<Stretch> stretches;
  for (const auto& piece : pieces) stretches.insert(stretches.end(), piece.begin(), piece.end());
  return stretches;
}

}  // namespace tessera
