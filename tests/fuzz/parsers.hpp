// The parsers that this project wrote, as the fuzzer and the seeded test drive them.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "io/file/path.hpp"

namespace tessera::test {

struct Parser {
  std::vector<std::string> names;  ///< Each input is tried as a file of each of these names.
  /// Inputs that it accepts under one of those. It may write into the folder.
  std::function<std::vector<std::string>(const io::Path& folder)> seeds;
  /// Reads the file, and uses what it holds as a command would.
  std::function<void(const io::Path&)> use;
};

const std::map<std::string, Parser>& parsers();

/// Whether the parser accepts these bytes. An Error is a refusal, and anything else that it throws is a fault.
bool accepts(const Parser& parser, std::string_view bytes, const io::Path& folder);

}  // namespace tessera::test
