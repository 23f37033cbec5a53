#pragma once

#include <fstream>
#include <sstream>

#include "core/base/text.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

/// What a file of JSON holds, as one of nlohmann's types. It is `discarded` if the file is missing, is no JSON, or is
/// nested too deeply.
template <class Json>
Json json_in(const Path& path) {
  const std::string words = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  return Json::parse(is_nested_too_deeply(words) ? std::string_view() : words, nullptr, false);
}

}  // namespace tessera::io
