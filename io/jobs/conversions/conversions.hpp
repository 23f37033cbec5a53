// The commands that only move data from one file or grid to another. They are declared as tasks are, so every front
// offers them in the same way, but have no method to run.
#pragma once

#include <span>

#include "io/file/destination.hpp"
#include "io/jobs/results/finished_job.hpp"

namespace tessera::io {

const Task& convert_command();
const Task& apply_command();

/// One of `tasks`, or of those two. Throws UsageError if none has the name.
const Task& command_named(const std::string& name, std::span<const Task> tasks);

/// Throws UsageError unless the flags of `convert` go together, and with the name of its output. `kind` is that of its
/// input, if that is known.
void check_conversion(const Job& job, std::optional<Kind> kind);

/// `tasks` tell how labels were made, if a report lies beside them.
FinishedJob convert(const Job& job, const Destination& output, std::span<const Task> tasks, Context& context);

/// Brings the input of `apply` across its transforms, and writes nothing.
FinishedJob carry(const Job& job, Context& context);
/// The same into a file; it takes points too.
FinishedJob apply(const Job& job, const Destination& to, Context& context);

/// A conversion of which nothing has been done yet.
FinishedJob start_of(const Job& job);

}  // namespace tessera::io
