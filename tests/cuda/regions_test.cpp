#include "cuda/gpu.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {

TEST_CASE("regions get their labels on the card as they do on the host") {
  require_gpu();
  const int count = GENERATE(3, 300, 70'000, 67 * 53 * 29 - 1);
  Context context = usual_context();
  const Image basins =
      image_of(SampleType::uint32, {67, 53, 29}, [](Voxel at) { return at.x + 67 * (at.y + 53 * at.z); });
  Cut cut{{}, static_cast<Label>(count)};
  for (std::int64_t basin = 0; basin < basins.size().count(); ++basin) cut.region_of.push_back(basin % (count + 1));
  const Image labels = gpu::region_labels(basins, cut, context);
  const Image expected = region_labels(basins, cut);
  CHECK((labels.buffer()->on_gpu() != nullptr && labels.type() == expected.type()));
  CHECK(largest_difference(labels, expected) == 0);
}

}  // namespace tessera::test
