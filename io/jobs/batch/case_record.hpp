// A batch's record of one case, case.json, for the files of this folder.
#pragma once

#include <nlohmann/json.hpp>

#include "io/jobs/batch/manifest.hpp"

namespace tessera::io {

using CaseRecord = nlohmann::ordered_json;

inline constexpr const char* case_record_name = "case.json";

/// An empty object if the file is not there, or holds no object.
CaseRecord read_object(const Path& path);

/// As a record holds them once it has been written and read.
CaseRecord cells_of(const Manifest::Case& one);

/// The files that the case has written, from its folder.
std::vector<std::string> files_in(const CaseRecord& record);

/// Whether the results in the folder are still those of the record's run, and no other command has run there since.
bool is_of_last_run(const CaseRecord& record, const Path& case_folder);

void write_case_record(const CaseRecord& record, const Path& case_folder);

}  // namespace tessera::io
