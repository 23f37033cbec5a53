#include "core/methods/registration/alignment.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Geometry>
#include <algorithm>
#include <utility>

namespace tessera::registration {
namespace {

Affine scaling(Vec3 by) { return {{{{by.x, 0, 0}, {0, by.y, 0}, {0, 0, by.z}}}, {}}; }

FloatAffine narrowed(const Affine& map) {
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

using Vector = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, 12, 1>;
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, 12, 12>;

/// The slope of the score along each motion.
Vector gradient_of(const LinearGradient& slope, const std::vector<Affine>& motions, const Level& level) {
  const auto moment = [&](int place) {
    return Vec3{slope.moments[place], slope.moments[8 + place], slope.moments[16 + place]};
  };
  const Vec3 middle = scaling(level.spacing)(corner_of(level.size, 7)) * 0.5;
  Vector gradient(motions.size());
  for (int i = 0; const Affine& motion : motions) {
    double work = dot(moment(0), motion(middle));
    for (int axis = 0; axis < 3; ++axis) work += dot(moment(1 << axis), motion.axes[axis]) * level.spacing[axis];
    gradient[i++] = work / slope.match.overlap;
  }
  return gradient;
}

Affine mixture(const std::vector<Affine>& motions, const Vector& amounts) {
  Affine sum = scaling({});
  for (int i = 0; const Affine& motion : motions) {
    const double amount = amounts[i++];
    for (int axis = 0; axis < 3; ++axis) sum.axes[axis] = sum.axes[axis] + motion.axes[axis] * amount;
    sum.origin = sum.origin + motion.origin * amount;
  }
  return sum;
}

/// The update of Broyden, Fletcher, Goldfarb and Shanno, after a step along which the gradient has fallen by `fall`.
void update_inverse_hessian(Matrix& inverse, const Vector& step, const Vector& fall, bool first) {
  const double along = step.dot(fall);
  if (along <= 0) {
    inverse *= 2;
    return;
  }
  const Matrix identity = Matrix::Identity(step.size(), step.size());
  if (first) inverse = identity * along / fall.squaredNorm();
  const Matrix across = identity - step * fall.transpose() / along;
  inverse = across.lazyProduct(inverse).eval().lazyProduct(across.transpose()).eval() + step * step.transpose() / along;
}

}  // namespace

Alignment::Alignment(const Image& fixed, const Image& moving, Backend& backend)
    : fixed_(fixed), moving_(moving), backend_(backend) {
  set_in_world({});
}

void Alignment::set_in_world(const Affine& map) {
  to_moving = moving_.geometry().to_world.inverse() * map * fixed_.geometry().to_world;
  keep_in_plane();
}

/// Two slices are compared within their plane, however far apart they lie.
void Alignment::keep_in_plane() {
  if (fixed_.size().z > 1) return;
  to_moving.origin.z = 0;
  to_moving.axes[0].z = 0;
  to_moving.axes[1].z = 0;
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

void Alignment::turn(Vec3 fixed_index, Vec3 angles) {
  const Eigen::Vector3d axis(angles.x, angles.y, angles.z);
  const Eigen::Matrix3d matrix = Eigen::AngleAxisd(axis.norm(), axis.normalized()).matrix();
  Affine rotation;
  for (int i = 0; i < 3; ++i) rotation.axes[i] = {matrix(0, i), matrix(1, i), matrix(2, i)};
  const Affine to_lengths = scaling(fixed_.geometry().spacing());
  const Vec3 target = to_moving(fixed_index);
  to_moving = to_moving * to_lengths.inverse() * rotation * to_lengths;
  join(fixed_index, target);
  keep_in_plane();
}

FloatAffine Alignment::at_level() const {
  return narrowed(scaling(level_.moving_shrink).inverse() * to_moving * scaling(level_.shrink));
}

FloatAffine Alignment::in_lengths() const {
  return narrowed(scaling(moving_.geometry().spacing()) * to_moving * scaling(fixed_.geometry().spacing()).inverse());
}

std::vector<Affine> Alignment::motions(Freedom freedom) const {
  const int axes = fixed_.size().z > 1 ? 3 : 2;
  const Vec3 sides = scaling(level_.spacing)(corner_of(level_.size, 7));
  // The anatomy seldom reaches the corners, so it is taken to spread over a fifth of each side.
  const Vec3 spread = sides * 0.2;
  std::vector<Affine> all;
  for (int to = 0; to < axes; ++to) {
    all.emplace_back(scaling({})).origin[to] = 1;
    for (int from = 0; from < (freedom == Freedom::affine ? axes : freedom == Freedom::rigid ? to : 0); ++from) {
      Affine& motion = all.emplace_back(scaling({}));
      if (freedom == Freedom::affine) {
        motion.axes[from][to] = 1 / spread[from];
      } else {
        motion.axes[from][to] = 1 / std::hypot(spread[from], spread[to]);
        motion.axes[to][from] = -motion.axes[from][to];
      }
      motion.origin = motion.direction(sides * -0.5);
    }
  }
  return all;
}

MetricValue Alignment::climb(Freedom freedom, double precision, Context& context) {
  constexpr int most_iterations = 80;
  const double voxel = std::min(level_.spacing.x, level_.spacing.y);
  const std::vector<Affine> ways = motions(freedom);
  const Affine to_lengths = scaling(fixed_.geometry().spacing());
  LinearGradient best = backend_.slope_at(at_level());
  const double least_overlap = best.match.overlap / 2;
  Vector gradient = gradient_of(best, ways, level_);
  if (!(gradient.norm() > 0)) return best.match;

  Matrix inverse_curvature = Matrix::Identity(gradient.size(), gradient.size()) * (voxel / 2 / gradient.norm());
  double reach = 2 * voxel;
  int kept = 0;
  for (int iterations = 0; iterations < most_iterations; ++iterations) {
    context.check();
    Vector step = inverse_curvature.lazyProduct(gradient);
    step *= std::min(1.0, reach / step.norm());
    // One short step may only mean that the curvature along a shallow valley is not known yet.
    if (reach < precision * voxel || !(step.norm() > precision * voxel / 4)) break;
    const Affine before = to_moving;
    to_moving = to_moving * to_lengths.inverse() * followed(mixture(ways, step), 1) * to_lengths;
    const LinearGradient next = backend_.slope_at(at_level());
    const Vector next_gradient = gradient_of(next, ways, level_);
    // Within a small part of a voxel the score ripples with the interpolation. Its slope is smoother, and decides.
    const bool close = step.norm() < voxel / 16;
    const bool better = close ? step.dot(gradient + next_gradient) > 0 : next.match.score > best.match.score;
    if (!better || next.match.overlap < least_overlap) {
      to_moving = before;
      reach = step.norm() / 3;
      continue;
    }
    update_inverse_hessian(inverse_curvature, step, gradient - next_gradient, kept == 0);
    ++kept;
    best = next;
    gradient = next_gradient;
    reach = std::min(2 * reach, 2 * voxel);
  }
  return best.match;
}

void Alignment::absorb_flow(const std::vector<Vec3>& body, Freedom freedom) {
  std::vector<float> map = backend_.read_map();
  const Field field{map.data(), level_.nodes, {}};
  const Affine to_lengths = scaling(fixed_.geometry().spacing());
  const Affine to_nodes = scaling(level_.node_spacing).inverse();
  const std::vector<Affine> ways = motions(freedom);
  const auto count = std::ssize(ways);
  // The normal equations; the identity keeps them solvable for a body of any shape.
  Matrix products = Matrix::Identity(count, count);
  Vector fits = Vector::Zero(count);
  const std::size_t step = 1 + body.size() / 2000;
  for (std::size_t sample = 0; sample < body.size(); sample += step) {
    const Vec3 place = to_lengths(body[sample]);
    const Float3 move = field.sample(narrow(to_nodes(place)));
    std::array<Vec3, 12> moves;
    std::ranges::transform(ways, moves.begin(), [&](const Affine& way) { return way(place); });
    for (int i = 0; i < count; ++i) {
      fits[i] += dot(moves[i], {move.x, move.y, move.z});
      for (int j = 0; j < count; ++j) products(i, j) += dot(moves[i], moves[j]);
    }
  }
  to_moving = to_moving * to_lengths.inverse() * followed(mixture(ways, products.ldlt().solve(fits)), 1) * to_lengths;
}

Affine Alignment::in_world() const {
  const Affine& fixed = fixed_.geometry().to_world;
  Affine placed = moving_.geometry().to_world * to_moving;
  if (fixed_.size().z == 1) placed.axes[2] = fixed.axes[2];
  return placed * fixed.inverse();
}

Ending Alignment::ending() const {
  const Affine& fixed = fixed_.geometry().to_world;
  const Affine placed = in_world() * fixed;
  Affine shift{{}, placed.origin - fixed.origin};
  for (int axis = 0; axis < 3; ++axis) shift.axes[axis] = placed.axes[axis] - fixed.axes[axis];
  return {narrowed(to_moving), narrowed(shift), narrowed(placed * scaling(fixed_.geometry().spacing()).inverse()),
          static_cast<float>(in_world().determinant())};
}

}  // namespace tessera::registration
