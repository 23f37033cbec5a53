#include "io/file/destination.hpp"

#include "io/file/export.hpp"
#include "io/file/output_stream.hpp"
#include "io/file/placing.hpp"

namespace tessera::io {

Destination::Destination(Transaction& transaction, const std::string& name)
    : path_(transaction.folder() / name), transaction_(&transaction) {}

Transaction& Destination::transaction() const {
  if (!transaction_) throw std::logic_error("a file has companions only while they are written together");
  return *transaction_;
}

Destination Destination::sparing(const std::vector<Path>& inputs) const {
  require_no_input(path_, inputs);
  if (transaction_) transaction_->ownership().spare(inputs);
  Destination same = *this;
  same.inputs_.insert(same.inputs_.end(), inputs.begin(), inputs.end());
  return same;
}

void Destination::write(const std::function<void(const Path&)>& make) const {
  together([&](const Destination& joined) {
    const Transaction& transaction = joined.transaction();
    about_file(path_, [&] {
      try {
        make(transaction.staged(path_.filename()));
      } catch (const Error&) {
        // Libraries give a full disk many names, or the error of some later call.
        transaction.require_no_failed_write();
        throw;
      }
      transaction.require_no_failed_write();
    });
  });
}

void Destination::together(const std::function<void(const Destination&)>& work) const {
  if (transaction_) return work(*this);
  Export files = about_file(path_, [&] { return Export(path_); });
  files.permit_named_file();
  files.transaction().ownership().spare(inputs_);
  files.transaction().ownership().require_changeable(path_.filename());
  work({files.transaction(), path_.filename()});
  about_file(path_, [&] { files.commit(); });
}

void write_stream(const Destination& to, const std::function<void(std::ostream&)>& fill) {
  to.write([&](const Path& staged) {
    OutputStream file(staged);
    fill(file);
    file.finish();
  });
}

void write_file(const Destination& to, std::initializer_list<std::string_view> pieces) {
  write_stream(to, [&](std::ostream& file) {
    for (const std::string_view piece : pieces) file << piece;
  });
}

void write_folder(const Destination& to, const std::function<void(const Path&)>& make) {
  namespace fs = std::filesystem;
  if (to.has_transaction()) return to.write(make);
  const Path& folder = to.path();
  about_file(folder, [&] {
    if (!fs::exists(folder)) {
      const Path name = folder.has_filename() ? folder : folder.parent_path();
      const Temporary temporary(folder_of(name));
      const Path staged = temporary.make_folder("new");
      make(staged);
      return fs::rename(staged, name);
    }
    remove_partial_files(folder);
    if (!fs::is_empty(folder)) throw Error("the folder must be new or empty");
    // A folder that is there is filled, not replaced, so it keeps its mode and may be the current one.
    Transaction transaction(folder, {});
    make(transaction.staged({}));
    for (const std::string& name : transaction.staged_names()) {
      transaction.ownership().require_replaceable(name);
      transaction.ownership().permit(name);
    }
    Transaction::commit({&transaction});
  });
}

}  // namespace tessera::io
