// What a folder holds, and disks that fail.
#pragma once

#include <sys/resource.h>

#include <csignal>
#include <map>

#include "tests/support/places.hpp"

namespace tessera::test {

/// The contents of files, by their paths within a folder.
using Contents = std::map<std::string, std::string>;

/// Every file under a folder, hidden ones too.
Contents contents_of(const std::filesystem::path& folder);

/// The same without the temporary files that a killed command leaves for the next one to sweep up.
Contents contents_without_temporaries(const std::filesystem::path& folder);

/// The names of the files that differ between two states of a folder, or are in only one.
std::string differences(const Contents& a, const Contents& b);

/// While it exists, no file can grow beyond a size, in this process and in those that it starts.
class FileSizeLimit {
 public:
  enum class Then : std::uint8_t { write_fails, process_dies };

  FileSizeLimit(std::size_t bytes, Then then);
  ~FileSizeLimit();
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;

 private:
  rlimit size_{}, core_{};
  void (*handler_)(int);
};

}  // namespace tessera::test
