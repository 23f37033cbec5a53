#pragma once

#include "io/file/transaction.hpp"

namespace tessera::io {

/// The transaction for a file and its companions in a folder that holds other things too. Their record is a hidden
/// file beside it, and there is none if there is nothing to record.
class Export {
 public:
  /// `assumed` stands in for the record if none is there.
  explicit Export(const Path& path, const Record& assumed = {});

  Transaction& transaction() { return transaction_; }

  /// The user has named the file. If it is there, it may be replaced with all its parts.
  void permit_named_file();

  void commit();

 private:
  Path path_;
  Transaction transaction_;
};

}  // namespace tessera::io
