#include "io/commands/exports.hpp"

#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/base/version.hpp"
#include "io/export/outcome.hpp"
#include "io/export/png.hpp"

namespace tessera::io {

void check_export_name(const std::string& name) {
  if (name.find('/') != std::string::npos || name.starts_with('.') || name.ends_with(".dicom"))
    throw UsageError(text("'{}' must be the name of one file, without a folder: it goes among the results", name));
  if (name == report_name || name == "case.json" || name == preview_name || name == unfinished_name)
    throw UsageError(text("the name {} is taken among the results", name));
}

void reserve_export(const std::string& name, ResultsFolder& folder) {
  const Ownership& ownership = folder.transaction().ownership();
  // A GeoPackage is judged by its layers, when it is written.
  if (!has_ending(name, ".gpkg") || ownership.owner_of(name) != Ownership::Owner::edited)
    ownership.require_replaceable(name);
  ownership.require_replaceable(report_name);
}

Words commit_export(const std::string& command, const std::string& input, const Done& done, ResultsFolder& folder,
                    Context& context) {
  using nlohmann::ordered_json;
  if (!grid_of(done.data).empty()) write_png(picture_of(done.data, done.reference, context), folder.file(preview_name));
  const ordered_json report{{"task", command},           {"version", version()},
                            {"inputs", Words{input}},    {"results", ordered_json::object()},
                            {"warnings", done.warnings}, {"runs", ordered_json::array()},
                            {"files", folder.staged()}};
  folder.stage_report(report.dump(-1, ' ', false, ordered_json::error_handler_t::replace));
  Words names = folder.staged();
  folder.commit();
  return names;
}

}  // namespace tessera::io
