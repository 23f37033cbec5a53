// What a batch has done. Each case's folder holds its own record, so shards and later runs need share nothing else.
#pragma once

#include "io/batch/manifest.hpp"

namespace tessera::io {

class Ledger {
 public:
  /// Makes the folder.
  explicit Ledger(Path folder);

  Path folder_of(const Manifest::Case& one) const { return folder_ / one.name; }
  Path summary_file() const { return folder_ / "summary.csv"; }

  /// Whether the case was finished with the same cells, and these input files have not changed since.
  bool is_done(const Manifest::Case& one, const std::vector<Path>& inputs) const;
  /// To be called before its files are touched.
  void forget(const Manifest::Case& one) const;
  void record_done(const Manifest::Case& one, const std::vector<Path>& inputs, const std::string& summary) const;
  void record_failure(const Manifest::Case& one, const std::string& cause) const;

  /// A row for every case, whichever process ran it, with the results of its report as columns.
  void write_summary(const Manifest& manifest) const;

 private:
  Path record_file(const Manifest::Case& one) const { return folder_of(one) / "case.json"; }

  Path folder_;
};

}  // namespace tessera::io
