#pragma once

// The members that are saved, by name. Saved files depend on these names and on the numbers of enumerations, so
// both may be added to but never changed. A member that a file lacks keeps its default.

#include "core/image/provenance.hpp"
#include "core/image/recording.hpp"
#include "core/image/summary.hpp"
#include "core/labels/attribute_table.hpp"
#include "core/labels/layering.hpp"
#include "io/formats/workspace/stored_layer.hpp"

namespace tessera::io {

template <class T, class Plain>
concept Like = std::same_as<std::remove_const_t<T>, Plain>;

template <class T>
concept ByAxis = Like<T, Vec3> || Like<T, Voxel> || Like<T, Extent> || Like<T, Rectangle>;

void fields(auto& visit, ByAxis auto& value) {
  visit("x", value.x);
  visit("y", value.y);
  visit("z", value.z);
}

void fields(auto& visit, Like<Interval> auto& value) {
  visit("low", value.low);
  visit("high", value.high);
}

void fields(auto& visit, Like<Affine> auto& value) {
  visit("axes", value.axes);
  visit("origin", value.origin);
}

void fields(auto& visit, Like<PixelSize> auto& value) {
  visit("width", value.width);
  visit("height", value.height);
  visit("area", value.area);
}

void fields(auto& visit, Like<Ground> auto& value) {
  visit("to_lattice", value.to_lattice);
  visit("side", value.side);
  visit("lattice", value.lattice);
}

void fields(auto& visit, Like<NiftiForms> auto& value) {
  visit("qform_code", value.qform_code);
  visit("sform_code", value.sform_code);
  visit("length_unit", value.length_unit);
  visit("rank", value.rank);
  visit("pixdim", value.pixdim);
  visit("quatern", value.quatern);
  visit("srow", value.srow);
}

void fields(auto& visit, Like<SensorModel> auto& value) {
  visit("control_points", value.control_points);
  visit("control_crs", value.control_crs);
  visit("rpc", value.rpc);
}

void fields(auto& visit, Like<Geometry> auto& value) {
  visit("to_world", value.to_world);
  visit("space", value.space);
  visit("crs", value.crs);
  visit("ground", value.ground);
  visit("corner", value.corner);
  visit("oriented", value.oriented);
  visit("forms", value.forms);
  visit("sensor", value.sensor);
}

void fields(auto& visit, Like<Calibration> auto& value) {
  visit("pixels", value.pixels);
  visit("across", value.across);
  visit("down", value.down);
}

void fields(auto& visit, Like<Code> auto& value) {
  visit("value", value.value);
  visit("scheme", value.scheme);
  visit("meaning", value.meaning);
}

void fields(auto& visit, Like<Coding> auto& value) {
  visit("category", value.category);
  visit("type", value.type);
  visit("side", value.side);
}

void fields(auto& visit, Like<SegmentAlgorithm> auto& value) {
  visit("way", value.type);
  visit("method", value.method);
}

void fields(auto& visit, Like<SegmentName> auto& value) {
  visit("label", value.label);
  visit("name", value.name);
  visit("colour", value.colour);
  visit("coding", value.coding);
  visit("making", value.making);
}

void fields(auto& visit, Like<SourceImage> auto& value) {
  visit("class_uid", value.class_uid);
  visit("instance_uid", value.instance_uid);
  visit("frame", value.frame);
  visit("position", value.position);
  visit("acquired", value.acquired);
  visit("duration", value.duration);
  visit("reference_time", value.reference_time);
}

void fields(auto& visit, Like<Provenance> auto& value) {
  visit("header", value.header);
  visit("sources", value.sources);
}

void fields(auto& visit, Like<Summary> auto& value) {
  visit("valid_voxels", value.valid_voxels);
  visit("min", value.min);
  visit("max", value.max);
  visit("mean", value.mean);
  visit("centroid", value.centroid);
}

void fields(auto& visit, Like<Wave> auto& value) {
  visit("angle", value.angle);
  visit("speed", value.speed);
  visit("delay", value.delay);
  visit("front", value.front);
  visit("distance", value.distance);
  visit("origin", value.origin);
  visit("fired", value.fired);
}

void fields(auto& visit, Like<Recording> auto& value) {
  visit("samples", value.samples);
  visit("first_element", value.first_element);
  visit("pitch", value.pitch);
  visit("sampling_frequency", value.sampling_frequency);
  visit("initial_time", value.initial_time);
  visit("frequency", value.frequency);
  visit("waves", value.waves);
  visit("radius", value.radius);
  visit("speed", value.speed);
}

void fields(auto& visit, Like<Scaling> auto& value) {
  visit("scale", value.scale);
  visit("offset", value.offset);
  visit("whole", value.whole);
  visit("of_product", value.of_product);
}

void fields(auto& visit, Like<Weighting> auto& value) {
  visit("b_value", value.b_value);
  visit("direction", value.direction);
}

void fields(auto& visit, Like<LabelRun> auto& value) {
  visit("first", value.first);
  visit("count", value.count);
  visit("label", value.label);
}

void fields(auto& visit, Like<CoveredParts> auto& value) {
  visit("size", value.size);
  visit("geometry", value.geometry);
  visit("provenance", value.provenance);
  visit("shapes", value.shapes);
}

void fields(auto& visit, Like<Intent> auto& value) {
  visit("code", value.code);
  visit("parameters", value.parameters);
  visit("name", value.name);
}

void fields(auto& visit, Like<Column> auto& value) {
  visit("title", value.title);
  visit("values", value.values);
  visit("words", value.words);
}

void fields(auto& visit, Like<AttributeTable> auto& value) {
  visit("fields", value.fields.columns);
  visit("measure_names", value.measure_names);
  visit("measures", value.measures);
  visit("shapes", value.shapes);
  visit("only_fields", value.only_fields);
}

void fields(auto& visit, Like<RasterWindow> auto& value) {
  visit("size", value.size);
  visit("geometry", value.geometry);
  visit("corner", value.corner);
  visit("reduced", value.reduced);
}

void fields(auto& visit, Like<Identity> auto& value) {
  visit("patient_id", value.patient_id);
  visit("patient_name", value.patient_name);
  visit("frame_of_reference", value.frame_of_reference);
  visit("drawn", value.drawn);
}

void fields(auto& visit, Like<Metadata> auto& value) {
  visit("description", value.description);
  visit("modality", value.modality);
  visit("dynamic_range", value.dynamic_range);
  visit("pulse_lag", value.pulse_lag);
  visit("f_number", value.f_number);
  visit("patient_name", value.patient_name);
  visit("series_uid", value.series_uid);
  visit("date", value.date);
  visit("window", value.window);
  visit("tones", value.tones);
  visit("inverted", value.inverted);
  visit("colour", value.colour);

  visit("raster", value.raster);
  visit("band_names", value.band_names);
  visit("unit", value.unit);
  visit("scalings", value.scalings);
  visit("intent", value.intent);
  visit("frame_ms", value.frame_ms);
  visit("first_frame_ms", value.first_frame_ms);
  visit("frame_speeds", value.frame_speeds);
  visit("frame_times", value.frame_times);
  visit("frame_dates", value.frame_dates);
  visit("calibrations", value.calibrations);
  visit("segments", value.segments);
  visit("segmented_series", value.segmented_series);
  visit("files", value.files);
  visit("provenance", value.provenance);
  visit("as_stored", value.as_stored);
  visit("warnings", value.warnings);
  visit("wavelengths", value.wavelengths);
  visit("no_data", value.no_data);
  visit("attributes", value.attributes);
  visit("excerpt_of", value.window_in);
  visit("identity", value.identity);
  visit("gradients", value.gradients);
  visit("covered", value.covered);
}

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

void fields(auto& visit, Like<InputRef> auto& value) {
  visit("port", value.port);
  visit("name", value.name);
  visit("file", value.file);
  visit("run", value.run);
  visit("product", value.product);
  visit("fingerprint", value.fingerprint);
  visit("frame", value.frame);
  visit("words", value.words);
}

void fields(auto& visit, Like<HandLabels::Basis> auto& value) {
  visit("data", value.data);
  visit("unedited", value.unedited);
}

void fields(auto& visit, Like<RunRecord> auto& value) {
  visit("id", value.id);
  visit("task", value.task);
  visit("taken", value.inputs);
  visit("flags", value.flags);
  visit("on_cpu", value.on_cpu);
}

void fields(auto& visit, Like<Table> auto& value) {
  visit("columns", value.columns);
  visit("logarithmic", value.logarithmic);
  visit("mark", value.mark);
  visit("one_scale", value.one_scale);
  visit("places", value.places);
}

void fields(auto& visit, Like<RunReport::Item> auto& value) {
  visit("name", value.name);
  visit("title", value.title);
  visit("is_curve", value.is_curve);
  visit("table", value.table);
  visit("words", value.words);
}

void fields(auto& visit, Like<Timing> auto& value) {
  visit("upload_ms", value.upload_ms);
  visit("download_ms", value.download_ms);
  visit("total_ms", value.total_ms);
  visit("input_was_resident", value.input_was_resident);
}

void fields(auto& visit, Like<Run> auto& value) {
  visit("device", value.device);
  visit("name", value.name);
  visit("threads", value.threads);
  visit("timing", value.timing);
}

void fields(auto& visit, Like<Agreement> auto& value) {
  visit("share", value.share);
  visit("message", value.message);
}

void fields(auto& visit, Like<RunReport> auto& value) {
  visit("id", value.id);
  visit("task", value.task);
  visit("title", value.title);
  visit("summary", value.summary);
  visit("has_layers", value.has_layers);
  visit("warnings", value.warnings);
  visit("figures", value.figures);
  visit("items", value.items);
  visit("runs", value.runs);
  visit("agreement", value.agreement);
}

void fields(auto& visit, Like<PastRun> auto& value) {
  visit("source", value.source);
  visit("reports", value.reports);
  visit("repeat", value.record);
  visit("task", value.task);
  visit("image", value.image);
  visit("when", value.when);
  visit("summary", value.summary);
  visit("timing", value.timing);
  visit("parameters", value.parameters);
  visit("command", value.command);
  visit("warnings", value.warnings);
}

void fields(auto& visit, Like<StoredWorkspace> auto& value) {
  visit("layers", value.layers);
  visit("viewing", value.viewing);
  visit("runs", value.runs);
  visit("current", value.current);
}

}  // namespace tessera::io
