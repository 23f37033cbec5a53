#include "io/formats/volumes/nrrd_header.hpp"

#include <fstream>

#include "core/base/text.hpp"

namespace tessera::io {
namespace {

std::string unescaped(std::string_view value) {
  std::string plain;
  for (std::size_t i = 0; i < value.size(); ++i) {
    const std::string_view two = value.substr(i, 2);
    plain += two == "\\n" ? '\n' : value[i];
    if (two == "\\n" || two == "\\\\") ++i;
  }
  return plain;
}

}  // namespace

NrrdHeader read_nrrd_header(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw last_system_error();
  NrrdHeader header;
  for (std::string line; std::getline(file, line);) {
    header.bytes += line.size() + 1;
    if (header.lines++ == 0 && !line.starts_with("NRRD"))
      throw Error("it is not valid NRRD: it does not start with NRRD");
    if (line.ends_with('\r')) line.pop_back();
    if (line.empty()) break;
    if (line.starts_with('#')) continue;
    if (const std::size_t sign = line.find(":="); sign < line.find(": ")) {
      header.pairs[unescaped(line.substr(0, sign))] = unescaped(line.substr(sign + 2));
      continue;
    }
    header.fields += line + '\n';
    const std::string lower = in_lower_case(line);
    header.detached = header.detached || lower.starts_with("data file:") || lower.starts_with("datafile:");
  }
  return header;
}

std::string pair_line(const std::string& key, const std::string& value) {
  std::string line = key + ":=";
  for (const char letter : value)
    line += letter == '\n' ? "\\n" : letter == '\\' ? "\\\\" : std::string(1, letter == '\r' ? ' ' : letter);
  return line + '\n';
}

}  // namespace tessera::io
