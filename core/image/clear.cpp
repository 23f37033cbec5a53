#include "core/image/clear.hpp"

#include "core/cpu/parallel.hpp"
#include "core/image/frames.hpp"

namespace tessera {

Image only_where(Image image, const Expression& condition, const Image& values) {
  Image validity(SampleType::uint8, image.size(), image.geometry(), 1, image.frames());
  const auto valid = validity.writable<std::uint8_t>();
  const std::int64_t voxels = image.size().count();
  for (int frame = 0; frame < image.frames(); ++frame) {
    const Image own = frame_for(values, frame);
    const SampleView view = own.view();
    const Image before = image.validity() ? frame_for(*image.validity(), frame) : Image();
    const std::uint8_t* had_data = before.empty() ? nullptr : before.samples<std::uint8_t>().data();
    parallel_for(voxels, 4096, [&](std::int64_t begin, std::int64_t end) {
      std::vector<float> holds(end - begin);
      evaluate(
          condition, [&](int channel, std::span<float> row) { view.read(begin, end - begin, row.data(), channel); },
          holds);
      std::uint8_t* to = &valid[frame * voxels + begin];
      std::ranges::transform(holds, to, [](float truth) { return std::abs(truth) > 0 ? 1 : 0; });
      for (std::int64_t i = begin; had_data && i < end; ++i) to[i - begin] = had_data[i] != 0 ? to[i - begin] : 0;
    });
  }
  if (std::ranges::find(valid, 0) != valid.end()) image.set_validity(std::move(validity));
  return image;
}

}  // namespace tessera
