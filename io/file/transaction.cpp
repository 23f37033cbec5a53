#include "io/file/transaction.hpp"

#include <ranges>

#include "io/file/output_stream.hpp"
#include "io/file/placing.hpp"
#include "io/file/side_files.hpp"

namespace tessera::io {
namespace {

namespace fs = std::filesystem;

/// In a note, for a file that the user has named: it needs no checksum.
constexpr const char* any_contents = "named";
constexpr std::size_t most_held_open = 64;

Record with_note(Record record, const Path& note) {
  record.merge(read_record(note));
  return record;
}

}  // namespace

Transaction::Transaction(const Path& folder, Terms terms)
    : terms_(std::move(terms)),
      ownership_(folder, with_note(terms_.record, folder / terms_.note)),
      temporary_(folder.empty() ? "." : folder),
      staging_(temporary_.make_folder("new")) {}

std::vector<std::string> Transaction::staged_names() const {
  std::vector<std::string> names;
  for (const Path& file : fs::directory_iterator(staging_)) names.push_back(file.filename());
  std::ranges::sort(names);
  return names;
}

void Transaction::merge(const std::string& name, Merge merge) {
  const std::scoped_lock lock(mutex_);
  merges_[name] = std::move(merge);
}

void Transaction::displace(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  displaced_.insert(name);
}

const std::string& Transaction::staged_checksum(const std::string& name) {
  std::string& checksum = checksums_[name];
  const bool shared = merges_.contains(name) && merges_.at(name).shared;
  if (checksum.empty()) checksum = shared ? shared_file : checksum_of_file(staged(name));
  if (checksum.empty()) throw FileError(folder() / name, "what was written cannot be read back");
  return checksum;
}

std::set<std::string> Transaction::outdated() const {
  const std::vector<std::string> names = staged_names();
  const auto is_staged = [&](const std::string& name) { return std::ranges::binary_search(names, name); };
  std::set<std::string> gone;
  std::set<std::string> staying;
  for (const std::string& name : std::views::keys(ownership_.record())) {
    if (is_staged(name) || ownership_.owner_of(name) == Ownership::Owner::nobody) continue;
    const bool is_own = ownership_.owner_of(name) == Ownership::Owner::tessera && !ownership_.is_input(name);
    (is_own ? gone : staying).insert(name);
  }
  // What stays keeps its parts and its names.
  for (const std::string& name : staying) {
    for (const Path& part : parts_of(name)) gone.erase(part);
    for (const Path& table : name_tables_of(name)) gone.erase(table);
    for (const Path& table : private_name_tables_of(name)) gone.erase(table);
  }
  gone.insert(displaced_.begin(), displaced_.end());
  for (const std::string& name : names) std::ranges::copy(parts_of(name), std::inserter(gone, gone.end()));
  std::erase_if(gone, [&](const std::string& name) { return is_staged(name) || !fs::exists(folder() / name); });
  return gone;
}

Record Transaction::new_record() {
  const std::set<std::string> gone = outdated();
  Record record;
  for (const auto& [name, checksum] : ownership_.record()) {
    const bool stays = !gone.contains(name) && !fs::exists(staged(name)) && fs::exists(folder() / name);
    if (stays && !ownership_.is_permitted(name)) record.emplace(name, checksum);
  }
  for (const std::string& name : staged_names()) {
    if (!ownership_.is_permitted(name)) record.emplace(name, staged_checksum(name));
  }
  return record;
}

void Transaction::prepare() {
  about_file(folder() / terms_.last, [&] { require_no_failed_write(); });
  placed_ = staged_names();
  removed_ = outdated();
  for (const std::string& name : placed_) {
    const Path path = folder() / name;
    about_file(path, [&] { prepare_to_replace(staged(name), path); });
  }
  std::vector<std::string> changed = placed_;
  changed.insert(changed.end(), removed_.begin(), removed_.end());
  for (const std::string& name : changed) {
    merges_.contains(name) ? ownership_.require_changeable(name) : ownership_.require_replaceable(name);
    if (earlier_files_.size() < most_held_open) earlier_files_.emplace_back(folder() / name, O_PATH);
  }
  if (changed.size() > 1) about_file(folder() / terms_.last, [&] { stage_note(); });
}

void Transaction::stage_note() {
  Record changing;
  for (const auto& [name, checksum] : ownership_.record()) {
    if (removed_.contains(name) || std::ranges::binary_search(placed_, name)) changing.emplace(name, checksum);
  }
  for (const std::string& name : placed_)
    changing.emplace(name, ownership_.is_permitted(name) ? any_contents : staged_checksum(name));
  note_ = temporary_.path() / "note";
  OutputStream file(*note_);
  file << unfinished_text(changing);
  file.finish();
}

void Transaction::begin() {
  if (!note_) return;
  const Path note = folder() / terms_.note;
  about_file(note, [&] { fs::rename(*note_, note); });
  const bool last_changes = removed_.contains(terms_.last) || std::ranges::binary_search(placed_, terms_.last);
  const Path last = folder() / terms_.last;
  if (terms_.last_vouches && last_changes) about_file(last, [&] { fs::remove(followed(last)); });
}

void Transaction::place(const std::string& name) {
  about_file(folder() / name, [&] {
    if (!merges_.contains(name) || merges_.at(name).make_way()) put_in_place(staged(name), folder() / name);
  });
}

void Transaction::replace_others() {
  for (const std::string& name : removed_) about_file(folder() / name, [&] { remove_with_caches(folder() / name); });
  for (const std::string& name : placed_) {
    if (name != terms_.last) place(name);
  }
}

void Transaction::finish() {
  if (std::ranges::binary_search(placed_, terms_.last)) place(terms_.last);
  // A note from a transaction that was killed goes too.
  const Path note = folder() / terms_.note;
  std::error_code missing;
  if (fs::exists(note, missing)) about_file(note, [&] { fs::remove(note); });
}

void Transaction::commit(const std::vector<Transaction*>& transactions, const std::function<void()>& before_change) {
  for (Transaction* one : transactions) one->prepare();
  if (before_change) before_change();
  for (Transaction* one : transactions) one->begin();
  for (Transaction* one : transactions) one->replace_others();
  for (Transaction* one : std::views::reverse(transactions)) one->finish();
}

}  // namespace tessera::io
