// Commands as words, as recipes and the command line have them.
#pragma once

#include "io/jobs/text/job_builder.hpp"

namespace tessera::io {

using Argv = std::vector<std::string>;

/// Hands the builder the words after a command's name: `--flag VALUE`, `--flag=VALUE`, switches and inputs. With
/// `with_output`, the word after the inputs is the file to write.
void add_words(JobBuilder& builder, const Argv& words, bool with_output);

/// The job for the words that follow a command's name on the command line, without -o and the flags of the devices.
Job parse_job(const Task& task, const Argv& words);

}  // namespace tessera::io
