#pragma once

// The saved members of images and of what describes them.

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

}  // namespace tessera::io
