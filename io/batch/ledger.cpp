#include "io/batch/ledger.hpp"

#include <sys/file.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <memory>
#include <nlohmann/json.hpp>

#include "core/base/hash.hpp"
#include "io/atomic_file.hpp"
#include "io/batch/cohort.hpp"
#include "io/dicom/dicom.hpp"
#include "io/export/csv.hpp"

namespace tessera::io {
namespace {

using Record = nlohmann::ordered_json;

/// An empty object if the file is not there.
Record read_record(const Path& path) {
  const Record record = Record::parse(std::ifstream(path), nullptr, false);
  return record.is_object() ? record : Record::object();
}

/// Cells and file names need not be valid UTF-8.
std::string text_of(const Record& record) { return record.dump(2, ' ', false, Record::error_handler_t::replace); }

Record cells_of(const Manifest::Case& one) { return Record::parse(text_of(one.cells)); }

std::vector<std::string> files_in(const Record& record) { return record.value("files", std::vector<std::string>()); }

/// Leaves out whatever is under `results`.
std::vector<Path> files_behind(const Path& input, const Path& results) {
  namespace fs = std::filesystem;
  std::vector<Path> files;
  std::error_code ignored;
  if (fs::is_directory(input, ignored)) {
    for (fs::recursive_directory_iterator entry(input, fs::directory_options::skip_permission_denied, ignored);
         entry != fs::end(entry); ++entry) {
      fs::equivalent(*entry, results, ignored) ? entry.disable_recursion_pending() : files.push_back(*entry);
    }
    return files;
  }
  const auto is_dicom = [](const Path& file) {
    return !file.has_extension() || has_ending(file, ".dcm") || has_dicom_marker(file);
  };
  const auto stem_of = [](const Path& file) {
    return file.filename().string().substr(0, file.filename().string().find('.'));
  };
  const bool series = is_dicom(input);
  for (const Path& file : fs::directory_iterator(fs::absolute(input).parent_path(), ignored)) {
    if (series ? is_dicom(file) : stem_of(file) == stem_of(input) && !has_ending(file, ".csv")) files.push_back(file);
  }
  return files;
}

std::string cell_of(const Record& value) {
  if (value.is_number()) return cell(value.get<double>());
  if (value.is_array()) {
    std::string parts;
    for (const Record& one : value)
      parts += (parts.empty() ? "" : " ") + (one.is_string() ? one.get<std::string>() : cell_of(one));
    return cell(parts);
  }
  if (value.is_string()) return cell(value.get<std::string>());
  return value.is_null() ? "" : cell(value.dump());
}

/// Figures that tell how a method got there, which may differ widely between cases that are all right.
bool is_about_the_method(const std::string& key) {
  const std::string last = key.substr(key.rfind('.') + 1);
  return std::ranges::count(std::array{"iterations", "steps", "rounds", "tiles", "regriddings", "changed_voxels"},
                            last) > 0;
}

/// `row` is its line of the summary.
CaseState state_of(const Manifest::Case& one, const Record& row, const Record& record, const Record& results) {
  const auto words = [&](const char* key) { return row[key].is_string() ? row[key].get<std::string>() : ""; };
  CaseState state{one.name, one.task() == "recipe" ? one["recipe"] : one.task(), words("input"), words("status"),
                  words("message")};
  if (state.status != "done") return state;
  state.files = files_in(record);
  if (row["warnings"].is_array()) state.warnings = row["warnings"].get<std::vector<std::string>>();
  for (const auto& [key, value] : results.items()) {
    if (key.ends_with("reliable") && value == false) state.reliable = false;
    if (value.is_number() && !is_about_the_method(key)) state.measures[key] = {value.get<double>()};
  }
  return state;
}

}  // namespace

Ledger::Ledger(Path folder) : folder_(std::move(folder)) {
  about_file(folder_, [&] { std::filesystem::create_directories(folder_); });
}

std::string Ledger::stamp_of(const std::vector<Path>& inputs) const {
  std::uint64_t stamp = 0;
  std::error_code ignored;
  for (const Path& input : inputs) {
    for (const Path& file : files_behind(input, folder_)) {
      if (!std::filesystem::is_regular_file(file, ignored)) continue;
      stamp += scramble(std::filesystem::last_write_time(file, ignored).time_since_epoch().count() +
                        scramble(std::filesystem::file_size(file, ignored)));
    }
    stamp = scramble(stamp);
  }
  return text("{:016x}", stamp);
}

bool Ledger::is_done(const Manifest::Case& one, const std::string& stamp) const {
  Record record = read_record(record_file(one));
  return record["status"] == "done" && record["cells"] == cells_of(one) && record["stamp"] == stamp &&
         std::ranges::all_of(files_in(record),
                             [&](const std::string& name) { return std::filesystem::exists(folder_of(one) / name); });
}

void Ledger::record_start(const Manifest::Case& one) const { record_state(one, "waiting", ""); }

void Ledger::record_done(const Manifest::Case& one, const std::string& stamp, const std::string& summary,
                         const std::vector<std::string>& files) const {
  const Record record{
      {"status", "done"}, {"message", summary}, {"cells", one.cells}, {"stamp", stamp}, {"files", files}};
  write_file(record_file(one), {text_of(record), "\n"});
}

void Ledger::record_failure(const Manifest::Case& one, const std::string& cause) const {
  record_state(one, "failed", cause);
}

void Ledger::record_state(const Manifest::Case& one, const char* status, const std::string& message) const {
  about_file(folder_of(one), [&] { std::filesystem::create_directories(folder_of(one)); });
  const Record record{{"status", status},
                      {"message", message},
                      {"cells", one.cells},
                      {"files", files_in(read_record(record_file(one)))}};
  write_file(record_file(one), {text_of(record), "\n"});
}

void Ledger::write_summary(const Manifest& manifest) const {
  // Shards take turns, so that the last to write has seen the work of all.
  const std::unique_ptr<FILE, int (*)(FILE*)> lock(std::fopen((folder_ / ".lock").c_str(), "ae"), std::fclose);
  if (lock) flock(fileno(lock.get()), LOCK_EX);

  std::vector<Record> rows;
  std::vector<CaseState> states;
  Record columns;
  for (const Manifest::Case& one : manifest.cases) {
    Record record = read_record(record_file(one));
    if (record["cells"] != cells_of(one)) record = {{"status", "waiting"}};
    Record report = record["status"] == "done" ? read_record(folder_of(one) / "report.json") : Record();
    Record& row = rows.emplace_back(Record{{"case", one.name},
                                           {"task", one.task()},
                                           {"input", one.cells.contains("fixed") ? one["fixed"] : one["input"]},
                                           {"status", record["status"]},
                                           {"message", record["message"]},
                                           {"warnings", report["warnings"].empty() ? Record() : report["warnings"]},
                                           {"device", report["runs"][0]["device"]},
                                           {"total_ms", report["runs"][0]["total_ms"]}});
    states.push_back(state_of(one, row, record, report["results"]));
    if (report["results"].is_object()) row.update(report["results"]);
    columns.update(row);
  }
  std::string table;
  const auto add_line = [&](const auto& cell_under) {
    for (const auto& column : columns.items()) table += cell_under(column.key()) + ",";
    table.back() = '\n';
  };
  add_line([](const std::string& title) { return cell(title); });
  for (Record& row : rows) add_line([&](const std::string& title) { return cell_of(row[title]); });
  write_file(summary_file(), {table});
  write_cohort_table(folder_, states);
  find_outliers(states);
  write_cohort_page(folder_, states);
}

}  // namespace tessera::io
