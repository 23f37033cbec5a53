#pragma once

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/base/hash.hpp"
#include "core/document/layer.hpp"
#include "core/task/run_task.hpp"

namespace tessera::test {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;

/// The same numbers for a seed on every machine.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(scramble(seed)) {}

  int below(int limit) { return static_cast<int>(scramble(state_++) % limit); }
  double between(double low, double high) { return low + (high - low) * below(1 << 30) / (1 << 30); }
  Voxel voxel_in(Extent size) { return {below(size.x), below(size.y), below(size.z)}; }

 private:
  std::uint64_t state_;
};

/// An image whose voxels are `value(voxel)`, asked for in storage order.
Image image_of(SampleType type, Extent size, const std::function<double(Voxel)>& value,
               const Geometry& geometry = Geometry::patient({1, 1, 1}));

/// The same with the size and geometry of `grid`.
Image image_on(const Image& grid, SampleType type, const std::function<double(Voxel)>& value);

/// Floats that all have one value.
Image uniform_image(Extent size, double value);

/// Blocks of three intensities under a smooth field, with noise.
Image tissue_blocks(Extent size, std::uint64_t seed);

/// Whole numbers from 0 to `levels` - 1 in patches about `patch` voxels wide, which makes plateaus and ties.
Image random_patches(Extent size, int levels, int patch, std::uint64_t seed);

/// A corridor of 1 that winds inwards from the corner of a square of 0.
Image spiral(int side);

/// Every sample of the first frame.
std::vector<double> values_of(const Image& image);
/// How many of those have this value.
std::int64_t count_of(const Image& image, double value);
double largest_difference(const Image& a, const Image& b);
double mean_difference(const Image& a, const Image& b);
double mean_of(const std::vector<double>& values);

/// How many face-connected parts the labels other than 0 have in all.
std::int64_t connected_parts(const Image& labels);

/// Sizes that leave warps, vectors and words partly filled, with sides of one voxel.
const std::vector<Extent>& awkward_sizes();

/// Skips the test if there is no GPU.
void require_gpu();
/// Also if there is no CUDA provider for networks.
void require_networks_on_gpu();

/// Types for a TEMPLATE_TEST_CASE that holds on both devices.
struct OnCpu {
  static DeviceChoice device() { return DeviceChoice::cpu; }
};
struct OnGpu {
  static DeviceChoice device() {
    require_gpu();
    return DeviceChoice::gpu;
  }
};

/// A context with the program's GPU.
Context usual_context();

/// Runs a task of the catalogue. It fails the test if the GPU was asked for and the CPU stood in.
Outcome run(const std::string& task, const Request& request, DeviceChoice device = DeviceChoice::cpu, int threads = 0);
Outcome run(const std::string& task, const Data& input, const Arguments& arguments = {},
            DeviceChoice device = DeviceChoice::cpu, int threads = 0);
/// The layers that the window would make of a run on `image`.
std::vector<Layer> layers_from(const std::string& task, const Image& image, const Arguments& arguments = {});

/// The voxels of one of the outcome's products.
Image output(const Outcome& outcome, const std::string& key = "labels");

template <class T>
T figure(const Outcome& outcome, const std::string& key) {
  for (const Metric& one : outcome.result.figures) {
    if (one.key == key) return std::get<T>(one.value);
  }
  throw std::out_of_range("no figure is called " + key);
}

}  // namespace tessera::test
