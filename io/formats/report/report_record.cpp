#include "io/formats/report/report_record.hpp"

#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "io/file/json_file.hpp"
#include "io/formats/raster/geopackage.hpp"

namespace tessera::io {
namespace {

namespace fs = std::filesystem;
using Report = nlohmann::ordered_json;

/// In place of a checksum that no file has.
constexpr const char* changed_since = "changed";

/// An empty object if there is none of Tessera's.
Report report_in(const Path& folder) {
  if (!fs::is_regular_file(folder / report_name)) return Report::object();
  const Report report = json_in<Report>(folder / report_name);
  return report.contains("runs") && report.contains("task") && report.contains("version") ? report : Report::object();
}

/// Of what it says, however it is laid out.
std::string checksum_of_report(Report report) {
  report.erase("checksum");
  const std::string words = report.dump(-1, ' ', false, Report::error_handler_t::replace);
  return text("{:016x}", crc_of(std::as_bytes(std::span(words))));
}

/// The first reports do not list their files, but the task and its results tell them.
std::vector<std::string> released_files(const Report& report) {
  const std::map<std::string, std::vector<std::string>> of_task{
      {"bcfcm", {"labels", "corrected", "bias", "statistics.csv"}},
      {"grow", {"labels", "statistics.csv"}},
      {"watershed", {"labels", "statistics.csv"}},
      {"multires", {"labels", "statistics.csv", "segments.gpkg", "scales.csv"}},
      {"register", {"warped", "displacement", "jacobian", "warped_labels"}},
      {"soundspeed", {"best.png", "curve.csv", "sweep.tif"}}};
  const auto task = of_task.find(report.value("task", ""));
  if (task == of_task.end()) return {};
  std::vector<std::string> names = task->second;
  std::vector<std::string> files{"preview.png"};
  const auto count = [&](const char* pointer) { return report.value(Report::json_pointer(pointer), Report()).size(); };
  for (std::size_t i = 1; i <= count("/results/centres"); ++i) names.push_back("membership_" + std::to_string(i));
  for (std::size_t i = 2; i <= count("/results/level_scales"); ++i)
    names.insert(names.end(), {"labels_" + std::to_string(i), "statistics_" + std::to_string(i) + ".csv"});
  for (const std::string& name : names) {
    for (const char* ending : Path(name).has_extension() ? std::vector{""} : std::vector{".nii.gz", ".tif"})
      files.push_back(name + ending);
  }
  return files;
}

/// A task calls its layers after the file, and a recipe's export after what they hold.
bool holds_one_export(const Path& package) {
  const auto holds_only = [&](const std::string& name) { return gdal::holds_only_levels_of(package, name); };
  return holds_only(package.stem()) || holds_only("classes") || holds_only("segments");
}

/// Reports of release 0.1 have no checksums. They were written last, so a file that is newer has been edited.
Record record_by_dates(const Path& folder, const Report& report) {
  const auto written = fs::last_write_time(folder / report_name);
  Record record{{report_name, checksum_of_file(folder / report_name)}};
  for (const std::string& name : report.value("files", released_files(report))) {
    const Path file = folder / name;
    if (!is_plain_name(name) || !fs::is_regular_file(file)) continue;
    // That release carried the user's layers over into its next GeoPackage.
    const bool as_written =
        fs::last_write_time(file) <= written && (!has_extension(file, ".gpkg") || holds_one_export(file));
    record.emplace(name, as_written ? checksum_of_file(file) : changed_since);
  }
  return record;
}

}  // namespace

std::string report_with(const std::string& report, const Record& record) {
  Report whole = Report::parse(report);
  whole["checksums"] = Report::object();
  for (const auto& [name, checksum] : record) whole["checksums"][name] = checksum;
  whole["checksum"] = checksum_of_report(whole);
  return whole.dump(2, ' ', false, Report::error_handler_t::replace) + "\n";
}

Record record_in_report(const Path& folder) try {
  const Report report = report_in(folder);
  if (report.empty()) return {};
  if (!report.contains("checksums"))
    return report.value("version", "").starts_with("0.1.") ? record_by_dates(folder, report) : Record();
  const bool as_written = report.value("checksum", "") == checksum_of_report(report);
  Record record{{report_name, as_written ? checksum_of_file(folder / report_name) : changed_since}};
  for (const auto& [name, checksum] : report["checksums"].items()) {
    if (is_plain_name(name)) record.emplace(name, checksum);
  }
  return record;
} catch (const Report::exception&) {
  return {};
}

Origin origin_of(const Path& file) try {
  const Report report = report_in(file.parent_path());
  if (std::ranges::count(report.value("files", std::vector<std::string>()), file.filename().string()) == 0) return {};
  return {report.value("task", ""), report.value("patient_digest", "")};
} catch (const Report::exception&) {
  return {};
}

std::string run_checksum_in(const Path& folder) try {
  return report_in(folder).value("checksum", "");
} catch (const Report::exception&) {
  return {};
}

std::vector<Path> folders_in_report(const Path& folder, const char* key) {
  std::vector<Path> folders;
  for (const Report& step : report_in(folder).value(key, Report::array())) {
    const std::string name = step.is_string() ? step.get<std::string>() : "";
    if (is_plain_name(name) && fs::is_directory(folder / name)) folders.push_back(folder / name);
  }
  return folders;
}

}  // namespace tessera::io
