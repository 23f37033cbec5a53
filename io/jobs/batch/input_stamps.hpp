#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "io/file/path.hpp"

namespace tessera::io {

/// Tells whether the inputs of a case have changed. Several threads may ask at once.
class InputStamps {
 public:
  /// Whatever is under `results` is left out of an input that is a folder, and `manifest` is no input's side file.
  InputStamps(Path results, Path manifest) : results_(std::move(results)), manifest_(std::move(manifest)) {}

  /// Changes when a file that these inputs stand for does: one in a folder, of a DICOM series, or with the same stem.
  std::string of(const std::vector<Path>& inputs) const;

 private:
  /// A folder's files by their stems. Thousands of cases may lie in one, which is listed again only once it changes.
  struct Listing {
    std::filesystem::file_time_type changed;
    std::multimap<std::string, Path> files;
  };

  std::vector<Path> files_under(const Path& folder) const;
  std::vector<Path> files_beside(const Path& input) const;

  Path results_, manifest_;
  mutable std::mutex mutex_;
  mutable std::map<Path, Listing> listings_;
};

}  // namespace tessera::io
