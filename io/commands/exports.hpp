// Conversions whose output goes into a folder of results, as those of a batch and of a recipe do.
#pragma once

#include "io/commands/commands.hpp"
#include "io/export/results_folder.hpp"

namespace tessera::io {

/// Throws UsageError unless this is the bare name of a file that such a folder can take.
void check_export_name(const std::string& name);

/// Throws Error if the export of this name, or the report that goes with it, would replace a file of the user's.
void reserve_export(const std::string& name, ResultsFolder& folder);

/// Adds a preview and a report to what a conversion has staged, commits them, and returns all their names.
Words commit_export(const std::string& command, const std::string& input, const Done& done, ResultsFolder& folder,
                    Context& context);

}  // namespace tessera::io
