#include "ui/workflows/stored.hpp"

#include "core/document/frames.hpp"

namespace tessera::ui {
namespace {

std::filesystem::file_time_type time_written(const std::string& file) {
  std::error_code missing;
  return std::filesystem::last_write_time(file, missing);
}

}  // namespace

Stored::State Stored::state_of(const Layer& layer) {
  State state{layer.name};
  if (const auto* opened = layer.as<Opened>()) {
    state.seeds = opened->seeds;
    state.measurements = opened->measurements;
  }
  if (const auto* tree = layer.as<RegionTree>()) state.cut = tree->grouping.cut;
  if (!layer.is_labels()) {
    state.samples = layer.image.buffer()->id();
    return state;
  }
  // Every edit replaces these, and undo brings the old ones back.
  state.statistics = layer.as<Labelling>()->statistics;
  state.attributes = layer.image.metadata().attributes;
  if (layer.label_frames()) state.statistics = layer.as<Labelling>()->frames;
  for (const auto& [label, style] : layer.styles()) {
    const bool is_plain = style.name == style_of({}, label).name && style.colour == default_colour(label);
    if (!is_plain && (layer.is<RegionTree>() || layer.label_frames() || layer.statistics().sums.of(label).voxels > 0))
      state.names.emplace_back(style.name, style.colour);
  }
  return state;
}

void Stored::note(const Layer& layer) {
  states_[layer.id] = state_of(layer);
  if (!layer.label_file().empty()) written_[layer.label_file()] = time_written(layer.label_file());
}

bool Stored::holds(const Layer& layer) const {
  const State now = state_of(layer);
  if (!states_.contains(layer.id)) {
    if (layer.is_labels()) return layer.label_file().empty() && labels_in_any_frame(layer).empty();
    // A sample comes with seeds that are nobody's work.
    return layer.is<Opened>() && layer.origin.report == 0 && now.measurements.empty() &&
           (now.seeds.empty() || !layer.origin.file);
  }
  const State& then = states_.at(layer.id);
  return std::tie(now.name, now.samples, now.names, now.seeds, now.measurements) ==
             std::tie(then.name, then.samples, then.names, then.seeds, then.measurements) &&
         now.statistics.lock() == then.statistics.lock() && now.cut.lock() == then.cut.lock() &&
         now.attributes.lock() == then.attributes.lock();
}

bool Stored::file_has_changed(const Layer& layer) const {
  const std::string file = layer.label_file();
  return written_.contains(file) && written_.at(file) != time_written(file);
}

}  // namespace tessera::ui
