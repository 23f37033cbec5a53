#pragma once

// The saved members of the history.

#include "io/formats/workspace/image_fields.hpp"

namespace tessera::io {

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

}  // namespace tessera::io
