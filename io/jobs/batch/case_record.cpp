#include "io/jobs/batch/case_record.hpp"

#include "io/file/destination.hpp"
#include "io/file/json_file.hpp"
#include "io/formats/report/report_record.hpp"

namespace tessera::io {
namespace {

/// Cells and file names need not be valid UTF-8.
std::string text_of(const CaseRecord& record) {
  return record.dump(2, ' ', false, CaseRecord::error_handler_t::replace);
}

}  // namespace

CaseRecord read_object(const Path& path) {
  if (!std::filesystem::is_regular_file(path)) return CaseRecord::object();
  const CaseRecord record = json_in<CaseRecord>(path);
  return record.is_object() ? record : CaseRecord::object();
}

CaseRecord cells_of(const Manifest::Case& one) { return CaseRecord::parse(text_of(one.cells)); }

std::vector<std::string> files_in(const CaseRecord& record) {
  return record.value("files", std::vector<std::string>());
}

bool is_of_last_run(const CaseRecord& record, const Path& case_folder) {
  return record.value("report", CaseRecord("")) == run_checksum_in(case_folder);
}

void write_case_record(const CaseRecord& record, const Path& case_folder) {
  write_file(case_folder / case_record_name, {text_of(record), "\n"});
}

}  // namespace tessera::io
