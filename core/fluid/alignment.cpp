#include "core/fluid/alignment.hpp"

#include <algorithm>
#include <utility>

namespace tessera::fluid {
namespace {

Affine scaling(Vec3 by) { return {{{{by.x, 0, 0}, {0, by.y, 0}, {0, 0, by.z}}}, {}}; }

Float3 narrow(Vec3 v) { return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)}; }

Transform narrowed(const Affine& map) {
  return {narrow(map.axes[0]), narrow(map.axes[1]), narrow(map.axes[2]), narrow(map.origin)};
}

Vec3 corner_of(Extent size, int corner) {
  return centre_of({corner % 2 * (size.x - 1), corner / 2 % 2 * (size.y - 1), corner / 4 * (size.z - 1)});
}

/// The move along `flow`, a linear velocity field, by Cayley's formula: it turns a skew matrix into an exact rotation.
Affine followed(const Affine& flow, double time) {
  const auto half = [&](double sign) {
    Affine map;
    for (int axis = 0; axis < 3; ++axis) map.axes[axis] = map.axes[axis] + flow.axes[axis] * (sign * time / 2);
    map.origin = flow.origin * (sign * time / 2);
    return map;
  };
  return half(-1).inverse() * half(1);
}

}  // namespace

Alignment::Alignment(const Image& fixed, const Image& moving, Backend& backend, Force force)
    : to_moving(moving.geometry().to_world.inverse() * fixed.geometry().to_world),
      fixed_(fixed),
      moving_(moving),
      backend_(backend),
      force_(force) {
  if (fixed.size().z > 1) return;
  // Two slices are compared within their plane, however far apart they lie.
  to_moving.axes[0].z = to_moving.axes[1].z = to_moving.origin.z = 0;
  to_moving.axes[2] = {0, 0, 1};
}

bool Alignment::overlaps() const {
  const auto reaches = [](const Affine& map, Extent from, Extent to) {
    constexpr Extent lattice{17, 17, 17};
    for (std::int64_t i = 0; i < lattice.count(); ++i) {
      const Vec3 index = scaling(corner_of(from, 7) * (1.0 / 16))(centre_of(lattice.voxel(i)));
      if (to.contains(nearest_voxel(map(index)))) return true;
    }
    return false;
  };
  return to_moving.invertible() && (reaches(to_moving, fixed_.size(), moving_.size()) ||
                                    reaches(to_moving.inverse(), moving_.size(), fixed_.size()));
}

void Alignment::join(Vec3 fixed_index, Vec3 moving_index) {
  to_moving.origin = moving_index - to_moving.direction(fixed_index);
}

void Alignment::start_level(Level level) {
  level_ = std::move(level);
  backend_.start_level(level_);
}

Similarity Alignment::attempt(double length) {
  const Trial& trial =
      backend_.attempt(narrowed(scaling(level_.moving_shrink).inverse() * to_moving * scaling(level_.shrink)),
                       static_cast<float>(length));
  jacobians_ = {from_sortable_bits(trial.jacobians[0]), from_sortable_bits(trial.jacobians[1])};
  return {trial.counts, level_.bins, force_};
}

/// The linear velocity field nearest to the force, in the fixed image's voxels, with a top speed of one unit of length.
Affine Alignment::ascent(const Similarity& now, bool affine) {
  const std::vector<float> moments = backend_.force_moments(now.force_table());
  const auto moment = [&](int place) { return Vec3{moments[place], moments[8 + place], moments[16 + place]}; };
  const Vec3 sides = scaling(level_.spacing)(corner_of(level_.size, 7));
  // The anatomy seldom reaches the corners, so its inertia is taken as half that of the box.
  const auto inertia = [&](int axis) { return sides[axis] * sides[axis] / 24; };
  std::array<Vec3, 3> torque;
  for (int axis = 0; axis < 3; ++axis) torque[axis] = moment(1 << axis) * level_.spacing[axis];
  Affine flow = scaling({});
  for (int from = 0; from < 3; ++from) {
    for (int to = 0; to < 3 && sides[from] > 0; ++to) {
      flow.axes[from][to] = affine ? torque[from][to] / inertia(from)
                                   : (torque[from][to] - torque[to][from]) / (inertia(from) + inertia(to));
    }
  }
  flow.origin = moment(0) - flow.direction(sides * 0.5);
  double fastest = 1e-30;
  for (int corner = 0; corner < 8; ++corner)
    fastest = std::max(fastest, length(flow(scaling(level_.spacing)(corner_of(level_.size, corner)))));
  const Affine to_lengths = scaling(fixed_.geometry().spacing());
  return scaling(Vec3{1, 1, 1} * (1 / fastest)) * to_lengths.inverse() * flow * to_lengths;
}

Similarity Alignment::climb(bool affine, Context& context) {
  const double voxel = std::min(level_.spacing.x, level_.spacing.y);
  Similarity best = attempt();
  const double least_overlap = best.overlap() / 2;
  Affine flow = ascent(best, affine);
  double length = voxel;
  for (int step = 0; step < 60 && length > voxel / 16; ++step) {
    context.check();
    const Affine before = std::exchange(to_moving, to_moving * followed(flow, length));
    const Similarity next = attempt();
    if (next.score() > best.score() && next.overlap() > least_overlap) {
      best = next;
      flow = ascent(best, affine);
      length = std::min(1.3 * length, 2 * voxel);
    } else {
      to_moving = before;
      length /= 2;
    }
  }
  return best;
}

void Alignment::absorb_flow(const std::vector<Vec3>& body, bool affine) {
  std::vector<float> map = backend_.take_map();
  const Field field{map.data(), level_.nodes, {}};
  const Affine to_lengths = scaling(fixed_.geometry().spacing());
  const Transform to_nodes = narrowed(scaling(level_.node_spacing).inverse() * to_lengths);
  const double share = 1.0 / static_cast<double>(body.size());
  Vec3 centre, shift, torque;
  for (const Vec3& index : body) centre = centre + to_lengths(index) * share;
  Affine spread = scaling({}), response = spread;
  for (const Vec3& index : body) {
    const Float3 found = field.sample(to_nodes(narrow(index)));
    const Vec3 arm = to_lengths(index) - centre, move = Vec3{found.x, found.y, found.z} * share;
    shift = shift + move;
    torque = torque + cross(arm, move);
    for (int axis = 0; axis < 3; ++axis) {
      spread.axes[axis] = spread.axes[axis] + arm * (arm[axis] * share);
      response.axes[axis] = response.axes[axis] + move * arm[axis];
    }
  }
  Affine inertia = scaling(Vec3{1, 1, 1} * (spread.axes[0].x + spread.axes[1].y + spread.axes[2].z));
  for (int axis = 0; axis < 3; ++axis) inertia.axes[axis] = inertia.axes[axis] - spread.axes[axis];
  if (fixed_.size().z == 1) spread.axes[2].z = 1;
  if (!spread.invertible()) return;
  Affine flow = response * spread.inverse();
  for (int axis = 0; axis < 3 && !affine; ++axis)
    flow.axes[axis] = cross(inertia.inverse()(torque), Affine().axes[axis]);
  flow.origin = shift - flow.direction(centre);
  to_moving = to_moving * to_lengths.inverse() * followed(flow, 1) * to_lengths;
}

Affine Alignment::in_world() const {
  const Affine& fixed = fixed_.geometry().to_world;
  Affine placed = moving_.geometry().to_world * to_moving;
  if (fixed_.size().z == 1) placed.axes[2] = fixed.axes[2];
  return placed * fixed.inverse();
}

Ending Alignment::ending() const {
  const Affine &fixed = fixed_.geometry().to_world, placed = in_world() * fixed;
  Affine shift{{}, placed.origin - fixed.origin};
  for (int axis = 0; axis < 3; ++axis) shift.axes[axis] = placed.axes[axis] - fixed.axes[axis];
  return {narrowed(to_moving), narrowed(shift), narrowed(placed * scaling(fixed_.geometry().spacing()).inverse()),
          static_cast<float>(in_world().determinant())};
}

}  // namespace tessera::fluid
