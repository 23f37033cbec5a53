#include "io/batch/ledger.hpp"

#include <sys/file.h>

#include <cstdio>
#include <fstream>
#include <memory>
#include <nlohmann/json.hpp>

#include "io/atomic_file.hpp"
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

/// A folder's time changes when files come or go.
Record stamps_of(const std::vector<Path>& inputs) {
  Record stamps = Record::array();
  std::error_code missing;
  for (const Path& input : inputs)
    stamps.push_back(std::filesystem::last_write_time(input, missing).time_since_epoch().count());
  return stamps;
}

std::string cell_of(const Record& value) {
  if (value.is_number()) return cell(value.get<double>());
  if (value.is_array() && !value.empty() && value[0].is_string()) {
    std::string sentences;
    for (const Record& one : value) sentences += (sentences.empty() ? "" : " ") + one.get<std::string>();
    return cell(sentences);
  }
  if (value.is_string()) return cell(value.get<std::string>());
  return value.is_null() ? "" : cell(value.dump());
}

}  // namespace

Ledger::Ledger(Path folder) : folder_(std::move(folder)) {
  about_file(folder_, [&] { std::filesystem::create_directories(folder_); });
}

bool Ledger::is_done(const Manifest::Case& one, const std::vector<Path>& inputs) const {
  Record record = read_record(record_file(one));
  return record["status"] == "done" && record["cells"] == cells_of(one) && record["input_times"] == stamps_of(inputs) &&
         std::filesystem::exists(folder_of(one) / "report.json");
}

void Ledger::forget(const Manifest::Case& one) const {
  about_file(record_file(one), [&] { std::filesystem::remove(record_file(one)); });
}

void Ledger::record_done(const Manifest::Case& one, const std::vector<Path>& inputs, const std::string& summary) const {
  const Record record{
      {"status", "done"}, {"message", summary}, {"cells", one.cells}, {"input_times", stamps_of(inputs)}};
  write_file(record_file(one), {text_of(record), "\n"});
}

void Ledger::record_failure(const Manifest::Case& one, const std::string& cause) const {
  about_file(folder_of(one), [&] {
    std::filesystem::create_directories(folder_of(one));
    // An earlier run's report would pass for this one's.
    std::filesystem::remove(folder_of(one) / "report.json");
  });
  write_file(record_file(one), {text_of({{"status", "failed"}, {"message", cause}, {"cells", one.cells}}), "\n"});
}

void Ledger::write_summary(const Manifest& manifest) const {
  // Shards take turns, so that the last to write has seen the work of all.
  const std::unique_ptr<FILE, int (*)(FILE*)> lock(std::fopen((folder_ / ".lock").c_str(), "ae"), std::fclose);
  if (lock) flock(fileno(lock.get()), LOCK_EX);

  std::vector<Record> rows;
  Record columns;
  for (const Manifest::Case& one : manifest.cases) {
    Record record = read_record(record_file(one));
    if (record["cells"] != cells_of(one)) record = {{"status", "waiting"}};
    Record report = record["status"] == "done" ? read_record(folder_of(one) / "report.json") : Record();
    Record& row = rows.emplace_back(Record{{"case", one.name},
                                           {"task", lower_case(one["task"])},
                                           {"input", one.cells.contains("fixed") ? one["fixed"] : one["input"]},
                                           {"status", record["status"]},
                                           {"message", record["message"]},
                                           {"warnings", report["warnings"].empty() ? Record() : report["warnings"]},
                                           {"device", report["runs"][0]["device"]},
                                           {"total_ms", report["runs"][0]["total_ms"]}});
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
}

}  // namespace tessera::io
