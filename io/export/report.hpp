#pragma once

#include "core/task/runner.hpp"

namespace tessera::io {

/// The text of report.json.
std::string task_report(const Task& task, const Request& request, const Outcome& outcome);

/// Collects descriptions of images without holding on to them.
class ImageReport {
 public:
  std::vector<std::string> skipped;

  void add(const NamedImage& named);

  /// {"images": [...]}
  std::string json() const;
  /// The same for people.
  std::string plain() const;

 private:
  std::vector<std::string> objects_;
};

}  // namespace tessera::io
