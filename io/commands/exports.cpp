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
  if (name == "report.json" || name == "case.json" || name == "preview.png")
    throw UsageError(text("the name {} is taken among the results", name));
}

Done stage_export(const ResultsFolder& folder, const std::string& name, const std::function<Done(const Path&)>& write) {
  try {
    return write(folder.staging() / name);
  } catch (const FileError& error) {
    if (!std::string_view(error.what()).starts_with(folder.staging().string())) throw;
    throw FileError(folder.path() / name, error.cause());
  }
}

Words commit_export(const std::string& command, const std::string& input, const Done& done, ResultsFolder& folder,
                    Context& context) {
  using nlohmann::ordered_json;
  if (!grid_of(done.data).empty())
    write_png(picture_of(done.data, done.reference, context), folder.staging() / "preview.png");
  const ordered_json report{{"task", command},           {"version", version()},
                            {"inputs", Words{input}},    {"results", ordered_json::object()},
                            {"warnings", done.warnings}, {"runs", ordered_json::array()},
                            {"files", folder.staged()}};
  write_file(folder.staging() / "report.json",
             {report.dump(2, ' ', false, ordered_json::error_handler_t::replace), "\n"});
  Words names = folder.staged();
  folder.commit(done.read);
  return names;
}

}  // namespace tessera::io
