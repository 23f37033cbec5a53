#include "tests/support/images.hpp"

#include <deque>
#include <numeric>

#include "app/catalogue.hpp"
#include "core/document/new_layers.hpp"
#include "io/networks/networks.hpp"

namespace tessera::test {

Image image_of(SampleType type, Extent size, const std::function<double(Voxel)>& value, const Geometry& geometry) {
  Image image(type, size, geometry);
  with_sample_type(type, [&]<class T>(T) {
    std::int64_t i = 0;
    for (T& sample : image.writable<T>()) sample = static_cast<T>(value(size.voxel(i++)));
  });
  return image;
}

Image image_on(const Image& grid, SampleType type, const std::function<double(Voxel)>& value) {
  return image_of(type, grid.size(), value, grid.geometry());
}

Image uniform_image(Extent size, double value) {
  return image_of(SampleType::float32, size, [=](Voxel) { return value; });
}

Image tissue_blocks(Extent size, std::uint64_t seed) {
  Random random(seed);
  return image_of(SampleType::float32, size, [&](Voxel at) {
    const int tissue = (at.x / 5 + at.y / 4 + at.z / 4) % 3;
    const double field = std::exp(0.2 * at.x / size.x - 0.15 * at.y / size.y + 0.1 * at.z / size.z);
    return (200 + 300 * tissue) * field + random.between(-25, 25);
  });
}

Image random_patches(Extent size, int levels, int patch, std::uint64_t seed) {
  Random random(seed);
  return image_of(SampleType::float32, size, [&](Voxel at) {
    if (random.below(12) == 0) return random.below(levels);
    return static_cast<int>(scramble(seed + 977 * size.offset({at.x / patch, at.y / patch, at.z / patch})) % levels);
  });
}

Image spiral(int side) {
  Image image = Image::zeros(SampleType::uint8, {side, side, 1}, Geometry::patient({1, 1, 1}));
  const auto voxels = image.writable<std::uint8_t>();
  Voxel at;
  voxels[0] = 1;
  for (int leg = 0, length = side - 1; length > 0; length -= leg >= 2 && leg % 2 == 0 ? 2 : 0, ++leg) {
    for (int i = 0; i < length; ++i)
      voxels[image.size().offset(at = across_face(at, std::array{3, 4, 2, 1}[leg % 4]))] = 1;
  }
  return image;
}

std::vector<double> values_of(const Image& image) {
  return with_sample_type(image.type(), [&]<class T>(T) {
    const auto samples = image.samples<T>().first(image.size().count() * image.channels());
    return std::vector<double>(samples.begin(), samples.end());
  });
}

std::int64_t count_of(const Image& image, double value) { return std::ranges::count(values_of(image), value); }

double largest_difference(const Image& a, const Image& b) {
  REQUIRE(a.size() == b.size());
  const auto first = values_of(a);
  const auto second = values_of(b);
  double largest = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    largest =
        std::isnan(first[i]) != std::isnan(second[i]) ? HUGE_VAL : std::fmax(largest, std::abs(first[i] - second[i]));
  }
  return largest;
}

double mean_difference(const Image& a, const Image& b) {
  const std::vector<double> first = values_of(a);
  const std::vector<double> second = values_of(b);
  double sum = 0;
  for (std::size_t i = 0; i < first.size(); ++i) sum += std::abs(first[i] - second[i]);
  return sum / static_cast<double>(first.size());
}

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

std::int64_t connected_parts(const Image& labels) {
  const Extent size = labels.size();
  std::vector<double> left = values_of(labels);
  std::int64_t parts = 0;
  for (std::int64_t start = 0; start < size.count(); ++start) {
    const double label = left[start];
    if (label == 0) continue;
    ++parts;
    left[start] = 0;
    for (std::deque queue{size.voxel(start)}; !queue.empty(); queue.pop_front()) {
      for (int face = 0; face < face_count; ++face) {
        const Voxel next = across_face(queue.front(), face);
        if (size.contains(next) && left[size.offset(next)] == label) left[size.offset(queue.emplace_back(next))] = 0;
      }
    }
  }
  return parts;
}

const std::vector<Extent>& awkward_sizes() {
  static const std::vector<Extent> sizes{{33, 17, 9}, {65, 47, 1}, {1, 40, 37}, {130, 1, 21},
                                         {301, 1, 1}, {64, 32, 8}, {97, 61, 35}};
  return sizes;
}

void require_networks_on_gpu() {
  require_gpu();
  if (const std::string objection = io::networks().gpu_objection(); !objection.empty()) SKIP(objection);
}

void require_gpu() {
  if (const GpuStatus gpu = catalogue().gpu()->status(); !gpu.available) SKIP("no GPU: " << gpu.reason);
}

Context usual_context() {
  Context context;
  context.resources.gpu = catalogue().gpu();
  return context;
}

Outcome run(const std::string& task, const Request& request, DeviceChoice device, int threads) {
  Context context = usual_context();
  Outcome outcome = run_task(task_named(task), request, {device, threads}, context);
  const bool wants_gpu =
      device == DeviceChoice::gpu || (device == DeviceChoice::both && context.resources.gpu_status().available);
  if (wants_gpu && !task_named(task).cpu_only) {
    CAPTURE(outcome.result.warnings);
    REQUIRE(outcome.runs.at(0).device == Device::gpu);
  }
  return outcome;
}

Outcome run(const std::string& task, const Data& input, const Arguments& arguments, DeviceChoice device, int threads) {
  return run(task, Request{{{"image", input}}, arguments}, device, threads);
}

std::vector<Layer> layers_from(const std::string& task, const Image& image, const Arguments& arguments) {
  return result_layers(task_named(task), run(task, image, arguments).result, Measured{image});
}

Image output(const Outcome& outcome, const std::string& key) { return outcome.result.voxels(key); }

}  // namespace tessera::test
