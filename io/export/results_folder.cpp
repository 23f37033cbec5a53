#include "io/export/results_folder.hpp"

namespace tessera::io {

ResultsFolder::ResultsFolder(Path path) : path_(std::move(path)) {
  about_file(path_, [&] {
    removable_ = std::filesystem::create_directories(path_);
    lock_.emplace(path_);
    remove_partial_files(path_);
    transaction_.emplace(
        path_, Transaction::Terms{.record = record_in_report(path_), .last = report_name, .last_vouches = true});
  });
}

ResultsFolder::~ResultsFolder() {
  transaction_.reset();
  std::error_code not_empty;
  if (removable_) std::filesystem::remove(path_, not_empty);
}

void ResultsFolder::stage_report(const std::string& report) {
  Record record = transaction().new_record();
  record.erase(report_name);
  write_file(file(report_name), {report_with(report, record)});
}

void ResultsFolder::commit(const std::vector<ResultsFolder*>& steps) {
  std::vector<Transaction*> all{&transaction()};
  for (ResultsFolder* step : steps) all.push_back(&step->transaction());
  about_file(path_, [&] { Transaction::commit(all, before_change); });
}

}  // namespace tessera::io
