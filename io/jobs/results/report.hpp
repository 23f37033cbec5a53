#pragma once

#include "io/jobs/results/finished_job.hpp"

namespace tessera::io {

/// The text of report.json, for a run that has written these files.
std::string report_of(const FinishedJob& finished, const std::vector<std::string>& files);

}  // namespace tessera::io
