// What a batch has done. Each case's folder holds its own record, so shards and later runs need share nothing else.
#pragma once

#include "io/jobs/batch/cohort.hpp"
#include "io/jobs/batch/input_stamps.hpp"
#include "io/jobs/batch/manifest.hpp"

namespace tessera::io {

class BatchCheckpoint {
 public:
  /// Makes the folder.
  BatchCheckpoint(Path folder, Path manifest);

  Path folder_of(const Manifest::Case& one) const { return folder_ / one.name; }
  Path summary_file() const { return folder_ / summary_name; }

  std::string stamp_of(const std::vector<Path>& inputs) const { return stamps_.of(inputs); }
  /// Whether the case was finished with the same cells and stamp, and its results are still there. If it has failed
  /// since without touching them, as when its input was out of reach, it counts as done again.
  bool resume(const Manifest::Case& one, const std::string& stamp) const;

  /// Throws Error if the case's folder has a case.json of the user's.
  void require_own_record(const Manifest::Case& one) const;
  /// Throws Error if one of its inputs is a result of another case that is out of date.
  void require_current(const Manifest::Case& one, const std::vector<Path>& inputs) const;

  // These are for whoever has the case's folder.
  /// To be called just before its files are touched.
  void record_start(const Manifest::Case& one) const;
  void record_done(const Manifest::Case& one, const std::string& stamp, const std::string& summary,
                   const std::vector<std::string>& files) const;

  /// Any earlier results stay, and are marked as out of date. Returns the message that says so, after the cause.
  std::string record_failure(const Manifest::Case& one, const std::string& cause) const;

 private:
  Path folder_;
  InputStamps stamps_;
};

}  // namespace tessera::io
