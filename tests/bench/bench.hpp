#pragma once

#include <filesystem>

#include "core/task/runner.hpp"

namespace tessera::bench {

/// Medians over the timed runs of one case on one device.
struct Row {
  std::string name, size;
  Device device = Device::cpu;
  int threads = 1;
  double upload_ms = 0, compute_ms = 0, download_ms = 0, total_ms = 0;
  std::string outcome;
};

class Bench {
 public:
  std::filesystem::path data;
  /// Beginnings of the names of the cases to run, with $ for a name's end. With none, all but those in large/ run.
  std::vector<std::string> only;
  std::string device = "both";
  int repeats = 5;

  /// Runs a case if it is wanted, and says so if it is skipped for want of an input.
  void add(const std::string& name, const std::function<void()>& body);
  /// A real image from the data folder.
  Image input(const std::string& name) const;

  /// The devices and thread counts to time: the GPU, all threads, and if asked for, one thread.
  std::vector<std::pair<Device, int>> places(bool one_thread = false) const;
  /// One run to warm up, then the timed ones. The input is never on the card beforehand.
  Row measure(const std::string& task, const Request& request, Device on, int threads) const;
  void record(const Row& row);
  /// Records the median time of work on the host.
  void time_work(const std::string& what, const std::function<void()>& work);
  /// Measures and records at every place.
  void time(const std::string& task, const Request& request, bool one_thread = false);

  std::string json() const;

 private:
  std::string case_;
  std::vector<Row> rows_;
};

/// `image` continued by mirroring, or cropped, from `corner` to the given size.
Image mirrored_to(const Image& image, Extent size, Voxel corner = {}, std::optional<Extent> part = {});

void bcfcm_cases(Bench& bench);
void region_cases(Bench& bench);
void multires_cases(Bench& bench);
void fluid_cases(Bench& bench);
void soundspeed_cases(Bench& bench);

}  // namespace tessera::bench
