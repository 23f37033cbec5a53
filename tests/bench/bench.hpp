#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "app/catalogue.hpp"
#include "tests/bench/ceilings.hpp"

namespace tessera::bench {

/// The GPU, or the CPU with this many threads.
struct Place {
  Device device = Device::cpu;
  int threads = 1;
};

/// The least that a method must do besides reading its inputs and writing its results once.
struct Work {
  double bytes = 0, operations = 0;
};

struct Case {
  std::string task;
  Request request;
  std::function<std::string(const TaskResult&)> quality{};
  std::function<Work(const TaskResult&)> work{};
};

/// Medians over the timed runs of one case at one place.
struct Row {
  std::string name, size;
  Place place;
  double upload_ms = 0, compute_ms = 0, download_ms = 0, total_ms = 0, floor_ms = 0;
  std::int64_t host_bytes = 0, device_bytes = 0;  ///< The peaks of images and working arrays, with the inputs.
  std::string outcome{}, flags{};
  std::vector<std::string> inputs{};
};

class Bench {
 public:
  std::filesystem::path data;
  /// Beginnings of the names of the cases to run, with $ for a name's end. With none, all but those in large/ run.
  std::vector<std::string> only;
  /// "gpu", "cpu" for all threads, and "one" for one.
  std::vector<std::string> devices{"gpu", "cpu", "one"};
  int repeats = 5;
  /// Whether to write the inputs that peers are timed on into the data folder.
  bool keep_inputs = false;

  /// Measures and prints the ceilings, which the floors are computed from.
  void start();
  /// Runs a case if it is wanted, and says so if it is skipped for want of an input.
  void add(const std::string& name, const std::function<void()>& body);
  /// Of the case that is running.
  const std::string& name() const { return case_; }
  /// A file of the data folder, and a real image there.
  std::filesystem::path file(const std::string& name) const;
  Image input(const std::string& name) const;
  const std::vector<std::pair<Place, Ceilings>>& places() const { return places_; }

  /// One run to warm up, then the timed ones; slow cases get fewer. The input is never on the GPU beforehand.
  Row measure(const Case& one, Place place) const;
  void record(const Row& row);
  /// Measures and records at every place.
  void time(const Case& one);
  /// Measures and records at the first place.
  void time_once(const Case& one, const std::string& remark);
  /// Records the median time of other work.
  void time_work(const std::string& what, Place place, const std::function<void()>& work);
  std::string json() const;

 private:
  std::string case_;
  std::vector<std::pair<Place, Ceilings>> places_;
  std::vector<Row> rows_;
};

/// Runs a task of the catalogue once. A place with 0 threads has all of them.
TaskResult run_at(Place place, const std::string& task, const Request& request, Cache* cache = nullptr);

void bcfcm_cases(Bench& bench);
void region_cases(Bench& bench);
void multires_cases(Bench& bench);
void object_cases(Bench& bench);
void fluid_cases(Bench& bench);
void soundspeed_cases(Bench& bench);
void window_cases(Bench& bench);
void stroke_cases(Bench& bench);
void series_cases(Bench& bench);
void visit_cases(Bench& bench);
void network_cases(Bench& bench);
void command_cases(Bench& bench);
void whole_job_cases(Bench& bench);
void mosaic_cases(Bench& bench);
/// For those who do not have the real images.
void sample_cases(Bench& bench);

}  // namespace tessera::bench
