#include "core/document/repaint.hpp"

#include "core/cpu/parallel.hpp"
#include "core/document/frames.hpp"

namespace tessera {
namespace {

constexpr std::int64_t runs_per_piece = 2048;

/// Each run is of one label before and of one after, and holds whichever the layer does not.
class Repaint : public Command {
 public:
  Repaint(LayerId layer, std::vector<LabelRun> runs, std::shared_ptr<const Statistics> statistics)
      : layer_(layer), runs_(std::move(runs)), statistics_(std::move(statistics)) {
    runs_.shrink_to_fit();
  }

  Change toggle(std::vector<Layer>& layers) override {
    Layer& layer = *std::ranges::find(layers, layer_, &Layer::id);
    std::uint16_t* voxels = layer.image.writable<std::uint16_t>().data();
    parallel_for(std::ssize(runs_), runs_per_piece, [&](std::int64_t begin, std::int64_t end) {
      for (LabelRun& run : std::span(runs_).subspan(begin, end - begin)) {
        const Label replaced = voxels[run.first];
        std::fill_n(voxels + run.first, run.count, run.label);
        run.label = replaced;
      }
    });
    layer.as<Labelling>()->statistics.swap(statistics_);
    return Change::labels;
  }

  LayerId layer() const override { return layer_; }
  std::size_t bytes() const override { return runs_.size() * sizeof(LabelRun) + statistics_->sums.bytes(); }

 private:
  LayerId layer_;
  std::vector<LabelRun> runs_;
  std::shared_ptr<const Statistics> statistics_;
};

/// The same for the frame that labels with frames hold, which becomes a key frame. It keeps the frames as they were,
/// since those that are tracked may change in between.
class RepaintFrame : public Command {
 public:
  RepaintFrame(std::unique_ptr<Repaint> repaint, int frame)
      : layer_(repaint->layer()), frame_(frame), first_(std::move(repaint)) {}

  Change toggle(std::vector<Layer>& layers) override {
    Layer& layer = *std::ranges::find(layers, layer_, &Layer::id);
    if (!first_) {
      layer.as<Labelling>()->frames.swap(other_);
      return Change::labels;
    }
    std::exchange(first_, {})->toggle(layers);
    LabelFrames frames = *layer.label_frames();
    frames.draw(frame_, runs_of(layer.image));
    other_ = std::exchange(layer.as<Labelling>()->frames, std::make_shared<const LabelFrames>(std::move(frames)));
    note_held(layer, frame_);
    return Change::labels;
  }

  LayerId layer() const override { return layer_; }
  std::optional<int> frame() const override { return frame_; }
  std::size_t bytes() const override {
    const std::size_t replaced = other_->tracking == LabelFrames::Tracking::none ? 1 : other_->frames.size();
    return replaced * other_->frames[frame_]->size() * sizeof(LabelRun);
  }
  bool covers(const Command& later) const override { return later.layer() == layer_ && later.frame() == frame_; }

 private:
  LayerId layer_;
  int frame_;
  std::unique_ptr<Repaint> first_;
  std::shared_ptr<const LabelFrames> other_;
};

/// The runs that change among some stretches, and the sums that labels lose and gain by them.
struct Moves {
  std::vector<LabelRun> runs;
  std::map<Label, LabelSums> lost, gained;
};

Moves moves_in(std::span<const LabelRun> stretches, const Layer& layer, const std::vector<bool>& kept) {
  const std::uint16_t* voxels = layer.image.samples<std::uint16_t>().data();
  Moves moves;
  for (const LabelRun& stretch : stretches) {
    const std::int64_t stop = stretch.first + stretch.count;
    for (std::int64_t at = stretch.first, end = at; at < stop; at = end) {
      const Label old = voxels[at];
      while (end < stop && voxels[end] == old) ++end;
      if (old == stretch.label || kept[old]) continue;
      moves.runs.push_back({at, static_cast<std::int32_t>(end - at), stretch.label});
      const LabelSums moved = sum_voxels(layer.statistics().of.image, at, end - at);
      if (old != 0) moves.lost[old] += moved;
      if (stretch.label != 0) moves.gained[stretch.label] += moved;
    }
  }
  return moves;
}

}  // namespace

void repaint(Document& document, const Layer& layer, const Runs& stretches, bool only_free) {
  std::vector<bool> kept(max_seed_label + 1, only_free);
  for (const auto& [label, style] : layer.styles()) {
    if (style.locked) kept.at(label) = true;
  }
  kept[0] = false;

  std::vector<Moves> pieces(ceil_div(std::ssize(stretches), runs_per_piece));
  parallel_for(std::ssize(stretches), runs_per_piece, [&](std::int64_t begin, std::int64_t end) {
    pieces[begin / runs_per_piece] = moves_in(std::span(stretches).subspan(begin, end - begin), layer, kept);
  });
  std::vector<LabelRun> runs;
  Statistics statistics = layer.statistics();
  for (const Moves& moves : pieces) {
    runs.insert(runs.end(), moves.runs.begin(), moves.runs.end());
    for (const auto& [label, sums] : moves.lost) statistics.sums[label] -= sums;
    for (const auto& [label, sums] : moves.gained) statistics.sums[label] += sums;
  }
  if (runs.empty()) return;
  auto change =
      std::make_unique<Repaint>(layer.id, std::move(runs), std::make_shared<const Statistics>(std::move(statistics)));
  if (layer.label_frames())
    return document.apply({}, std::make_unique<RepaintFrame>(std::move(change), layer.as<Labelling>()->held.index));
  const std::optional<int> shown = measured_on(*document.find(layer.source)).frame;
  if (shown != layer.as<Labelling>()->drawn_frame) document.set({}, layer.id, &Labelling::drawn_frame, shown);
  document.apply({}, std::move(change));
}

void erase_runs(Document& document, const Layer& layer, Runs stretches) {
  for (LabelRun& stretch : stretches) stretch.label = 0;
  repaint(document, layer, stretches);
}

std::vector<LabelRun> stretches_of(const Layer& layer, const std::map<Label, Label>& becomes) {
  ByLabel<Label> of_shown;
  ByLabel<Label> of_stored;
  for (const auto& [label, result] : becomes) of_shown[label] = result;
  LabelSums all;
  layer.statistics().sums.for_each([&, shown = layer.shown()](Label stored, const LabelSums& sums) {
    const Label result = sums.voxels > 0 ? of_shown.of(shown(stored)) : 0;
    of_stored[stored] = result;
    if (result != 0) all += sums;
  });

  constexpr std::int64_t grain = 1 << 18;
  std::vector<std::vector<LabelRun>> pieces(ceil_div(all.end - all.begin, grain));
  with_labels(layer.image, [&](auto stored) {
    parallel_for(all.end - all.begin, grain, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t at = all.begin + begin, next = at; at < all.begin + end; at = next) {
        const Label label = of_stored.of(stored[at]);
        while (next < all.begin + end && of_stored.of(stored[next]) == label) ++next;
        if (label != 0) pieces[begin / grain].push_back({at, static_cast<std::int32_t>(next - at), label});
      }
    });
  });
  std::vector<LabelRun> stretches;
  for (const auto& piece : pieces) stretches.insert(stretches.end(), piece.begin(), piece.end());
  return stretches;
}

}  // namespace tessera
