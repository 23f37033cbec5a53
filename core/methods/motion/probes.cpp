#include "core/methods/motion/probes.hpp"

#include <Eigen/Dense>
#include <algorithm>

#include "core/base/hash.hpp"
#include "core/compute/quantiles.hpp"
#include "core/cpu/parallel.hpp"
#include "core/methods/registration/plan.hpp"

namespace tessera::motion {
namespace {

constexpr float background = 0.1F, brightest = 1.3F;
constexpr int probes_in_run = 64;

Grid shrunk_grid(const Image& series, double voxel) {
  Grid grid{series.size(), {}, series.geometry().to_world};
  Vec3 first;
  for (int axis = 0; axis < 3; ++axis) {
    const int wanted = static_cast<int>(std::lround(voxel / series.geometry().spacing()[axis]));
    grid.shrink[axis] = std::clamp(wanted, 1, std::max(1, grid.size[axis] / 8));
    grid.size[axis] /= grid.shrink[axis];
    grid.to_world.axes.at(axis) = grid.to_world.axes.at(axis) * grid.shrink[axis];
    first[axis] = (grid.shrink[axis] - 1) / 2.0;
  }
  grid.to_world.origin = series.geometry().to_world(first);
  return grid;
}

/// Of a large grid only some, spread evenly.
std::vector<Voxel> body_of(registration::Volume reference) {
  const Extent size = reference.size;
  const std::int64_t step = 1 + size.count() / 400'000;
  std::vector<Voxel> body;
  for (std::int64_t first = 0; first + step <= size.count(); first += step) {
    const Voxel at = size.voxel(first + static_cast<std::int64_t>(scramble(first) % step));
    bool is_near = reference[at] > background;
    for (int face = 0; face < face_count && !is_near; ++face)
      is_near = size.contains(across_face(at, face)) && reference[across_face(at, face)] > background;
    if (is_near) body.push_back(at);
  }
  return body;
}

/// Up to half a voxel from this one.
Float3 jittered(Voxel at, Extent size) {
  const std::uint64_t chance = scramble(size.offset(at));
  const auto along = [&](int axis) {
    const float shift = static_cast<float>(chance >> 16 * axis & 0xFFFF) / 65536 - 0.5F;
    return static_cast<float>(at[axis]) + (size[axis] > 1 ? shift : 0);
  };
  return {along(0), along(1), along(2)};
}

/// For each unit of the world.
Vec3 gradient_at(registration::Volume reference, Float3 index, const Affine& to_index) {
  Vec3 in_voxels;
  for (int axis = 0; axis < 3; ++axis) {
    const Float3 step{axis == 0 ? 1.0F : 0, axis == 1 ? 1.0F : 0, axis == 2 ? 1.0F : 0};
    in_voxels[axis] = (reference.sample(index + step) - reference.sample(index - step)) / 2;
  }
  return {dot(in_voxels, to_index.axes[0]), dot(in_voxels, to_index.axes[1]), dot(in_voxels, to_index.axes[2])};
}

}  // namespace

std::vector<Grid> grids_for(const Image& series) {
  const double finest = series.geometry().finest_spacing(series.size());
  const double side = registration::typical_side(series);
  std::vector<Grid> grids{shrunk_grid(series, 0)};
  for (int factor = 2; factor == 2 || side / (factor * finest) >= 14; factor *= 2)
    grids.insert(grids.begin(), shrunk_grid(series, factor * finest));
  return grids;
}

Vec3 centre_of_body(registration::Volume reference, const Grid& grid) {
  const std::vector<Voxel> body = body_of(reference);
  Vec3 sum;
  for (const Voxel at : body) sum = sum + centre_of(at);
  return grid.to_world(sum * (1 / std::max(1.0, static_cast<double>(body.size()))));
}

Probes probes_of(registration::Volume reference, const Grid& grid, Vec3 centre, bool finest) {
  const std::vector<Voxel> body = body_of(reference);
  const std::int64_t count = std::min<std::int64_t>(std::ssize(body), finest ? 24'000 : 4'000);
  const Affine to_index = grid.to_world.inverse();
  constexpr double per_value = bins / brightest;
  std::array<std::vector<Probe>, bins> by_bin;
  for (std::int64_t i = 0; i < count; ++i) {
    const Float3 index = jittered(body[i * std::ssize(body) / count], grid.size);
    const float value = reference.sample(index);
    const Vec3 gradient = gradient_at(reference, index, to_index) * per_value;
    const float weight = edge_weight(index, grid.size);
    if (weight == 0 || !has_value(value) || !std::isfinite(length(gradient))) continue;
    const double place = std::clamp(value, 0.0F, brightest) * per_value;
    const int bin = std::min(static_cast<int>(place), bins - 1);
    const Vec3 moment = cross(grid.to_world({index.x, index.y, index.z}) - centre, gradient) * (1 / turn_radius);
    Probe probe{index, static_cast<float>(place - bin), weight};
    for (int axis = 0; axis < 3; ++axis) {
      probe.slopes[axis] = static_cast<float>(gradient[axis]);
      probe.slopes[3 + axis] = static_cast<float>(moment[axis]);
    }
    by_bin.at(bin).push_back(probe);
  }
  Probes probes;
  for (int bin = 0; bin < bins; ++bin) {
    const int own = static_cast<int>(by_bin.at(bin).size());
    for (int first = 0; first < own; first += probes_in_run)
      probes.runs.push_back(
          {static_cast<int>(probes.points.size()) + first, std::min(probes_in_run, own - first), bin});
    probes.points.insert(probes.points.end(), by_bin.at(bin).begin(), by_bin.at(bin).end());
  }
  return probes;
}

int best_reference(std::vector<float> values, int frames) {
  std::ranges::replace_if(values, std::not_fn(has_value), 0);
  Eigen::Map<Eigen::MatrixXf> columns(values.data(), std::ssize(values) / frames, frames);
  for (int frame = 0; frame < frames; ++frame) {
    columns.col(frame).array() -= columns.col(frame).mean();
    columns.col(frame).stableNormalize();
  }
  // So many others tell the median of a long series well enough.
  const int others = std::min(frames, 48);
  std::vector<float> medians(frames);
  parallel_each(frames, 4, [&](std::int64_t frame) {
    std::vector<float> correlations;
    for (int i = 0; i < others; ++i) {
      if (const int other = i * frames / others; other != frame)
        correlations.push_back(columns.col(frame).dot(columns.col(other)));
    }
    medians[frame] = compute::quantile(correlations, 0.5);
  });
  return static_cast<int>(std::ranges::max_element(medians) - medians.begin());
}

}  // namespace tessera::motion
