#include "cuda/gpu.hpp"
#include "cuda/runtime/launch.cuh"
#include "cuda/runtime/session.hpp"

namespace tessera::gpu {
namespace {

/// Without `region_of`, each basin keeps its number.
template <class T>
void look_up(const Label* basins, const Label* region_of, Image& labels, Session& session) {
  DeviceArray<T> found(labels.size().count());
  T* to = found.data();
  for_each_index(found.size(), [=] __device__(std::int64_t i) {
    to[i] = static_cast<T>(region_of ? region_of[basins[i]] : basins[i]);
  });
  session.hand_over(std::move(found), labels);
}

}  // namespace

Image region_labels(const Image& basins, const Cut& cut, Context& context) {
  Session session(context);
  const auto* of_voxel = static_cast<const Label*>(session.upload(basins).data);
  const DeviceArray<Label> region_of = is_uncut(cut) ? DeviceArray<Label>() : DeviceArray<Label>(cut.region_of);
  Image labels = Image::deferred(label_type(cut.regions), basins.size(), basins.geometry());
  const auto fill = labels.type() == SampleType::uint8    ? look_up<std::uint8_t>
                    : labels.type() == SampleType::uint16 ? look_up<std::uint16_t>
                                                          : look_up<std::uint32_t>;
  fill(of_voxel, region_of.data(), labels, session);
  return labels;
}

}  // namespace tessera::gpu
