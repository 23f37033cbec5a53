#pragma once

#include "core/compute/fine_sums.hpp"
#include "core/methods/strokes/features.hpp"

namespace tessera::strokes {

/// The system and the solver's vectors, as flat arrays. The links are scaled so that the diagonal is 1, and are 0 to
/// marked cells and across the ends of rows; with that and some padding, no step needs to know where a cell lies.
struct Vectors {
  const float *link_x, *link_y, *link_z;
  std::int64_t stride_y, stride_z;
  float *solution, *residual, *direction, *image;  ///< `image` is the matrix times the direction.
};

/// Values die away ahead of the solver's front. Left alone they would become subnormal, which a CPU is slow with.
TESSERA_HD float unless_tiny(float value) { return fabsf(value) < 1e-12F ? 0 : value; }

TESSERA_HD float ratio_of(const std::int64_t* above, const std::int64_t* below) {
  return *below > 0 ? from_fine_amount(*above) / from_fine_amount(*below) : 0;
}

// The three passes of a step of conjugate gradients. Their factors come from totals on the device, so the host does not
// wait between steps.

struct Multiply {
  Vectors v;

  TESSERA_HD Multiply begin() const { return *this; }
  TESSERA_HD float operator()(std::int64_t i) const {
    const float* p = v.direction + i;
    const float along_x = v.link_x[i] * p[1] + v.link_x[i - 1] * p[-1];
    const float along_y = v.link_y[i] * p[v.stride_y] + v.link_y[i - v.stride_y] * p[-v.stride_y];
    const float along_z = v.link_z[i] * p[v.stride_z] + v.link_z[i - v.stride_z] * p[-v.stride_z];
    const float product = *p - (along_x + along_y + along_z);
    v.image[i] = product;
    return *p * product;
  }
};

/// Takes `length` times the image off the residual, and sums its squares. Without totals the length stays as given.
struct Descend {
  Vectors v;
  const std::int64_t* totals;  ///< This step's: the residual's squares, and the direction times its image.
  float length = 0;

  TESSERA_HD Descend begin() const { return {v, totals, totals ? ratio_of(totals, totals + 1) : length}; }
  TESSERA_HD float operator()(std::int64_t i) const {
    const float left = unless_tiny(v.residual[i] - length * v.image[i]);
    v.residual[i] = left;
    return left * left;
  }
};

/// Moves the solution along the direction, and turns that. Without totals it only starts along the residual.
struct Turn {
  Vectors v;
  const std::int64_t* totals;  ///< The same two, and the next step's first.
  float length = 0, kept = 0;

  TESSERA_HD Turn begin() const {
    return totals ? Turn{v, totals, ratio_of(totals, totals + 1), ratio_of(totals + 2, totals)} : *this;
  }
  TESSERA_HD float operator()(std::int64_t i) const {
    v.solution[i] += length * v.direction[i];
    v.direction[i] = unless_tiny(v.residual[i] + kept * v.direction[i]);
    return 0;
  }
};

/// The random walker of Grady (2006) on one grid: for each cell, the chance that a walk from it meets one object's
/// marks before any others.
template <class Loops>
class Walker {
 public:
  /// `alike` has the links along each axis, and `marked` each cell's object or `unmarked`. Both must outlive it.
  Walker(Loops& loops, Planes alike, VolumeView<Object> marked)
      : loops_(loops),
        alike_(alike),
        marked_(marked),
        count_(ceil_div<std::int64_t>(alike.size.count(), sum_block) * sum_block),
        padding_(alike.size.stride(alike.size.z > 1 ? 2 : 1)),
        arrays_(zeros<float>(loops, {static_cast<int>(count_ + 2 * padding_), 8})),
        vectors_{array(0), array(1), array(2), alike.size.x, alike.size.z > 1 ? padding_ : 0,
                 array(3), array(4), array(5), array(6)},
        scales_{array(7), alike.size} {
    set_up_system();
  }

  /// Improves on the chances in `probabilities`, and returns the steps that it took. The object has `marks` marked
  /// cells.
  int solve(Object object, std::int64_t marks, VolumeView<float> probabilities) {
    // This brings the sums into the range in which their fixed point is exact enough.
    const float gain = std::min(16.0F, 256 / std::sqrt(static_cast<float>(marks)));
    start(object, gain, probabilities);
    const int steps = iterate();
    finish(object, gain, probabilities);
    return steps;
  }

  // These are public only because CUDA allows its lambdas nowhere else.

  void set_up_system() {
    const Planes alike = alike_;
    const VolumeView<Object> marked = marked_;
    const VolumeView<float> scales = scales_;
    loops_.each(alike.size, [=] TESSERA_BODY(Voxel cell) {
      float degree = 0;
      for (int face = 0; face < face_count; ++face) degree += link_across(alike, cell, face);
      scales[cell] = marked[cell] == unmarked && degree > 0 ? 1 / square_root(degree) : 0;
    });
    for (int axis = 0; axis < 3; ++axis) {
      const VolumeView<float> links{array(axis), alike.size};
      loops_.each(alike.size, [=] TESSERA_BODY(Voxel cell) {
        if (alike(cell, axis) > 0) links[cell] = alike(cell, axis) * scales[cell] * scales[across_face(cell, 3 + axis)];
      });
    }
  }

  /// Leaves the right side in the residual, and the guess in both the solution and the direction.
  void start(Object object, float gain, VolumeView<float> guess) {
    const Planes alike = alike_;
    const VolumeView<Object> marked = marked_;
    const VolumeView<float> scales = scales_;
    const Vectors v = vectors_;
    loops_.each(alike.size, [=] TESSERA_BODY(Voxel cell) {
      float pull = 0;
      for (int face = 0; face < face_count; ++face) {
        const float link = link_across(alike, cell, face);
        if (link > 0 && marked[across_face(cell, face)] == object) pull += link;
      }
      const std::int64_t i = alike.size.offset(cell);
      v.residual[i] = gain * pull * scales[cell];
      v.solution[i] = scales[cell] > 0 ? unless_tiny(gain * guess[cell] / scales[cell]) : 0;
      v.direction[i] = v.solution[i];
    });
  }

  void finish(Object object, float gain, VolumeView<float> probabilities) {
    const VolumeView<Object> marked = marked_;
    const VolumeView<float> scales = scales_;
    const VolumeView<float> solution{vectors_.solution, scales_.size};
    loops_.each(scales.size, [=] TESSERA_BODY(Voxel cell) {
      probabilities[cell] = marked[cell] == object ? 1 : solution[cell] * scales[cell] / gain;
    });
  }

 private:
  float* array(int index) const { return &arrays_[{static_cast<int>(padding_), index, 0}]; }

  int iterate() {
    constexpr int steps_between_looks = 10;
    constexpr double settled_squares = 1e-6;
    // A step carries news one cell, and it must cross the grid a few times.
    const int most_steps = 4 * std::max({alike_.size.x, alike_.size.y, alike_.size.z, 40});
    const auto all_totals = zeros<std::int64_t>(loops_, {2 * most_steps + 3});
    std::int64_t* unused = all_totals.data;
    std::int64_t* right_side = unused + 1;
    std::int64_t* totals = unused + 2;
    const auto read = [&](std::int64_t* total) {
      return static_cast<double>(read_back<std::int64_t>(loops_, {total, {1}})[0]);
    };
    loops_.add_up(count_, unused, Multiply{vectors_});
    loops_.add_up(count_, right_side, Descend{vectors_, nullptr, 0});
    loops_.add_up(count_, totals, Descend{vectors_, nullptr, 1});
    loops_.add_up(count_, unused, Turn{vectors_, nullptr});
    const double enough = settled_squares * read(right_side);
    for (int step = 0; step < most_steps; ++step, totals += 2) {
      if (step % steps_between_looks == 0 && read(totals) <= enough) return step;
      loops_.context().check();
      loops_.add_up(count_, totals + 1, Multiply{vectors_});
      loops_.add_up(count_, totals + 2, Descend{vectors_, totals});
      loops_.add_up(count_, unused, Turn{vectors_, totals});
    }
    return most_steps;
  }

  Loops& loops_;
  Planes alike_;
  VolumeView<Object> marked_;
  std::int64_t count_, padding_;
  Volume<Loops, float> arrays_;
  Vectors vectors_;
  VolumeView<float> scales_;  ///< One over the root of each unknown cell's links, and 0 for the others.
};

}  // namespace tessera::strokes
