#include "core/document/candidates.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/document/hand_edits.hpp"

namespace tessera {
namespace {

const std::map<Label, Label>& verdicts_of(const Layer& candidates) {
  return candidates.as<Labelling>()->verdicts.value();
}

double volume_ml_of(const Layer& layer, Label label) {
  return static_cast<double>(layer.statistics().sums.of(label).voxels) * layer.image.geometry().voxel_volume() / 1000;
}

/// The layer and label that stand for a candidate now.
std::pair<const Layer*, Label> present_form(const Document& document, const Layer& candidates, Label label) {
  const Layer* by_hand = document.assigned(candidates.source);
  if (!by_hand || verdict_on(candidates, label) != Verdict::accepted) return {&candidates, label};
  return {by_hand, verdicts_of(candidates).at(label)};
}

Label take_into_labels(Document& document, const Layer& candidates, Label label) {
  HandEdits edits(document, candidates.source);
  const Label own = edits.new_label();
  edits.claim(runs_where(
                  candidates.image, [&](Label here) { return here == label; }, candidates.statistics().sums.of(label)),
              own);
  const Layer& by_hand = *document.assigned(candidates.source);
  LabelStyles styles = by_hand.styles();
  styles[own] = {.name = candidates.style(label).name,
                 .colour = candidates.style(label).colour,
                 .making = {SegmentAlgorithm::Type::guided, candidates.as<Labelling>()->making.method}};
  document.set({}, by_hand.id, &Labelling::styles, std::move(styles));
  return own;
}

}  // namespace

bool holds_candidates(const Layer& layer) { return layer.is_plain_labels() && layer.as<Labelling>()->verdicts; }

const Layer* candidates_of(const Document& document, LayerId source) {
  const std::vector<const Layer*> family = document.family(source);
  const Layer* shown = topmost(family, [](const Layer& one) { return holds_candidates(one) && one.display.visible; });
  return shown ? shown : topmost(family, holds_candidates);
}

Verdict verdict_on(const Layer& candidates, Label label) {
  const auto found = verdicts_of(candidates).find(label);
  if (found == verdicts_of(candidates).end()) return Verdict::open;
  return found->second != 0 ? Verdict::accepted : Verdict::rejected;
}

void give_verdict(Document& document, LayerId id, Label label, Verdict verdict) {
  const Layer candidates = *document.find(id);
  if (verdict_on(candidates, label) == verdict) return;
  const Document::Gesture gesture(document, verdict == Verdict::accepted ? "Accept a candidate" : "Reject a candidate");
  if (const auto [layer, own] = present_form(document, candidates, label); layer != &candidates) {
    if (layer->style(own).locked) throw Error("its label is locked");
    HandEdits(document, candidates.source).remove({own});
  }
  std::map<Label, Label> verdicts = verdicts_of(candidates);
  verdicts[label] = verdict == Verdict::accepted ? take_into_labels(document, candidates, label) : 0;
  if (verdict == Verdict::open) verdicts.erase(label);
  document.set({}, id, &Labelling::verdicts, std::move(verdicts));
  LabelStyles styles = candidates.styles();
  styles[label] = candidates.style(label);
  styles[label].visible = verdict == Verdict::open;
  document.set({}, id, &Labelling::styles, std::move(styles));
}

std::vector<Tally> tallies_of(const Document& document, const Layer& candidates) {
  std::vector<Tally> tallies;
  for (const auto& verdict : verdicts_of(candidates)) {
    const auto [layer, label] = present_form(document, candidates, verdict.first);
    if (layer == &candidates || volume_ml_of(*layer, label) == 0) continue;
    const std::string name = layer->style(label).name;
    const std::string kind = name.substr(0, name.find_last_not_of("0123456789 ") + 1);
    auto tally = std::ranges::find(tallies, kind, &Tally::kind);
    if (tally == tallies.end()) tally = tallies.insert(tally, {kind});
    ++tally->count;
    tally->volume_ml += volume_ml_of(*layer, label);
  }
  return tallies;
}

std::string review_summary(const Document& document, const Layer& candidates) {
  const std::vector<Label> all = labels_present(candidates.statistics().sums);
  if (all.empty()) return "No candidate stands out, which does not rule out change.";
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(all, verdict, [&](Label label) { return verdict_on(candidates, label); });
  };
  std::string words = text("{} accepted, {} rejected, {} to review.", count(Verdict::accepted),
                           count(Verdict::rejected), count(Verdict::open));
  for (const Tally& tally : tallies_of(document, candidates))
    words += text("\n{}: {}, with {:.3f} mL.", tally.kind, tally.count, tally.volume_ml);
  return words;
}

Table review_table(const Document& document, const Layer& candidates) {
  constexpr std::array words{"open", "accepted", "rejected"};
  Table table{{{"candidate", {}}, {"name", {}}, {"verdict", {}}, {"volume_ml", {}}}};
  for (const Label candidate : labels_present(candidates.statistics().sums)) {
    const auto [layer, label] = present_form(document, candidates, candidate);
    table.columns[0].values.push_back(candidate);
    table.columns[1].words.push_back(layer->style(label).name);
    table.columns[2].words.emplace_back(words.at(static_cast<int>(verdict_on(candidates, candidate))));
    table.columns[3].values.push_back(volume_ml_of(*layer, label));
  }
  return table;
}

}  // namespace tessera
