#include "tests/support/images.hpp"

#include "app/catalogue.hpp"

namespace tessera::test {

Image image_of(SampleType type, Extent size, const std::function<double(Voxel)>& value, const Geometry& geometry) {
  Image image(type, size, geometry);
  with_sample_type(type, [&]<class T>(T) {
    std::int64_t i = 0;
    for (T& sample : image.writable<T>()) sample = static_cast<T>(value(size.voxel(i++)));
  });
  return image;
}

Image tissue_blocks(Extent size, std::uint64_t seed) {
  Random random(seed);
  return image_of(SampleType::float32, size, [&](Voxel at) {
    const int tissue = (at.x / 5 + at.y / 4 + at.z / 4) % 3;
    const double field = std::exp(0.2 * at.x / size.x - 0.15 * at.y / size.y + 0.1 * at.z / size.z);
    return (200 + 300 * tissue) * field + random.between(-25, 25);
  });
}

std::vector<double> values_of(const Image& image) {
  return with_sample_type(image.type(), [&]<class T>(T) {
    const auto samples = image.samples<T>().first(image.size().count() * image.channels());
    return std::vector<double>(samples.begin(), samples.end());
  });
}

double largest_difference(const Image& a, const Image& b) {
  REQUIRE(a.size() == b.size());
  const auto first = values_of(a), second = values_of(b);
  double largest = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    largest =
        std::isnan(first[i]) != std::isnan(second[i]) ? HUGE_VAL : std::fmax(largest, std::abs(first[i] - second[i]));
  }
  return largest;
}

const std::vector<Extent>& awkward_sizes() {
  static const std::vector<Extent> sizes{{33, 17, 9}, {65, 47, 1}, {1, 40, 37}, {130, 1, 21},
                                         {301, 1, 1}, {64, 32, 8}, {97, 61, 35}};
  return sizes;
}

void require_gpu() {
  if (const GpuStatus gpu = catalogue().gpu(); !gpu.available) SKIP("no GPU: " << gpu.reason);
}

Outcome run(const std::string& task, const Request& request, DeviceChoice device, int threads) {
  Context context;
  return run_task(task_named(task), request, {device, threads, catalogue().gpu()}, context);
}

Outcome run(const std::string& task, const Image& image, const Arguments& arguments, DeviceChoice device, int threads) {
  return run(task, Request{{{"image", image}}, arguments}, device, threads);
}

Image output(const Outcome& outcome, const std::string& key) {
  const auto found = std::ranges::find(outcome.result.layers, key, &Layer::key);
  REQUIRE(found != outcome.result.layers.end());
  return layer_voxels(*found);
}

}  // namespace tessera::test
