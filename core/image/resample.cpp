#include "core/image/resample.hpp"

#include "core/cpu/parallel.hpp"

namespace tessera {

Image on_grid_of(const Image& target, const Image& source) {
  if (same_grid(target, source) && source.channels() == 1) return source.frame(0);
  const Extent size = target.size();
  const Affine to_source = source.geometry().to_world.inverse() * target.geometry().to_world;
  Image result(source.type(), size, target.geometry());
  with_sample_type(source.type(), [&]<class T>(T) {
    const auto from = source.samples<T>();
    const auto to = result.writable<T>();
    parallel_for(size.rows(), rows_per_piece(size.x), [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t row = begin; row < end; ++row) {
        for (Voxel at = size.row_start(row); at.x < size.x; ++at.x) {
          const Voxel nearest = nearest_voxel(to_source(centre_of(at)));
          const bool inside = source.size().contains(nearest);
          to[size.offset(at)] = inside ? from[source.size().offset(nearest) * source.channels()] : T{};
        }
      }
    });
  });
  return result;
}

}  // namespace tessera
