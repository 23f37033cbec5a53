// What every writer of a format writes to.
#pragma once

#include <functional>
#include <ostream>
#include <string_view>
#include <vector>

#include "io/file/path.hpp"

namespace tessera::io {

class Transaction;

/// A file that is to be written: one that the user has named, or one of a Transaction's.
///
/// A named file replaces whatever has its name, unless that is an input. Its companions, such as tables of names, are
/// named by Tessera, and replace only what an earlier export to the same name wrote and nobody has edited.
class Destination {
 public:
  Destination(Path path) : path_(std::move(path)) {}
  Destination(const std::string& path) : path_(path) {}
  /// The transaction must outlive it.
  Destination(Transaction& transaction, const std::string& name);

  /// Where it will be. Failures name this.
  const Path& path() const { return path_; }

  /// The same file for a job that has read `inputs`, of which none will be replaced or removed. Throws Error at once if
  /// it is one of them.
  Destination sparing(const std::vector<Path>& inputs) const;

  /// Has `make` write the file, and any `parts_of` it, at a staged path. After a failure nothing has changed.
  void write(const std::function<void(const Path& staged)>& make) const;

  /// Has `work` write the file and its companions, which then take their places together or not at all.
  void together(const std::function<void(const Destination&)>& work) const;

  // These are for the Destination that `work` is given.
  Destination companion(const Path& path) const { return {transaction(), path.filename()}; }
  Transaction& transaction() const;
  bool has_transaction() const { return transaction_ != nullptr; }

 private:
  Path path_;
  std::vector<Path> inputs_;
  Transaction* transaction_ = nullptr;
};

/// Writes what `fill` puts into a stream, and checks the last flush.
void write_stream(const Destination& to, const std::function<void(std::ostream&)>& fill);

/// The same for bytes that are at hand.
void write_file(const Destination& to, std::initializer_list<std::string_view> pieces);

/// Has `make` fill a staged folder, whose files then appear in `to`. One that the user has named must be new or empty.
/// That of a Transaction has the empty name.
void write_folder(const Destination& to, const std::function<void(const Path& staged)>& make);

}  // namespace tessera::io
