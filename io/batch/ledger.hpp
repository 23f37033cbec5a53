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

  /// Changes when a file that these inputs stand for does: one in a folder, of a DICOM series, or with the same stem.
  std::string stamp_of(const std::vector<Path>& inputs) const;
  /// Whether the case was finished with the same cells and stamp, and its files are still there.
  bool is_done(const Manifest::Case& one, const std::string& stamp) const;

  /// To be called before its files are touched.
  void record_start(const Manifest::Case& one) const;

  void record_done(const Manifest::Case& one, const std::string& stamp, const std::string& summary,
                   const std::vector<std::string>& files) const;
  void record_failure(const Manifest::Case& one, const std::string& cause) const;

  /// A row for every case, whichever process ran it, with the results of its report as columns; and
  /// likewise the cohort's table of labels and its page.
  void write_summary(const Manifest& manifest) const;

 private:
  Path record_file(const Manifest::Case& one) const { return folder_of(one) / "case.json"; }

  /// The names of the files that the case has written so far stay in the record.
  void record_state(const Manifest::Case& one, const char* status, const std::string& message) const;

  Path folder_;
};

}  // namespace tessera::io
