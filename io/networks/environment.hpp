// The user's folders, as the environment's variables give them.
#pragma once

#include <cstdlib>

#include "io/file/path.hpp"

namespace tessera::io {

/// Nothing if it is not set.
inline std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

/// The folder that a variable names, in which ~ stands for the user's home; or `otherwise`.
inline Path folder_in(const char* name, const Path& otherwise) {
  const std::string value = variable(name);
  const std::string folder = value.empty() ? otherwise.string() : value;
  return folder.starts_with("~/") ? variable("HOME") + folder.substr(1) : folder;
}

}  // namespace tessera::io
