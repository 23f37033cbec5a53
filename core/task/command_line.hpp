#pragma once

#include "core/task/task.hpp"

namespace tessera {

/// Gives the file of a named image, followed by any flags that choose it there.
using Origin = std::function<std::vector<std::string>(const NamedImage&)>;

/// The shell command that runs a task with these arguments.
std::string command_line(const Task& task, const Request& request, const Origin& origin);
std::string flags_text(const Arguments& arguments, const Origin& origin = {});

/// Quoted if it needs to be.
std::string for_shell(const std::string& word);

}  // namespace tessera
