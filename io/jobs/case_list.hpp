// The cases that somebody is to go through.
#pragma once

#include "io/jobs/cases/case.hpp"

namespace tessera::io {

struct CaseList {
  Path origin;   ///< The folder or the manifest.
  Path reviews;  ///< The file that has what people say of them.
  std::vector<Case> cases;

  /// Where a case's work is kept, if there is more to it than its labels.
  Path work_file(const Case& one) const;
};

/// The cases of a folder of scans, of a manifest, or of a batch's results; a folder of results is one. Nothing is read
/// but names, reports and a few headers. Throws Error if there are none.
CaseList find_cases(const Path& path, std::span<const Task> tasks, Context& context);

/// The same if it can hardly be meant as a single image, and otherwise nothing.
std::optional<CaseList> cases_if_meant(const Path& path, std::span<const Task> tasks, Context& context);

}  // namespace tessera::io
