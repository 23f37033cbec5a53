#pragma once

#include "io/file/temporary.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/process.hpp"

namespace tessera::bench {

/// Times whole commands, as their users wait for them: a new process, with its files.
class Commands {
 public:
  explicit Commands(Bench& bench) : bench_(bench) {}

  /// A place for a file that lasts as long as this.
  std::filesystem::path scratch(const std::string& name) const;
  /// Where the last command left its results.
  std::filesystem::path results() const { return scratch("out"); }

  /// At every place, and with `auto` if there is a choice. `inputs` are for the peers.
  void time(const Words& words, const std::vector<std::string>& inputs = {});
  /// Only at the first place, where a GPU is left to `auto`.
  void time_first(const Words& words, const std::vector<std::string>& inputs = {});
  /// A conversion, whose words end in the file to write.
  void time_conversion(Words words, const std::vector<std::string>& inputs = {});
  /// What one more case adds to a batch, from the difference of a long one and a short one.
  void time_batch(const std::string& header, const std::string& row);

 private:
  double run(Words words) const;
  /// The best of three, with the method's own time from the report as compute.
  Row best_run(Words words, const Words& flags, Place place, const std::vector<std::string>& inputs) const;

  Bench& bench_;
  io::Temporary folder_{std::filesystem::temp_directory_path()};
};

}  // namespace tessera::bench
