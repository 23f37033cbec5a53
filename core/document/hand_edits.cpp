#include "core/document/hand_edits.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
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

std::vector<Stretch> stretches_under(const Stroke& stroke, const Image& image, Label label) {
  const Extent size = image.size();
  const Affine &to_world = image.geometry().to_world, to_index = to_world.inverse();
  // From voxel centre to voxel centre, so that the finest brush still leaves a mark.
  const Voxel start = nearest_voxel(to_index(stroke.from)), end = nearest_voxel(to_index(stroke.to));
  const Vec3 from = to_world(centre_of(start)), along = to_world(centre_of(end)) - from;
  const double radius = std::max(stroke.diameter, image.geometry().finest_spacing(size)) / 2 * (1 + 1e-9);
  Voxel low, high;
  for (int axis = 0; axis < 3; ++axis) {
    const double reach = radius * length({to_index.axes[0][axis], to_index.axes[1][axis], to_index.axes[2][axis]});
    const int margin = stroke.flat_axis == axis ? 0 : static_cast<int>(std::min<double>(reach, size[axis]));
    low[axis] = std::max(0, std::min(start[axis], end[axis]) - margin);
    high[axis] = std::min(size[axis] - 1, std::max(start[axis], end[axis]) + margin);
  }
  std::vector<Stretch> stretches;
  for (Voxel at = low; at.z <= high.z; ++at.z) {
    for (at.y = low.y; at.y <= high.y; ++at.y) {
      Stretch row{0, 0, label};
      for (at.x = low.x; at.x <= high.x; ++at.x) {
        const Vec3 point = to_world(centre_of(at)) - from;
        const Vec3 away = point - along * std::clamp(dot(point, along) / (dot(along, along) + 1e-300), 0.0, 1.0);
        if (dot(away, away) <= radius * radius && row.count++ == 0) row.first = size.offset(at);
      }
      if (row.count > 0) stretches.push_back(row);
    }
  }
  return stretches;
}

}  // namespace

const Layer& HandEdits::assigned() {
  if (!document_.assigned(source_)) {
    const Image& image = document_.find(source_)->image;
    document_.add({.name = "My labels",
                   .kind = LayerKind::assigned,
                   .image = Image::zeros(SampleType::uint16, image.size(), image.geometry()),
                   .display = {.opacity = 0.55, .surface = true},
                   .source = source_,
                   .sums = std::make_shared<const std::vector<LabelSums>>(1)});
  }
  return *document_.assigned(source_);
}

void HandEdits::apply(const std::vector<Stretch>& stretches, bool only_free) {
  const Layer& layer = assigned();
  if (auto command = repaint(layer, document_.find(source_)->image.frame(0), stretches, only_free))
    document_.apply({}, std::move(command));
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
  LabelStyles styles = assigned().styles;
  const Label label = unused_label(styles, 1);
  styles[label] = style_of({}, label);
  document_.set({}, assigned().id, &Layer::styles, std::move(styles));
  return label;
}

void HandEdits::forget_emptied(const Selection& picks, Label except) {
  const Layer& layer = assigned();
  LabelStyles styles = layer.styles;
  for (const Pick& pick : picks) {
    if (pick.layer != layer.id || pick.label == except || layer.style(pick.label).locked) continue;
    if (pick.label >= layer.sums->size() || (*layer.sums)[pick.label].voxels == 0) styles.erase(pick.label);
  }
  if (styles != layer.styles) document_.set({}, layer.id, &Layer::styles, std::move(styles));
}

void HandEdits::assign(const Selection& picks, Label label) {
  const Document::Gesture gesture(document_, "Assign");
  const LayerId own = assigned().id;
  for (const auto& [layer, becomes] : unlocked_picks(document_, picks, label))
    apply(stretches_of(*document_.find(layer), becomes), layer != own);
  forget_emptied(picks, label);
}

Label HandEdits::merge(const Selection& picks) {
  const Document::Gesture gesture(document_, "Merge");
  const LayerId own = assigned().id;
  const auto first = picks.lower_bound({own, 0});
  const Label label = first != picks.end() && first->layer == own ? first->label : new_label();
  assign(picks, label);
  return label;
}

bool HandEdits::split(const Selection& picks) {
  const Document::Gesture gesture(document_, "Split");
  bool any = false;
  for (const auto& [id, picked] : unlocked_picks(document_, picks, 1)) {
    const Layer& layer = *document_.find(id);
    if (layer.kind == LayerKind::assigned) {
      std::vector<Stretch> stretches = stretches_of(layer, picked);
      for (Stretch& stretch : stretches) stretch.label = 0;
      apply(stretches);
      forget_emptied(picks, 0);
      any = true;
    } else if (layer.kind == LayerKind::regions) {
      std::vector<Label> basins;
      for (Label basin = 1; basin <= layer.hierarchy->basins; ++basin) {
        if (picked.contains(layer.shown(basin)) || std::ranges::binary_search(layer.grouping.split, basin))
          basins.push_back(basin);
      }
      Grouping grouping = Grouping::of(layer.grouping.chosen, std::move(basins));
      if (grouping.cut->regions == layer.grouping.cut->regions) continue;
      document_.set({}, id, &Layer::grouping, std::move(grouping));
      any = true;
    }
  }
  return any;
}

void HandEdits::paint(const Stroke& stroke, Label label) {
  const Document::Gesture gesture(document_, label == 0 ? "Erase" : "Paint");
  if (label != 0 || document_.assigned(source_)) apply(stretches_under(stroke, document_.find(source_)->image, label));
}

void HandEdits::keep_largest_island(Label label) {
  const Document::Gesture gesture(document_, "Keep largest island");
  const Image& labels = assigned().image;
  const BitVolume all = voxels_in_range(labels, {1.0 * label, 1.0 * label}),
                  dropped = without(all, largest_component(all));
  std::vector<Stretch> stretches;
  for (std::int64_t row = 0; row < labels.size().rows(); ++row) {
    dropped.for_each_run(
        row, [&](int begin, int end) { stretches.push_back({row * labels.size().x + begin, end - begin, 0}); });
  }
  apply(stretches);
}

std::map<Label, Label> HandEdits::adopt(LayerId id) {
  const Document::Gesture gesture(document_, "Edit by hand");
  const Layer original = *document_.find(id);
  const std::vector<LabelSums> sums = layer_sums(original);
  const Layer* existing = document_.assigned(source_);
  LabelStyles styles = existing ? existing->styles : LabelStyles();
  std::map<Label, Label> becomes;
  for (Label label = 1, last = 0; label < sums.size(); ++label) {
    if (sums[label].voxels > 0)
      styles[last = becomes[label] = unused_label(styles, std::max(label, last + 1))] = original.style(label);
  }
  document_.set({}, assigned().id, &Layer::styles, std::move(styles));
  apply(stretches_of(original, becomes), true);
  Display hidden = original.display;
  hidden.visible = false;
  document_.set({}, id, &Layer::display, hidden);
  return becomes;
}

Layer with_hand_merges(const Layer& regions, const Layer& assigned) {
  const Label first = regions.grouping.cut->regions;
  const Image under = layer_voxels(regions);
  const auto by_hand = assigned.image.samples<std::uint16_t>();
  Layer merged{.name = regions.name,
               .key = regions.key,
               .kind = LayerKind::regions,
               .image = {},
               .display = regions.display,
               .styles = regions.styles};
  merged.image =
      make_labels(under, first + assigned.sums->size() - 1, [&](std::int64_t voxel, std::span<Label> labels) {
        read_labels(under, voxel, std::ssize(labels), labels.data());
        for (Label& label : labels) {
          if (const Label own = by_hand[voxel++]; own != 0) label = first + own;
        }
      });
  merged.band_sums = regions.band_sums;
  merged.parents = parents_of(regions);
  for (const auto& [label, style] : assigned.styles) merged.styles[first + label] = style;
  return merged;
}

}  // namespace tessera
