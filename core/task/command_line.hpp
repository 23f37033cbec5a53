#pragma once

#include "core/task/task.hpp"

namespace tessera {

/// Gives the file of an input, followed by any flags that choose it there, each with one value.
using FileFinder = std::function<std::vector<std::string>(const NamedData&)>;

/// The shell command that runs a task with these arguments.
std::string command_line(const Task& task, const Request& request, const FileFinder& find_file);
std::string flags_text(const Arguments& arguments, const FileFinder& find_file = {});

/// The same flags, word by word and unquoted.
std::vector<std::string> flag_words(const Arguments& arguments, const FileFinder& find_file = {});

/// Quoted if it needs to be.
std::string for_shell(const std::string& word);

}  // namespace tessera
