// The record that report.json keeps of a folder of results.
#pragma once

#include <vector>

#include "io/file/record.hpp"

namespace tessera::io {

inline constexpr const char* report_name = "report.json";

/// A report with the record as its `checksums`, and last a `checksum` of all the rest.
std::string report_with(const std::string& report, const Record& record);

/// The files that the report in a folder knows, itself among them. None if it is no report of Tessera's.
Record record_in_report(const Path& folder);

/// What the report beside a file says of the run that wrote it. All is empty if no report lists the file.
struct Origin {
  std::string task, patient_digest;
};
Origin origin_of(const Path& file);

/// The report's own checksum, which tells one run from another. Empty if there is none.
std::string run_checksum_in(const Path& folder);

/// The folders within one that its report lists under a key: a recipe's `steps`, or exports among its `files`.
std::vector<Path> folders_in_report(const Path& folder, const char* key);

}  // namespace tessera::io
