#include <charconv>

#include "io/open.hpp"

namespace tessera::io {

std::vector<std::string> flags_for(const OpenOptions& options) {
  std::vector<std::string> flags;
  const auto add = [&](const char* flag, const std::string& value) { flags.insert(flags.end(), {flag, value}); };
  if (!options.series.empty()) add("--series", options.series);
  if (options.image > 0) add("--image", std::to_string(options.image));
  if (options.frame) add("--frame", std::to_string(*options.frame));
  for (const Path& file : options.stack) add("--stack", file);
  for (const std::string& band : options.bands) add("--bands", band);
  if (options.no_data) add("--nodata", list_text({*options.no_data}));
  if (!options.names.empty()) add("--names", options.names);
  if (!options.units.empty()) add("--units", options.units);
  if (!options.layer.empty()) add("--layer", options.layer);
  return flags;
}

OpenOptions options_from(std::span<const std::string> flags) {
  OpenOptions options;
  for (std::size_t i = 0; i + 1 < flags.size(); i += 2) {
    const std::string& flag = flags[i];
    const std::string& value = flags[i + 1];
    if (flag == "--series") options.series = value;
    if (flag == "--image") options.image = std::stoi(value);
    if (flag == "--frame") options.frame = std::stoi(value);
    if (flag == "--stack") options.stack.emplace_back(value);
    if (flag == "--bands") options.bands.push_back(value);
    if (flag == "--nodata") std::from_chars(value.data(), value.data() + value.size(), options.no_data.emplace());
    if (flag == "--names") options.names = value;
    if (flag == "--units") options.units = value;
    if (flag == "--layer") options.layer = value;
  }
  return options;
}

}  // namespace tessera::io
