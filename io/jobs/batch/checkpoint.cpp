#include "io/jobs/batch/checkpoint.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "io/file/folder_lock.hpp"
#include "io/formats/report/report_record.hpp"
#include "io/jobs/batch/case_record.hpp"
#include "io/jobs/results/results_folder.hpp"

namespace tessera::io {
namespace {

/// The record of the last run that finished, if its files have not been touched since. Otherwise it is null.
CaseRecord finished_run_in(CaseRecord record) { return record["status"] == "done" ? record : record["earlier"]; }

}  // namespace

BatchCheckpoint::BatchCheckpoint(Path folder, Path manifest)
    : folder_(std::move(folder)), stamps_(folder_, std::move(manifest)) {
  about_file(folder_, [&] { std::filesystem::create_directories(folder_); });
}

bool BatchCheckpoint::resume(const Manifest::Case& one, const std::string& stamp) const {
  const CaseRecord record = read_object(folder_of(one) / case_record_name);
  CaseRecord finished = finished_run_in(record);
  const auto is_there = [&](const std::string& name) { return is_all_there(folder_of(one) / name); };
  if (!finished.is_object() || finished["cells"] != cells_of(one) || finished["stamp"] != stamp) return false;
  if (!std::ranges::all_of(files_in(finished), is_there) || !is_of_last_run(finished, folder_of(one))) return false;
  if (finished == record) return true;
  const FolderLock lock(folder_of(one));
  // Another batch may have run it meanwhile.
  if (read_object(folder_of(one) / case_record_name) != record) return false;
  write_case_record(finished, folder_of(one));
  return true;
}

void BatchCheckpoint::require_own_record(const Manifest::Case& one) const {
  const Path file = folder_of(one) / case_record_name;
  const CaseRecord record = read_object(file);
  if (std::filesystem::exists(file) && !(record.contains("status") && record.contains("cells")))
    throw FileError(
        file,
        "this is no record of a batch, so it will not be overwritten; move it, or choose another place for the output");
}

void BatchCheckpoint::require_current(const Manifest::Case& one, const std::vector<Path>& inputs) const {
  for (const Path& input : inputs) {
    std::error_code unknown;
    const Path within = std::filesystem::relative(input, folder_, unknown);
    const Path other = within.empty() ? ".." : *within.begin();
    if (other == ".." || other == one.name) continue;
    CaseRecord record = read_object(folder_ / other / case_record_name);
    if (record["out_of_date"] != true) continue;
    const auto is_read = [&](const std::string& file) {
      return (other / file / "").string().starts_with((within / "").string());
    };
    if (std::ranges::any_of(files_in(record), is_read))
      throw FileError(input, text("it is a result of the case {}, which has failed since", other.string()));
  }
}

void BatchCheckpoint::record_start(const Manifest::Case& one) const {
  const std::vector<std::string> files = files_in(read_object(folder_of(one) / case_record_name));
  write_case_record({{"status", "waiting"}, {"message", ""}, {"cells", one.cells}, {"files", files}}, folder_of(one));
}

void BatchCheckpoint::record_done(const Manifest::Case& one, const std::string& stamp, const std::string& summary,
                                  const std::vector<std::string>& files) const {
  write_case_record({{"status", "done"},
                     {"message", summary},
                     {"cells", one.cells},
                     {"stamp", stamp},
                     {"files", files},
                     {"report", run_checksum_in(folder_of(one))}},
                    folder_of(one));
}

std::string BatchCheckpoint::record_failure(const Manifest::Case& one, const std::string& cause) const {
  const Path folder = folder_of(one);
  about_file(folder, [&] { std::filesystem::create_directories(folder); });
  const FolderLock lock(folder);
  require_own_record(one);
  const CaseRecord before = read_object(folder / case_record_name);
  std::vector<std::string> files = files_in(before);
  std::erase_if(files, [&](const std::string& name) { return !std::filesystem::exists(folder / name); });
  const std::string message = files.empty() ? cause : cause + ". Its earlier results are kept, but are out of date";
  CaseRecord record{{"status", "failed"}, {"message", message}, {"cells", one.cells}, {"files", files}};
  if (!files.empty()) record.update({{"out_of_date", true}, {"earlier", finished_run_in(before)}});
  write_case_record(record, folder);
  return message;
}

}  // namespace tessera::io
