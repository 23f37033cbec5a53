#include "core/document/candidates.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/document/hand_edits.hpp"

namespace tessera {
namespace {

const std::map<Label, Label>& verdicts_of(const Layer& candidates) {
  return candidates.as<Labelling>()->verdicts.value();
}

Runs runs_of_candidate(const Layer& candidates, Label label) {
  return runs_where(
      candidates.image, [&](Label here) { return here == label; }, candidates.statistics().sums.of(label));
}

/// The layer and label that stand for a candidate now.
std::pair<const Layer*, Label> present_form(const Document& document, const Layer& candidates, Label label) {
  const Layer* by_hand = document.assigned(candidates.source);
  if (!by_hand || verdict_on(candidates, label) != Verdict::accepted) return {&candidates, label};
  return {by_hand, verdicts_of(candidates).at(label)};
}

double present_volume_ml(const Document& document, const Layer& candidates, Label candidate) {
  const auto [layer, label] = present_form(document, candidates, candidate);
  std::int64_t voxels = layer->statistics().sums.of(label).voxels;
  for (const LabelRun& run : layer == &candidates ? Runs() : runs_of_candidate(candidates, candidate)) {
    voxels += std::ranges::count_if(layer->image.samples<std::uint16_t>().subspan(run.first, run.count),
                                    [own = label](Label here) { return here != 0 && here != own; });
  }
  return static_cast<double>(voxels) * candidates.image.geometry().voxel_volume() / 1000;
}

/// Gives the voxels of a candidate that has lost its label to the accepted ones of other runs that share them.
void hand_on(Document& document, const Layer& candidates, Label label) {
  Runs heirs;
  for (const Layer* other : document.family(candidates.source)) {
    if (other->id == candidates.id || !holds_candidates(*other)) continue;
    for (const LabelRun& run : runs_of_candidate(candidates, label)) {
      for (std::int64_t voxel = run.first; voxel < run.first + run.count; ++voxel) {
        const auto heir = static_cast<Label>(other->image.view().at(voxel));
        if (verdict_on(*other, heir) == Verdict::accepted) heirs.push_back({voxel, 1, verdicts_of(*other).at(heir)});
      }
    }
  }
  for (auto& [own, runs] : runs_by_label(heirs)) {
    std::ranges::sort(runs, {}, &LabelRun::first);
    runs.erase(std::ranges::unique(runs).begin(), runs.end());
    HandEdits(document, candidates.source).claim(runs, own);
  }
}

Label take_into_labels(Document& document, const Layer& candidates, Label label) {
  HandEdits edits(document, candidates.source);
  const Label own = edits.new_label();
  edits.claim(runs_of_candidate(candidates, label), own);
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

const Layer* candidates_for(const Document& document, const Layer& chosen) {
  std::vector<const Layer*> family = document.family(chosen.opened_id());
  std::erase_if(family, [](const Layer* one) { return !holds_candidates(*one); });
  const Layer* own = topmost(family, [&](const Layer& one) { return one.origin.run == chosen.origin.run; });
  const Layer* shown = topmost(family, [](const Layer& one) { return one.display.visible; });
  if (own) return own;
  return shown || family.empty() ? shown : family.back();
}

void inherit_verdicts(Document& document, LayerId id) {
  const Layer fresh = *document.find(id);
  std::map<Label, Label> verdicts;
  LabelStyles styles = fresh.styles();
  for (const Layer* earlier : document.family(fresh.source)) {
    if (earlier->id == id || !holds_candidates(*earlier) || earlier->origin.inputs != fresh.origin.inputs) continue;
    for (const auto& [label, own] : verdicts_of(*earlier)) {
      const Runs runs = runs_of_candidate(*earlier, label);
      const auto same =
          runs.empty() ? 0 : static_cast<Label>(fresh.image.value(fresh.image.size().voxel(runs[0].first)));
      if (same == 0 || runs_of_candidate(fresh, same).size() != runs.size() ||
          fresh.statistics().sums.of(same).voxels != voxels_in(runs))
        continue;
      verdicts[same] = own;
      styles[same].visible = false;
    }
  }
  if (verdicts.empty()) return;
  document.set({}, id, &Labelling::verdicts, verdicts);
  document.set({}, id, &Labelling::styles, styles);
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
    hand_on(document, candidates, label);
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
    const double volume_ml = layer == &candidates ? 0 : present_volume_ml(document, candidates, verdict.first);
    if (volume_ml == 0) continue;
    const std::string name = layer->style(label).name;
    const std::string kind = name.substr(0, name.find_last_not_of("0123456789 ") + 1);
    auto tally = std::ranges::find(tallies, kind, &Tally::kind);
    if (tally == tallies.end()) tally = tallies.insert(tally, {kind});
    ++tally->count;
    tally->volume_ml += volume_ml;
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
    table.columns[3].values.push_back(present_volume_ml(document, candidates, candidate));
  }
  return table;
}

}  // namespace tessera
