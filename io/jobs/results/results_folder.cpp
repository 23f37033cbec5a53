#include "io/jobs/results/results_folder.hpp"

namespace tessera::io {
namespace {

Path record_of_subfolder(const Path& folder) { return hidden_record_of(folder / "files"); }

Transaction::Terms terms_of_results(const Path& folder) {
  return {.record = record_in_report(folder), .last = report_name, .last_vouches = true};
}

Transaction::Terms terms_of_subfolder(const Path& folder) {
  const Record record = read_record(record_of_subfolder(folder));
  const bool was_cut_off = std::filesystem::exists(folder / unfinished_name);
  if (record.empty() && !was_cut_off && !std::filesystem::is_empty(folder))
    throw Error("the folder must be new or empty, or one that an earlier run wrote");
  return {.record = record};
}

}  // namespace

ResultsFolder::ResultsFolder(Path path) : ResultsFolder(std::move(path), terms_of_results) {}

ResultsFolder::ResultsFolder(Path path, Transaction::Terms (*terms_for)(const Path&)) : path_(std::move(path)) {
  about_file(path_, [&] {
    removable_ = std::filesystem::create_directories(path_);
    lock_.emplace(path_);
    remove_partial_files(path_);
    transaction_.emplace(path_, terms_for(path_));
  });
}

ResultsFolder::~ResultsFolder() {
  subfolders_.clear();
  transaction_.reset();
  std::error_code not_empty;
  if (removable_) std::filesystem::remove(path_, not_empty);
}

Destination ResultsFolder::subfolder(const std::string& name) {
  if (!subfolders_.contains(name)) {
    std::unique_ptr<ResultsFolder> inner(new ResultsFolder(path_ / name, terms_of_subfolder));
    inner->spare(spared_);
    subfolders_[name] = std::move(inner);
  }
  return subfolders_[name]->file("");
}

std::vector<std::string> ResultsFolder::staged() const {
  std::vector<std::string> names = transaction_.value().staged_names();
  for (const auto& entry : subfolders_) names.push_back(entry.first);
  return names;
}

void ResultsFolder::spare(const std::vector<Path>& inputs) {
  spared_.insert(spared_.end(), inputs.begin(), inputs.end());
  transaction().ownership().spare(inputs);
  for (const auto& entry : subfolders_) entry.second->spare(inputs);
}

void ResultsFolder::stage_report(const std::string& report) {
  Record record = transaction().new_record();
  record.erase(report_name);
  write_file(file(report_name), {report_with(report, record)});
}

void ResultsFolder::stage_record() {
  const std::string hidden = record_of_subfolder(path_).filename();
  transaction().ownership().permit(hidden);
  const Record record = transaction().new_record();
  record.empty() ? transaction().displace(hidden) : write_file(file(hidden), {record_text(record)});
}

void ResultsFolder::commit(const std::vector<ResultsFolder*>& steps) {
  for (const Path& earlier : folders_in_report(path_, "files")) {
    const std::string name = earlier.filename();
    if (subfolders_.contains(name) || !std::filesystem::exists(record_of_subfolder(earlier))) continue;
    subfolder(name);
    subfolders_[name]->remove_if_empty();
  }
  std::vector<Transaction*> all{&transaction()};
  for (ResultsFolder* step : steps) all.push_back(&step->transaction());
  for (const auto& entry : subfolders_) {
    entry.second->stage_record();
    all.push_back(&entry.second->transaction());
  }
  about_file(path_, [&] { Transaction::commit(all, before_change); });
}

bool is_all_there(const Path& result) {
  if (!std::filesystem::is_directory(result)) return std::filesystem::exists(result);
  const Record record = read_record(record_of_subfolder(result));
  const auto is_there = [&](const auto& entry) { return std::filesystem::exists(result / entry.first); };
  return std::ranges::all_of(record, is_there) && !std::filesystem::is_empty(result);
}

}  // namespace tessera::io
