#pragma once

// The saved members of layers and views.

#include "io/formats/workspace/image_fields.hpp"

namespace tessera::io {

void fields(auto& visit, Like<BandMix> auto& value) {
  visit("bands", value.bands);
  visit("stretch", value.stretch);
}

void fields(auto& visit, Like<Display> auto& value) {
  visit("visible", value.visible);
  visit("opacity", value.opacity);
  visit("window", value.window);
  visit("frame", value.frame);
  visit("outline", value.outline);
  visit("surface", value.surface);
  visit("means", value.means);
  visit("mix", value.mix);
  visit("colour_map", value.colour_map);
  visit("overlay", value.overlay);
  visit("inverted", value.inverted);
  visit("smooth", value.smooth);
  visit("slab", value.slab);
  visit("projection", value.projection);
  visit("threshold", value.threshold);
  visit("outline_colour", value.outline_colour);
  visit("outline_width", value.outline_width);
  visit("colour_by", value.colour_by);
}

void fields(auto& visit, Like<Seed> auto& value) {
  visit("at", value.at);
  visit("label", value.label);
  visit("range", value.range);
}

void fields(auto& visit, Like<ViewAxes> auto& value) {
  visit("right", value.right);
  visit("down", value.down);
}

void fields(auto& visit, Like<TrackedLesion> auto& value) {
  visit("number", value.number);
  visit("uid", value.uid);
  visit("label", value.label);
  visit("is_node", value.is_node);
  visit("volume_ml", value.volume_ml);
  visit("shape", value.shape);
}

void fields(auto& visit, Like<LesionRecord> auto& value) {
  visit("key", value.key);
  visit("labels", value.labels);
  visit("by_hand", value.by_hand);
  visit("lesions", value.lesions);
  visit("follows", value.follows);
  visit("earlier_lesions", value.earlier_lesions);
  visit("fates", value.fates);
  visit("warnings", value.warnings);
}

void fields(auto& visit, Like<Measurement> auto& value) {
  visit("kind", value.kind);
  visit("points", value.points);
  visit("frame", value.frame);
  visit("far_end", value.far_end);
  visit("name", value.name);
  visit("layer", value.layer);
  visit("turn", value.turn);
  visit("lesion", value.lesion);
}

void fields(auto& visit, Like<Link> auto& value) {
  visit("linear", value.transform.linear);
  visit("displacement", value.transform.displacement);
  visit("flat", value.transform.flat);
  visit("backward", value.backward);
}

void fields(auto& visit, Like<LabelStyle> auto& value) {
  visit("name", value.name);
  visit("colour", value.colour);
  visit("visible", value.visible);
  visit("locked", value.locked);
  visit("coding", value.coding);
  visit("making", value.making);
}

void fields(auto& visit, Like<Cut> auto& value) {
  visit("region_of", value.region_of);
  visit("regions", value.regions);
}

void fields(auto& visit, Like<Level> auto& value) {
  visit("scale", value.scale);
  visit("cut", value.cut);
}

void fields(auto& visit, Like<Hierarchy> auto& value) {
  visit("basins", value.basins);
  visit("merges", value.merges);
  visit("levels", value.levels);
}

void fields(auto& visit, Like<Grouping> auto& value) {
  visit("chosen", value.chosen);
  visit("split", value.split);
}

void fields(auto& visit, Like<StoredFrames> auto& value) {
  visit("distinct", value.distinct);
  visit("frames", value.frames);
  visit("keys", value.keys);
  visit("tracking", value.tracking);
}

void fields(auto& visit, Like<StoredLayer> auto& value) {
  visit("name", value.name);
  visit("key", value.key);
  visit("kind", value.kind);
  visit("image", value.image);
  visit("display", value.display);
  visit("id", value.id);
  visit("source", value.source);
  visit("task", value.task);
  visit("run", value.run);
  visit("regions", value.regions);
  visit("inputs", value.inputs);
  visit("names", value.names);
  visit("seeds", value.seeds);
  visit("area", value.area);
  visit("measurements", value.measurements);
  visit("tightness", value.tightness);
  visit("lesions", value.lesions);
  visit("verdicts", value.verdicts);
  visit("origin", value.origin);
  visit("linear", value.linear);
  visit("styles", value.styles);
  visit("measured", value.measured);
  visit("measured_frame", value.measured_frame);
  visit("hierarchy", value.hierarchy);
  visit("grouping", value.grouping);
  visit("relief", value.relief);
  visit("accepted", value.accepted);
  visit("accepted_frame", value.accepted_frame);
  visit("also_accepted", value.also_accepted);
  visit("frames", value.frames);
  visit("drawn_frame", value.drawn_frame);
  visit("linear_by_frame", value.linear_by_frame);
  visit("link", value.link);
  visit("making", value.making);
  visit("basis", value.basis);
  visit("report", value.report);
  visit("renamed", value.renamed);
  visit("copy_of", value.copy_of);
  visit("label_file", value.label_file);
  if (!value.image.empty()) visit("/image/metadata/recording", value.recording);
}

void fields(auto& visit, Like<Camera> auto& value) {
  visit("zoom", value.zoom);
  visit("pan", value.pan);
}

void fields(auto& visit, Like<Viewing> auto& value) {
  visit("cursor", value.cursor);
  visit("cameras", value.cameras);
  visit("turn", value.turn);
  visit("offset", value.offset);
}

}  // namespace tessera::io
