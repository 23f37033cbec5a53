#include "io/formats/workspace/stored_layer.hpp"

#include <algorithm>

#include "io/file/path.hpp"
#include "io/formats/dicom/dicom.hpp"
#include "io/formats/workspace/soundness.hpp"

namespace tessera::io {
namespace {

/// Release 0.1 knew a result by its task's title, and by its file's name.
Origin origin_of(const StoredLayer& layer) {
  static const std::map<std::string, std::string> names{{"Bias correction and tissue classes", "bcfcm"},
                                                        {"Region growing", "grow"},
                                                        {"Watershed", "watershed"},
                                                        {"Multiresolution segmentation", "multires"},
                                                        {"Fluid registration", "register"},
                                                        {"Speed of sound", "soundspeed"}};
  const auto renamed = names.find(layer.task);
  return {layer.origin,
          renamed == names.end() ? layer.task : renamed->second,
          Path(layer.key).stem(),
          layer.run,
          layer.regions,
          layer.inputs,
          layer.names,
          layer.report,
          layer.renamed};
}

StoredFrames stored(const LabelFrames& frames) {
  StoredFrames out{{}, {}, {}, frames.tracking};
  std::map<LabelFrames::Frame, int> places;
  const auto place_of = [&](const LabelFrames::Frame& frame) {
    if (places.emplace(frame, places.size()).second) out.distinct.push_back({*frame});
    return places.at(frame);
  };
  for (const LabelFrames::Frame& frame : frames.frames) out.frames.push_back(place_of(frame));
  for (const auto& [index, frame] : frames.keys) out.keys[index] = place_of(frame);
  return out;
}

LabelFrames restored(const StoredFrames& from) {
  std::vector<LabelFrames::Frame> distinct;
  for (const PackedRuns& packed : from.distinct) distinct.push_back(std::make_shared<const Runs>(packed.runs));
  LabelFrames frames{{}, {}, from.tracking};
  for (const int place : from.frames) frames.frames.push_back(distinct.at(place));
  for (const auto& [index, place] : from.keys) frames.keys[index] = distinct.at(place);
  return frames;
}

Strokes strokes_of(const StoredLayer& layer) {
  Strokes strokes{{layer.styles}, layer.also_accepted};
  if (!layer.accepted.empty())
    strokes.accepted[layer.accepted_frame.value_or(layer.measured_frame.value_or(0))] = layer.accepted;
  return strokes;
}

StoredLayer stored(const Layer& layer) {
  StoredLayer out;
  out.name = layer.name;
  out.key = layer.origin.product;
  out.task = layer.origin.task;
  out.run = layer.origin.run;
  out.regions = layer.origin.regions;
  out.inputs = layer.origin.inputs;
  out.names = layer.origin.names;
  out.report = layer.origin.report;
  out.renamed = layer.origin.renamed;
  out.copy_of = layer.copy_of();
  out.label_file = layer.label_file();
  out.image = layer.image;
  out.display = layer.display;
  out.id = layer.id;
  out.source = layer.source;
  out.origin = layer.origin.file;
  if (const auto* opened = layer.as<Opened>()) {
    out.seeds = opened->seeds;
    out.area = opened->area;
    out.measurements = opened->measurements;
    out.recording = opened->recording;
    out.tightness = opened->tightness;
    out.lesions = opened->lesions;
  }
  if (const auto* deformation = layer.as<Deformation>()) {
    out.linear = deformation->linear;
    out.linear_by_frame = deformation->linear_by_frame;
  }
  if (const auto* intensities = layer.as<Intensities>()) out.link = intensities->link;
  if (!layer.is_labels()) return out;

  out.kind = layer.is<HandLabels>() ? StoredLayer::Kind::assigned : StoredLayer::Kind::labels;
  out.styles = layer.styles();
  out.making = layer.as<Labelling>()->making;
  out.measured = layer.statistics().of.layer;
  out.measured_frame = layer.statistics().of.frame;
  out.drawn_frame = layer.as<Labelling>()->drawn_frame;
  out.verdicts = layer.as<Labelling>()->verdicts;
  if (layer.label_frames()) out.frames = stored(*layer.label_frames());
  if (const auto* by_hand = layer.as<HandLabels>()) out.basis = by_hand->basis;
  if (layer.is<Samples>()) out.kind = StoredLayer::Kind::samples;
  if (const auto* strokes = layer.as<Strokes>()) {
    out.kind = StoredLayer::Kind::strokes;
    out.also_accepted = strokes->accepted;
    if (const auto first =
            out.also_accepted.extract(out.also_accepted.empty() ? 0 : out.also_accepted.begin()->first)) {
      out.accepted_frame = first.key();
      out.accepted = first.mapped();
    }
  }
  if (const auto* tree = layer.as<RegionTree>()) {
    out.kind = StoredLayer::Kind::regions;
    out.hierarchy = tree->hierarchy;
    out.grouping = tree->grouping;
    out.relief = tree->relief;
  }
  return out;
}

RegionTree tree_of(const StoredLayer& layer) {
  // The slider knows the level on show by its pointer.
  std::shared_ptr<const Cut> chosen = layer.grouping.chosen;
  for (const Level& level : layer.hierarchy->levels) {
    if (*level.cut == *chosen) chosen = level.cut;
  }
  return {{layer.styles}, layer.hierarchy, Grouping::of(chosen, layer.grouping.split), layer.relief};
}

/// All but its statistics.
Layer restored(const StoredLayer& from) {
  Layer layer{from.name, from.image, Intensities(), from.display, from.id, from.source, origin_of(from)};
  // Work of release 0.1 has the patient only in the header that it keeps.
  Metadata& metadata = layer.image.metadata();
  if (metadata.provenance) metadata.identity = identity_in(*metadata.provenance);
  if (from.kind == StoredLayer::Kind::regions) {
    layer.kind = tree_of(from);
  } else if (from.kind == StoredLayer::Kind::assigned) {
    layer.kind = HandLabels{{from.styles}, from.basis};
  } else if (from.kind == StoredLayer::Kind::strokes) {
    layer.kind = strokes_of(from);
  } else if (from.kind == StoredLayer::Kind::samples) {
    layer.kind = Samples{{from.styles}};
  } else if (from.kind == StoredLayer::Kind::labels) {
    layer.kind = Labelling{from.styles};
  } else if (from.source == 0) {
    layer.kind = Opened{{}, from.seeds, from.area, from.measurements, from.recording, from.tightness, from.lesions};
  } else if (from.linear || from.key == "displacement") {
    layer.kind = Deformation{from.linear.value_or(Affine()), from.linear_by_frame};
  }
  if (auto* labels = layer.as<Labelling>()) {
    labels->making = from.making;
    labels->file = from.label_file;
    labels->drawn_frame = from.drawn_frame;
    labels->verdicts = from.verdicts;
    if (from.frames) labels->frames = std::make_shared<const LabelFrames>(restored(*from.frames));
  }
  if (layer.is<Intensities>()) {
    layer.as<Intensities>()->link = from.link;
    layer.as<Intensities>()->copy_of = from.copy_of;
    prepare_intensities(layer);
  }
  layer.display = from.display;
  return layer;
}

/// The layer that was measured, or if that was closed, the source.
Measured measured_for(const StoredLayer& labels, const std::vector<Layer>& layers) {
  auto found = std::ranges::find(layers, labels.measured, &Layer::id);
  const bool still_there = found != layers.end();
  if (!still_there) found = std::ranges::find(layers, labels.source, &Layer::id);
  Layer layer = *found;
  if (still_there) layer.display.frame = labels.measured_frame.value_or(0);
  return measured_on(layer);
}

}  // namespace

StoredWorkspace stored(const Workspace& workspace) {
  StoredWorkspace out{{}, workspace.viewing, workspace.runs, workspace.current};
  for (const Layer& layer : workspace.layers) out.layers.push_back(stored(layer));
  return out;
}

Workspace restored(const StoredWorkspace& stored, const std::stop_token& stop) {
  Workspace workspace{{}, stored.viewing, stored.runs, stored.current};
  require_sound(stored);
  for (const StoredLayer& layer : stored.layers) workspace.layers.push_back(restored(layer));
  for (std::size_t i = 0; i < stored.layers.size(); ++i) {
    Layer& layer = workspace.layers[i];
    if (layer.is_labels()) measure_layer(layer, measured_for(stored.layers[i], workspace.layers), stop);
  }
  return workspace;
}

}  // namespace tessera::io
