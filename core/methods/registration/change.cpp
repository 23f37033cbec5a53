#include "core/methods/registration/change.hpp"

#include "core/base/text.hpp"
#include "core/image/resample.hpp"
#include "core/labels/label_sums.hpp"
#include "core/labels/layering.hpp"

namespace tessera::registration {

Table volume_change(const Labels& labels, const Image& warped, const Image& jacobian, const Subject& fixed,
                    const Subject& moving) {
  const VoxelMeasure voxel = voxel_measure(labels.image).value_or(VoxelMeasure{"size", "voxels", 1});
  const auto size_in = [&](const char* image) { return text("{} {} ({})", image, voxel.quantity, voxel.unit); };
  const bool fixed_is_later = !moving.date.empty() && fixed.date > moving.date;
  Column numbers{"label", {}};
  Column names{"name", {}};
  Column change{"change (%)", {}};
  Column in_fixed{size_in("fixed"), {}};
  Column in_moving{size_in("moving"), {}};
  const SumsByLabel given = whole_sums(sum_labels(labels.image, labels.image), labels.image, labels.image);
  const SumsByLabel sums = whole_sums(sum_labels(warped, jacobian), warped, jacobian);
  for (const Label label : labels_present(given)) {
    const double size = voxel.amount * static_cast<double>(given.of(label).voxels);
    const double growth = sums.of(label).mean();
    numbers.values.push_back(label);
    names.words.push_back(labels.style(label).name);
    in_fixed.values.push_back(size / growth);
    in_moving.values.push_back(size);
    change.values.push_back(100 * ((fixed_is_later ? 1 / growth : growth) - 1));
  }
  const Column directed{fixed_is_later ? "change from moving to fixed (%)" : "change from fixed to moving (%)",
                        change.values};
  return {{numbers, names, in_fixed, in_moving, directed, change}};
}

std::optional<Vec3> ground_offset(const Image& displacement) {
  const Geometry& geometry = displacement.geometry();
  if (!geometry.ground) return {};
  const Vec3 last = centre_of({displacement.size().x - 1, displacement.size().y - 1, 0});
  constexpr Extent lattice{64, 64, 1};
  Vec3 offset;
  for (std::int64_t i = 0; i < lattice.count(); ++i) {
    const Voxel node = lattice.voxel(i);
    offset =
        offset + vector_at(displacement, {last.x * (node.x + 0.5) / lattice.x, last.y * (node.y + 0.5) / lattice.y, 0});
  }
  offset = offset * (1.0 / lattice.count());
  const Vec3 middle = geometry.to_world(last * 0.5);
  const PixelSize metres = geometry.ground->at(middle);
  return Vec3{offset.x * metres.width / geometry.spacing().x, offset.y * metres.height / geometry.spacing().y, 0};
}

}  // namespace tessera::registration
