#include "io/file/export.hpp"

#include "io/file/destination.hpp"
#include "io/file/side_files.hpp"

namespace tessera::io {
namespace {

Transaction::Terms terms_for(const Path& path, const Record& assumed) {
  const Record kept = read_record(hidden_record_of(path));
  return {kept.empty() ? assumed : kept, unfinished_note_of(path).filename(), path.filename(), !parts_of(path).empty()};
}

}  // namespace

Export::Export(const Path& path, const Record& assumed)
    : path_(path), transaction_(path.parent_path(), terms_for(path, assumed)) {}

void Export::permit_named_file() {
  Ownership& ownership = transaction_.ownership();
  ownership.permit(path_.filename());
  // After a kill only the note may know of it.
  const bool was_there = std::filesystem::exists(path_) || ownership.record().contains(path_.filename());
  for (const Path& part : parts_of(path_)) {
    if (was_there || !std::filesystem::exists(part)) ownership.permit(part.filename());
  }
}

void Export::commit() {
  const std::string hidden = hidden_record_of(path_).filename();
  transaction_.ownership().permit(hidden);
  if (const Record record = transaction_.new_record(); !record.empty()) {
    write_file({transaction_, hidden}, {record_text(record)});
  } else if (!transaction_.ownership().record().empty()) {
    transaction_.displace(hidden);
  }
  Transaction::commit({&transaction_});
}

}  // namespace tessera::io
