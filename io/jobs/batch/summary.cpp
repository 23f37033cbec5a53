#include "io/jobs/batch/summary.hpp"

#include <sys/file.h>

#include <fstream>

#include "io/file/csv.hpp"
#include "io/file/export.hpp"
#include "io/formats/report/report_record.hpp"
#include "io/jobs/batch/case_record.hpp"
#include "io/jobs/batch/cohort.hpp"
#include "io/jobs/batch/corrections.hpp"

namespace tessera::io {
namespace {

std::string cell_of(const CaseRecord& value) {
  if (value.is_number()) return cell(value.get<double>());
  if (value.is_array()) {
    std::string parts;
    for (const CaseRecord& one : value)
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
                            last) > 0 ||
         last.ends_with("_frame");
}

/// `row` is its line of the summary.
CaseState state_of(const Manifest::Case& one, const CaseRecord& row, const CaseRecord& record,
                   const CaseRecord& results) {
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

/// Release 0.1 kept no record of these files. They are known by how they start, and the page was written last, so a
/// table that is newer has been edited.
Record record_by_beginnings(const Path& folder) {
  namespace fs = std::filesystem;
  const std::map<std::string, std::string> beginnings{
      {summary_name, "case,task,input,status,message,"},
      {cohort_table_name, "case,task,table,label"},
      {cohort_page_name, "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n<meta http-equiv="}};
  const Path page = folder / cohort_page_name;
  Record record;
  for (const auto& [name, beginning] : beginnings) {
    const Path file = folder / name;
    if (!fs::is_regular_file(file)) continue;
    std::string start(beginning.size(), ' ');
    std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
    const bool edited = fs::exists(page) && fs::last_write_time(file) > fs::last_write_time(page);
    if (start == beginning && !edited) record.emplace(name, checksum_of_file(file));
  }
  return record;
}

/// A recipe's row calls its inputs by their own names.
std::string input_of(const Manifest::Case& one, const CaseRecord& report) {
  const CaseRecord inputs = report.is_object() ? report.value("inputs", CaseRecord()) : CaseRecord();
  const std::string first = inputs.is_object() && !inputs.empty() ? inputs.begin().key() : "";
  for (const std::string& column : {std::string("fixed"), std::string("input"), std::string("before"), first}) {
    if (one.cells.contains(column)) return one[column];
  }
  return {};
}

void add_what_people_did(const Path& folder, std::span<const Task> tasks, std::vector<CaseState>& states,
                         std::vector<CaseRecord>& rows) {
  Reviews reviews = read_reviews(folder / reviews_name);
  for (std::size_t i = 0; i < states.size(); ++i) {
    CaseState& one = states[i];
    one.review = reviews[one.name].of_run(run_checksum_in(folder / one.name));
    if (one.status == "done") take_corrections(one, folder / one.name, tasks);
    // The report's figures are of the labels as they were.
    if (!one.corrections.empty()) one.measures.clear();
    rows[i]["corrected"] = CaseRecord::array();
    for (const Correction& correction : one.corrections) rows[i]["corrected"].push_back(correction.labels);
    rows[i].update({{"review", one.review.verdict}, {"review_note", one.review.note}});
  }
}

Export summary_files(const Path& folder) {
  const Path summary = folder / summary_name;
  const bool recorded = std::filesystem::exists(hidden_record_of(summary));
  return Export(summary, recorded ? Record() : record_by_beginnings(folder));
}

/// Shards take turns while this is open, so that the last to write has seen the work of all.
Descriptor wait_for_turn(const Path& folder) {
  Descriptor lock(folder / ".lock", O_WRONLY | O_CREAT);
  if (lock) flock(lock.number(), LOCK_EX);
  return lock;
}

std::string table_of(std::vector<CaseRecord>& rows) {
  CaseRecord columns;
  for (const CaseRecord& row : rows) columns.update(row);
  for (const char* last : {"corrected", "review", "review_note"}) {
    columns.erase(last);
    columns[last] = "";
  }
  std::string table;
  const auto add_line = [&](const auto& cell_under) {
    for (const auto& column : columns.items()) table += cell_under(column.key()) + ",";
    table.back() = '\n';
  };
  add_line([](const std::string& title) { return cell(title); });
  for (CaseRecord& row : rows) add_line([&](const std::string& title) { return cell_of(row[title]); });
  return table;
}

}  // namespace

void require_own_summary(const Path& folder, const Path& manifest_file) {
  about_file(folder, [&] {
    const Descriptor turn = wait_for_turn(folder);
    read_reviews(folder / reviews_name);
    Export files = summary_files(folder);
    Ownership& ownership = files.transaction().ownership();
    ownership.spare({manifest_file});
    for (const char* name : {summary_name, cohort_table_name, cohort_page_name}) ownership.require_replaceable(name);
  });
}

void write_summary(const Path& folder, const Manifest& manifest, const std::map<std::string, std::string>& unrecorded,
                   std::span<const Task> tasks) {
  const Descriptor turn = wait_for_turn(folder);
  std::vector<CaseRecord> rows;
  std::vector<CaseState> states;
  for (const Manifest::Case& one : manifest.cases) {
    CaseRecord record = read_object(folder / one.name / case_record_name);
    const bool replaced = record["status"] == "done" && !is_of_last_run(record, folder / one.name);
    if (replaced || record["cells"] != cells_of(one)) record = {{"status", "waiting"}};
    if (unrecorded.contains(one.name)) record = {{"status", "failed"}, {"message", unrecorded.at(one.name)}};
    CaseRecord report = record["status"] == "done" ? read_object(folder / one.name / report_name) : CaseRecord();
    CaseRecord& row =
        rows.emplace_back(CaseRecord{{"case", one.name},
                                     {"task", one.task()},
                                     {"input", input_of(one, report)},
                                     {"status", record["status"]},
                                     {"message", record["message"]},
                                     {"warnings", report["warnings"].empty() ? CaseRecord() : report["warnings"]},
                                     {"device", report["runs"][0]["device"]},
                                     {"total_ms", report["runs"][0]["total_ms"]}});
    states.push_back(state_of(one, row, record, report["results"]));
    if (report["results"].is_object()) row.update(report["results"]);
  }
  add_what_people_did(folder, tasks, states, rows);
  about_file(folder, [&] {
    Export files = summary_files(folder);
    write_file({files.transaction(), summary_name}, {table_of(rows)});
    write_cohort_table(states, {files.transaction(), cohort_table_name});
    find_outliers(states);
    write_cohort_page(states, {files.transaction(), cohort_page_name});
    files.commit();
  });
}

}  // namespace tessera::io
