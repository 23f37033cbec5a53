#pragma once

// The end of an iteration: new centres, the least-squares fit of the field, and the test for convergence.
//
// The fit explains the log image by one constant for each class plus the field. Its normal equations are made of
// moments, sums of weight * x^a y^b z^c over the lattice, and those separate: a back end sums powers of x along each
// row and applies y and z once for the row. That is 42 sums for each sample with three classes, instead of 740.

#include "core/methods/bcfcm/model.hpp"

namespace tessera::bcfcm {

/// The quantities whose moments are needed, in the order in which they are stored.
struct Channels {
  int classes;

  static constexpr int weight = 0;    ///< Summed over the classes.
  static constexpr int present = 1;   ///< 1 in the foreground.
  static constexpr int weighted = 2;  ///< The weight times the log intensity.
  TESSERA_HD static int class_weight(int i) { return 3 + i; }
  TESSERA_HD int class_weighted(int i) const { return 3 + classes + i; }
  /// The weight times the square of the corrected log intensity.
  TESSERA_HD int squares() const { return 3 + 2 * classes; }
  TESSERA_HD int count() const { return 4 + 2 * classes; }

  TESSERA_HD int degree(int channel) const {
    return channel < weighted ? 2 * field_degree : channel < class_weighted(0) ? field_degree : 0;
  }
  /// Where a channel starts among the sums of one row, and among the moments. `count()` gives the totals.
  TESSERA_HD int first_row_sum(int channel) const { return start(channel, 2 * field_degree + 1, field_degree + 1); }
  TESSERA_HD int first_moment(int channel) const { return start(channel, term_count(2 * field_degree), field_terms); }

 private:
  TESSERA_HD int start(int channel, int wide, int narrow) const {
    if (channel <= weighted) return channel * wide;
    const int last = class_weighted(0);
    return 2 * wide + (channel <= last ? (channel - 2) * narrow : (last - 2) * narrow + channel - last);
  }
};

/// How one moment follows from the rows: the sum over them of row_sum * y^y_power * z^z_power.
struct MomentRecipe {
  int row_sum, y_power, z_power;
};

inline std::vector<MomentRecipe> moment_recipes(Channels channels) {
  std::vector<MomentRecipe> recipes;
  for (int channel = 0; channel < channels.count(); ++channel) {
    for (int term = 0; term < term_count(channels.degree(channel)); ++term) {
      const Voxel powers = term_powers(term);
      recipes.push_back({channels.first_row_sum(channel) + powers.x, powers.y, powers.z});
    }
  }
  return recipes;
}

/// Everything that one pass over the image adds up.
struct Sums {
  double weighted[max_classes], weights[max_classes];
  double moments[2 * term_count(2 * field_degree) + field_terms * (max_classes + 1) + max_classes + 1];
};

/// Memory that the members of a team share.
struct Workspace {
  double system[field_terms][field_terms + 1];
  double class_scale[max_classes], step[field_terms], moved[field_terms], stiffness;
  int powers[field_terms][3];
};

/// One thread doing a team's work. In a kernel the team is a block.
struct Alone {
  static int rank() { return 0; }
  static int size() { return 1; }
  static void sync() {}
};

/// How many times stiffer than usual the field is. Where the classes explain a scan badly, as in most real ones, a
/// supple field would go on to explain the anatomy. The measure is the spread of the corrected log intensity within
/// classes, against the contrast between the two brightest; that gives 1 to 10. A whole head has more kinds of tissue
/// than classes, and fat far above the rest: so only as much contrast counts as a brain has, and a spread that no brain
/// has stiffens the field further.
TESSERA_HD double stiffness_of(Channels channels, const double* moments, const State& state) {
  const auto of = [&](int channel) { return moments + channels.first_moment(channel); };
  double squares = of(channels.squares())[0];
  float brightest = 0;
  float next = 0;
  for (int i = 0; i < channels.classes; ++i) {
    const double* weights = of(Channels::class_weight(i));
    double sum = of(channels.class_weighted(i))[0];
    for (int term = 0; term < field_terms; ++term) sum -= state.field[term] * weights[term];
    squares -= weights[0] > 0 ? sum * sum / weights[0] : 0;
    next = larger(next, smaller(brightest, state.centres[i]));
    brightest = larger(brightest, state.centres[i]);
  }
  constexpr float brain_contrast = 0.4F;
  constexpr float brain_spread = 0.12F;
  const double variance = squares / of(Channels::weight)[0];
  const double allowed = 0.15 * smaller(logf(brightest / larger(next, 1e-3F * brightest)), brain_contrast);
  const double excess = variance / (allowed * allowed);
  const double beyond = variance / (brain_spread * brain_spread);
  return fmin(fmax(excess * excess, 1.0), 10.0) * fmin(fmax(beyond * beyond, 1.0), 10.0);
}

/// Sets up the normal equations, with the class constants eliminated, and solves them into `work.step`.
template <class Team>
TESSERA_HD void solve_field(Team team, Channels channels, const Penalty& penalty, const double* moments,
                            Workspace& work) {
  constexpr int columns = field_terms + 1;
  const auto of = [&](int channel) { return moments + channels.first_moment(channel); };
  const double total = of(Channels::weight)[0];
  for (int i = team.rank(); i < channels.classes; i += team.size()) {
    const double class_total = of(Channels::class_weight(i))[0];
    work.class_scale[i] = class_total > 0 ? 1 / class_total : 0;
  }
  team.sync();
  for (int entry = team.rank(); entry < field_terms * columns; entry += team.size()) {
    const int row = entry / columns;
    const int column = entry % columns;
    const bool right_side = column == field_terms;
    double value = row == column ? 1 : 0;
    if (total > 0 && penalty.used[row] && (right_side || penalty.used[column])) {
      const int* p = work.powers[row];
      const int* q = work.powers[right_side ? 0 : column];
      value = right_side ? of(Channels::weighted)[row] + total * work.stiffness * penalty.pull[row]
                         : of(Channels::weight)[term_index(p[0] + q[0], p[1] + q[1], p[2] + q[2])] +
                               total * work.stiffness * penalty.form[row][column];
      for (int i = 0; i < channels.classes; ++i) {
        const double* own = of(Channels::class_weight(i));
        value -= own[row] * (right_side ? of(channels.class_weighted(i))[0] : own[column]) * work.class_scale[i];
      }
    }
    work.system[row][column] = value;
  }
  // Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting, and a step writes nothing that
  // it reads, so all its entries can be worked at once.
  for (int pivot = 1; pivot < field_terms; ++pivot) {
    if (!penalty.used[pivot]) continue;
    team.sync();
    const double scale = work.system[pivot][pivot] > 0 ? 1 / work.system[pivot][pivot] : 0;
    for (int entry = team.rank(); entry < field_terms * columns; entry += team.size()) {
      const int row = entry / columns;
      const int column = entry % columns;
      if (row == pivot || column <= pivot) continue;
      work.system[row][column] -= work.system[row][pivot] * scale * work.system[pivot][column];
    }
  }
  team.sync();
  for (int i = team.rank(); i < field_terms; i += team.size()) {
    work.step[i] = work.system[i][i] > 0 ? work.system[i][field_terms] / work.system[i][i] : 0;
  }
  team.sync();
}

/// Replaces the field by a new fit. Returns, to the first member, the root mean square of its change.
template <class Team>
TESSERA_HD double update_field(Team team, const Model& model, const Penalty& penalty, const double* moments,
                               Workspace& work, State& state) {
  const Channels channels{model.classes};
  const double* present = moments + channels.first_moment(Channels::present);
  if (!(present[0] > 0)) return 0;
  for (int i = team.rank(); i < field_terms; i += team.size()) {
    for (int axis = 0; axis < 3; ++axis) work.powers[i][axis] = term_powers(i)[axis];
  }
  if (team.rank() == team.size() - 1) work.stiffness = stiffness_of(channels, moments, state);
  solve_field(team, channels, penalty, moments, work);
  if (team.rank() == 0) {
    // Field and centres can trade a constant; this one gives the field a mean of zero.
    double mean = 0;
    for (int i = 1; i < field_terms; ++i) mean += work.step[i] * present[i];
    work.step[0] = -mean / present[0];
  }
  team.sync();
  for (int i = team.rank(); i < field_terms; i += team.size()) {
    const double before = state.field[i];
    state.field[i] = static_cast<float>(work.step[i]);
    work.step[i] -= before;
  }
  team.sync();
  for (int i = team.rank(); i < field_terms; i += team.size()) {
    double sum = 0;
    for (int j = 0; j < field_terms; ++j) {
      const int* p = work.powers[i];
      const int* q = work.powers[j];
      sum += work.step[j] * present[term_index(p[0] + q[0], p[1] + q[1], p[2] + q[2])];
    }
    work.moved[i] = work.step[i] * sum;
  }
  team.sync();
  double squares = 0;
  for (const double part : work.moved) squares += part;
  return squares > 0 ? sqrt(squares / present[0]) : 0;
}

template <class Team>
TESSERA_HD void update_state(Team team, const Model& model, const Penalty& penalty, const Sums& sums, Workspace& work,
                             State& state) {
  const double field_change =
      model.field == Field::smooth ? update_field(team, model, penalty, sums.moments, work, state) : 0;
  if (team.rank() != 0) return;
  float moved = 0;
  float largest = 1e-30F;
  for (int i = 0; i < model.classes; ++i) {
    const float centre =
        sums.weights[i] > 0 ? static_cast<float>(sums.weighted[i] / sums.weights[i]) : state.centres[i];
    moved = larger(moved, fabsf(centre - state.centres[i]));
    largest = larger(largest, fabsf(centre));
    state.centres[i] = centre;
  }
  // A step in a logarithm is relative as it is.
  const float change =
      larger(model.field == Field::per_voxel ? moved : moved / largest, static_cast<float>(field_change));
  state.changes[state.iterations++ % max_batch] = change;
  state.converged = change < model.tolerance;
  state.done = state.converged || state.iterations >= model.max_iterations;
}

}  // namespace tessera::bcfcm
