#pragma once

#include "core/task/source.hpp"
#include "core/task/task.hpp"

namespace tessera {

/// Gives the file of an input, or else its name as one.
using FileFinder = std::function<FileSource(const NamedData&)>;

/// What `parse_value` reads as exactly this value, once for each time that its flag is given. Flags and data have none.
std::vector<std::string> spellings_of(const Value& value);

/// The shell command that runs a task with these arguments.
std::string command_line(const Task& task, const Request& request, const FileFinder& find_file);
std::string flags_text(const Arguments& arguments, const FileFinder& find_file = {});

/// The same flags, word by word and unquoted.
std::vector<std::string> flag_words(const Arguments& arguments, const FileFinder& find_file = {});

/// The bytes in "12GB", "512 MiB" or a bare number of MB. Throws UsageError, naming the flag, for anything else.
std::int64_t parse_memory_size(const std::string& flag, const std::string& spelling);

/// Quoted if it needs to be.
std::string for_shell(const std::string& word);

}  // namespace tessera
