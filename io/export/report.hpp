#pragma once

#include "core/task/runner.hpp"
#include "io/open.hpp"

namespace tessera::io {

/// How each input was chosen in its file, by what its flags start with: nothing for the first, and for the others their
/// name and a dash.
using InputFlags = std::map<std::string, OpenOptions>;

/// The doubts about the inputs, and then those about the result.
std::vector<std::string> warnings_of(const Request& request, const Outcome& outcome);

/// The text of report.json.
std::string task_report(const Task& task, const Request& request, const Outcome& outcome, const InputFlags& flags,
                        const std::vector<std::string>& files);

/// Collects descriptions of images without holding on to them.
class ImageReport {
 public:
  std::vector<std::string> skipped;

  /// `number` is the one that --image chooses it by.
  void add(const NamedImage& named, int number = 1);

  /// {"images": [...]}
  std::string json() const;
  /// The same for people.
  std::string plain() const;

 private:
  std::vector<std::string> objects_;
};

}  // namespace tessera::io
