#include "core/document/hand_edits.hpp"

#include <ranges>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/document/fingerprints.hpp"
#include "core/document/frames.hpp"
#include "core/document/history.hpp"
#include "core/document/new_layers.hpp"
#include "core/image/frames.hpp"
#include "core/labels/components.hpp"

namespace tessera {
namespace {

/// The picks that are not locked, by layer, each mapped to `label`.
std::map<LayerId, std::map<Label, Label>> unlocked_picks(const Document& document, const Selection& picks,
                                                         Label label) {
  std::map<LayerId, std::map<Label, Label>> found;
  for (const Pick& pick : picks) {
    const Layer* layer = document.find(pick.layer);
    if (layer && !layer->style(pick.label).locked) found[pick.layer][pick.label] = label;
  }
  return found;
}

/// How a label counts as made once a person has taken it over: a method's work is then no longer automatic.
SegmentAlgorithm helped_by(const Layer& layer, Label label) {
  SegmentAlgorithm making = layer.style(label).making;
  if (making.type == SegmentAlgorithm::Type::unknown) making = layer.as<Labelling>()->making;
  if (making.type == SegmentAlgorithm::Type::unknown && !layer.is<HandLabels>())
    return {SegmentAlgorithm::Type::guided, "Unknown"};
  if (making.type == SegmentAlgorithm::Type::automatic) making.type = SegmentAlgorithm::Type::guided;
  return making;
}

void erase_everywhere(Document& document, const Layer& layer, const std::map<Label, Label>& picked) {
  if (!layer.label_frames()) return erase_runs(document, layer, stretches_of(layer, picked));
  LabelFrames frames = *layer.label_frames();
  frames.erase({std::views::keys(picked).begin(), std::views::keys(picked).end()});
  document.set({}, layer.id, &Labelling::frames, std::make_shared<const LabelFrames>(std::move(frames)));
}

/// The stretches of what some of a layer's labels become: first of those that show somewhere from under the labels by
/// hand, and then of those that lie wholly under them.
std::array<Runs, 2> parted_by_cover(const Layer& layer, const std::map<Label, Label>& becomes, const Image& by_hand) {
  std::map<Label, Label> themselves;
  for (const auto& [label, next] : becomes) themselves[label] = label;
  const Runs stretches = stretches_of(layer, themselves);
  const auto labels = by_hand.samples<std::uint16_t>();
  std::set<Label> showing;
  for (const LabelRun& stretch : stretches) {
    if (!showing.contains(stretch.label) && std::ranges::count(labels.subspan(stretch.first, stretch.count), 0) > 0)
      showing.insert(stretch.label);
  }
  std::array<Runs, 2> parts;
  for (const LabelRun& stretch : stretches)
    parts.at(showing.contains(stretch.label) ? 0 : 1)
        .push_back({stretch.first, stretch.count, becomes.at(stretch.label)});
  return parts;
}

}  // namespace

const Layer& HandEdits::assigned() {
  if (!document_.assigned(source_)) {
    document_.add(blank_layer("My labels", *document_.find(source_), HandLabels(), {.opacity = 0.55, .surface = true}));
  }
  return *document_.assigned(source_);
}

void HandEdits::apply(const std::vector<LabelRun>& stretches, bool only_free) {
  repaint(document_, assigned(), stretches, only_free);
}

Label HandEdits::unused_label(const LabelStyles& styles, Label wanted) const {
  if (wanted > max_seed_label) wanted = 1;
  while (styles.contains(wanted)) ++wanted;
  if (wanted > max_seed_label)
    throw Error(text("there can be at most {} labels made by hand", count_text(max_seed_label)));
  return wanted;
}

Label HandEdits::new_label() {
  const Document::Gesture gesture(document_, "New label");
  LabelStyles styles = assigned().styles();
  const Label label = unused_label(styles, 1);
  styles[label] = style_of({}, label);
  document_.set({}, assigned().id, &Labelling::styles, std::move(styles));
  return label;
}

void HandEdits::forget_emptied(const Selection& picks, Label except) {
  const Layer& layer = assigned();
  const std::set<Label> present = labels_in_any_frame(layer);
  LabelStyles styles = layer.styles();
  for (const Pick& pick : picks) {
    if (pick.layer != layer.id || pick.label == except || layer.style(pick.label).locked) continue;
    if (!present.contains(pick.label)) styles.erase(pick.label);
  }
  if (styles != layer.styles()) document_.set({}, layer.id, &Labelling::styles, std::move(styles));
}

bool HandEdits::assign(const Selection& picks, Label label) {
  const Document::Gesture gesture(document_, "Assign");
  const LayerId own = assigned().id;
  const std::int64_t before = assigned().statistics().sums.of(label).voxels;
  for (const auto& [id, becomes] : unlocked_picks(document_, picks, label)) {
    const Layer& layer = *document_.find(id);
    const std::string method = helped_by(layer, becomes.begin()->first).method;
    auto [bare, covered] = parted_by_cover(layer, becomes, assigned().image);
    apply(bare, id != own);
    apply(covered);
    if (!method.empty()) credit({label}, method);
  }
  forget_emptied(picks, label);
  return assigned().statistics().sums.of(label).voxels != before;
}

Label HandEdits::merge(const Selection& picks) {
  const Document::Gesture gesture(document_, "Merge");
  const LayerId own = assigned().id;
  const auto first = picks.lower_bound({own, 0});
  const Label label = first != picks.end() && first->layer == own ? first->label : new_label();
  assign(picks, label);
  return label;
}

bool HandEdits::split_regions(const Layer& layer, const std::map<Label, Label>& picked) {
  const RegionTree& tree = *layer.as<RegionTree>();
  const Grouping& before = tree.grouping;
  std::vector<Label> basins;
  for (Label basin = 1; basin <= tree.hierarchy->basins; ++basin) {
    if (picked.contains(before.cut->region_of[basin]) || std::ranges::binary_search(before.split, basin))
      basins.push_back(basin);
  }
  Grouping after = Grouping::of(before.chosen, std::move(basins));
  if (after.cut->regions == before.cut->regions) return false;
  document_.set({}, layer.id, &RegionTree::grouping, std::move(after));
  return true;
}

bool HandEdits::split(const Selection& picks) {
  const Document::Gesture gesture(document_, "Split");
  bool any = false;
  for (const auto& [id, picked] : unlocked_picks(document_, picks, 1)) {
    const Layer& layer = *document_.find(id);
    if (layer.is<HandLabels>()) {
      erase_runs(document_, assigned(), stretches_of(layer, picked));
      forget_emptied(picks, 0);
      any = true;
    } else if (layer.is<RegionTree>() && split_regions(layer, picked)) {
      any = true;
    }
  }
  return any;
}

void HandEdits::apply_within(const Runs& runs, const Limits& limits) {
  if (!limits.range && !limits.over) return apply(runs);
  const Extent size = assigned().image.size();
  const auto labels = assigned().image.samples<std::uint16_t>();
  const Layer* chosen = document_.find(limits.values);
  const bool is_usable = chosen && same_grid(chosen->image, assigned().image);
  const SampleView values = (is_usable ? chosen : document_.find(source_))->shown_frame().view();
  apply(runs_passing(runs, size, [&](Voxel at) {
    const float value = values.at(size.offset(at));
    const bool in_range = !limits.range || (value >= limits.range->low && value <= limits.range->high);
    return in_range && (!limits.over || labels[size.offset(at)] == *limits.over);
  }));
}

void HandEdits::paint(const Stroke& stroke, Label label, const Limits& limits) {
  const Document::Gesture gesture(document_, label == 0 ? "Erase" : "Paint");
  if (label != 0 || document_.assigned(source_))
    apply_within(stretches_under(stroke, document_.find(source_)->image, label), limits);
}

void HandEdits::fill(const Stencil& stencil, Box box, Label label, const Limits& limits,
                     const std::optional<Slab>& sheet) {
  const Document::Gesture gesture(document_, "Lasso");
  if (label == 0 && !document_.assigned(source_)) return;
  const Image& image = document_.find(source_)->image;
  const auto inside = [&](Voxel at) {
    const Vec3 centre = image.geometry().to_world(centre_of(at));
    return (!sheet || sheet->holds(centre)) && stencil.holds(centre);
  };
  apply_within(runs_passing(runs_filling(box, image.size(), label), image.size(), inside), limits);
}

void HandEdits::cut(const Stencil& stencil, bool outside, const std::set<Label>& only) {
  const Document::Gesture gesture(document_, "Scissors");
  const Layer* layer = document_.assigned(source_);
  if (!layer) return;
  Runs runs = runs_of(layer->image);
  std::erase_if(runs, [&](const LabelRun& run) {
    const auto style = layer->styles().find(run.label);
    return (style != layer->styles().end() && !style->second.visible) || (!only.empty() && !only.contains(run.label));
  });
  for (LabelRun& run : runs) run.label = 0;
  const Affine& to_world = layer->image.geometry().to_world;
  apply(runs_passing(runs, layer->image.size(),
                     [&](Voxel at) { return stencil.holds(to_world(centre_of(at))) != outside; }));
}

void HandEdits::claim(Runs runs, Label label) {
  const Document::Gesture gesture(document_, "Change labels");
  for (LabelRun& run : runs) run.label = label;
  apply(runs, true);
}

void HandEdits::take(const Runs& changes, const LabelStyles& styles) {
  const Document::Gesture gesture(document_, "Change labels");
  LabelStyles all = assigned().styles();
  for (const LabelRun& run : changes) {
    if (run.label > max_seed_label)
      throw Error(text("there can be at most {} labels made by hand", count_text(max_seed_label)));
    if (run.label != 0 && !all.contains(run.label)) all[run.label] = style_of(styles, run.label);
  }
  if (all != assigned().styles()) document_.set({}, assigned().id, &Labelling::styles, std::move(all));
  apply(changes);
}

void HandEdits::rest_on(const HandLabels::Basis& basis, bool is_clean_up) {
  const Document::Gesture gesture(document_, "Change labels");
  document_.set({}, assigned().id, &HandLabels::basis, basis);
  document_.set({}, assigned().id, &Layer::origin,
                is_clean_up ? Origin{.product = basis.data.product, .run = basis.data.run} : Origin());
}

void HandEdits::credit(const std::set<Label>& labels, const std::string& method) {
  LabelStyles styles = assigned().styles();
  for (auto& [label, style] : styles) {
    if (labels.contains(label) && style.making.method.empty()) style.making = {SegmentAlgorithm::Type::guided, method};
  }
  if (styles != assigned().styles())
    document_.set("Change labels", assigned().id, &Labelling::styles, std::move(styles));
}

void HandEdits::remove(const std::set<Label>& labels) {
  const Document::Gesture gesture(document_, "Delete label");
  Selection picks;
  for (const Label label : labels) picks.insert({assigned().id, label});
  for (const auto& [id, picked] : unlocked_picks(document_, picks, 1)) {
    // Their strokes go too, or the next label with that number would inherit them.
    for (const Layer* layer : {document_.strokes(source_), document_.find(id)}) {
      if (layer) erase_everywhere(document_, *layer, picked);
    }
  }
  forget_emptied(picks, 0);
  reject_deleted_candidates();
}

void HandEdits::reject_deleted_candidates() {
  for (const Layer* layer : document_.family(source_)) {
    auto verdicts = layer->is_plain_labels() ? layer->as<Labelling>()->verdicts : std::nullopt;
    if (!verdicts) continue;
    for (auto& [candidate, own] : *verdicts) own = assigned().styles().contains(own) ? own : 0;
    if (verdicts != layer->as<Labelling>()->verdicts) document_.set({}, layer->id, &Labelling::verdicts, verdicts);
  }
}

void HandEdits::keep_largest_island(Label label) {
  const Document::Gesture gesture(document_, "Keep largest island");
  const Image& labels = assigned().image;
  const BitVolume all = voxels_in_range(labels, {1.0 * label, 1.0 * label});
  const BitVolume dropped = without(all, largest_component(all));
  apply(runs_of(dropped, {}, labels.size(), 0));
}

std::map<Label, Label> HandEdits::edit_in_place(LayerId id) {
  const Layer editable = as_hand_labels(*document_.find(id));
  if (const Layer* present = document_.assigned(source_)) {
    const Layer before = *present;
    Display hidden = before.display;
    hidden.visible = false;
    document_.set({}, before.id, &Layer::kind, Labelling(*before.as<Labelling>()));
    document_.set({}, before.id, &Layer::display, hidden);
  }
  document_.set({}, id, &Layer::image, editable.image);
  document_.set({}, id, &Layer::kind, editable.kind);
  // No later run may take the place of what is being edited.
  Origin origin = editable.origin;
  origin.inputs = 0;
  document_.set({}, id, &Layer::origin, origin);
  std::map<Label, Label> same;
  for (const auto& [label, style] : editable.styles()) same[label] = label;
  return same;
}

std::map<Label, Label> HandEdits::adopt(LayerId id) {
  const Document::Gesture gesture(document_, "Edit by hand");
  const Layer original = *document_.find(id);

  const Layer* existing = document_.assigned(source_);
  const bool of_two_files = existing && !existing->label_file().empty() && !original.label_file().empty();
  if (of_two_files || original.label_frames()) return edit_in_place(id);
  LabelStyles styles = existing ? existing->styles() : LabelStyles();
  const bool was_blank = !existing || (!existing->label_frames() && labels_in_any_frame(*existing).empty());
  std::map<Label, Label> becomes;
  Label last = 0;
  for (const Label label : labels_present(layer_sums(original))) {
    // Numbers only rise, so the labels keep their order and the search for a free one stays short.
    const bool awaits_it =
        was_blank && label > last && styles.contains(label) && styles[label].name == original.style(label).name;
    const Label number = awaits_it ? label : unused_label(styles, std::max(label, last + 1));
    becomes[label] = number;
    styles[number] = original.style(label);
    styles[number].making = helped_by(original, label);
    last = number;
  }
  document_.set({}, assigned().id, &Labelling::styles, std::move(styles));
  apply(stretches_of(original, becomes), true);
  const auto keeps_number = [](const auto& change) { return change.first == change.second; };
  if (was_blank && std::ranges::all_of(becomes, keeps_number)) {
    rest_on({reference_to(original), fingerprint_of_labels(labels_of(assigned()))}, false);
    if (!original.label_file().empty()) {
      document_.set({}, assigned().id, &Labelling::file, original.label_file());
      document_.set({}, id, &Labelling::file, {});
    }
  }
  Display hidden = original.display;
  hidden.visible = false;
  document_.set({}, id, &Layer::display, hidden);
  return becomes;
}

Layer as_hand_labels(Layer labels) {
  const std::set<Label> present = labels_in_any_frame(labels);
  if (!present.empty() && *present.rbegin() > max_seed_label)
    throw Error(text("labels above {} cannot be edited in place", count_text(max_seed_label)));
  HandLabels editable{*labels.as<Labelling>()};
  std::erase_if(editable.styles, [](const auto& entry) { return entry.first == 0 || entry.first > max_seed_label; });
  for (const Label label : present) {
    editable.styles[label] = labels.style(label);
    editable.styles[label].making = helped_by(labels, label);
  }
  Image voxels = as_labels_up_to(max_seed_label, labels.image);
  voxels.metadata() = {};
  if (labels.label_frames()) inherit_times(voxels, labels.image);
  labels.image = voxels;
  labels.kind = editable;
  return labels;
}

Labels with_hand_merges(const Layer& regions, const Layer& assigned) {
  Labels merged = labels_of(regions);
  const Image under = merged.image;
  const Label offset = regions.shown().cut->regions;
  const std::vector<Label> present = labels_present(assigned.statistics().sums);
  const auto by_hand = assigned.image.samples<std::uint16_t>();
  merged.image = make_labels(under, offset + (present.empty() ? 0 : present.back()),
                             [&](std::int64_t first, std::span<Label> labels) {
                               read_labels(under, first, std::ssize(labels), labels.data());
                               for (std::size_t i = 0; i < labels.size(); ++i) {
                                 if (const Label own = by_hand[first + i]; own != 0) labels[i] = offset + own;
                               }
                             });
  for (auto [label, style] : assigned.styles()) {
    if (style.making.type == SegmentAlgorithm::Type::unknown) style.making.type = SegmentAlgorithm::Type::manual;
    merged.styles[offset + label] = style;
  }
  return merged;
}

}  // namespace tessera
