// What has changed between two scans of one patient: a subtraction after registration and after the intensities and the
// shading have been matched. docs/lesions.md gives the method and what it misses.
#pragma once

#include "core/image/transform.hpp"
#include "core/labels/runs.hpp"
#include "core/methods/brain/brain.hpp"
#include "core/task/task.hpp"

namespace tessera::visits {

/// The two scans, and what is known of them before they are subtracted.
struct Problem {
  Image first, second;
  Transform transform;
  /// The brain in each, on its own grid; or else none, and the body is searched.
  Image first_brain{}, second_brain{};
  Image mask{};  ///< On the first's grid: where to search instead.
  /// For each scan: its value in air, and one that few voxels exceed.
  std::array<Interval, 2> ranges{};
  bool is_shaded = true;     ///< Its values are in no unit, and drift across it, as in MRI.
  double fixed_level = 0;    ///< If the values have a unit: how far soft tissue lies above air.
  bool seeks_bright = true;  ///< Lesions are brighter than all normal tissue, as in FLAIR.
  float least_step = 0.1F;   ///< The change that a candidate must reach, as a share of the tissue's level.
  float threshold = 3;       ///< The same in deviations of the local noise.
};

/// One voxel that differs by more than its noise.
struct Sign {
  float difference;   ///< In the first scan's units.
  float excess;       ///< In deviations of the noise: the part of it that no slight shift explains.
  bool is_decisive;   ///< That part reaches both the least step and the threshold.
  bool was_bright;    ///< It looks like a lesion at the darker visit too.
  bool is_by_lesion;  ///< At that visit it lies on or beside what is plainly one.
};

/// How alike the matched scans are where they were compared.
struct Likeness {
  double overall = 1;    ///< Their correlation.
  double in_tissue = 1;  ///< The same without what is dark in either.
  double in_detail = 1;  ///< That of their fine detail, such as the folds of the cortex, which no two people share.
};

struct Subtraction {
  Image difference;  ///< The second less the first, in the first's units. It is 0 where they were not compared.
  Image aligned;     ///< The second on the first's grid, in the first's units and under its shading.
  /// The voxels that differ: with label 1 those that rose, and with 2 those that fell. `signs` follows their order.
  RunsByLabel differing;
  std::vector<Sign> signs;
  std::int64_t wanted = 0;    ///< The voxels of the brain, the body or the mask.
  std::int64_t covered = 0;   ///< Those of them that both scans show.
  std::int64_t searched = 0;  ///< Those of them that lie deep enough.
  Likeness likeness;
};

/// The back ends of one device.
struct Engines {
  brain::Engines brain;
  /// The first band as floats, blurred, with one voxel in `factor` along each axis.
  Image (*shrink)(const Image& scan, Voxel factor, Context&);
  /// Throws Error if the scans have nothing to compare.
  Subtraction (*subtract)(const Problem&, Context&);
};

Engines cpu_engines();

struct Alignment {
  Transform transform{};    ///< From the first scan to the second. Its displacement lies on a coarse grid.
  std::string doubt{};      ///< Why the registration should not be trusted, or nothing.
  Image fixed{}, warped{};  ///< Both scans on that grid; empty if they were not registered.
};

/// An affine map, and then a flow that follows distortion and posture but is too smooth to follow a lesion.
Alignment align(const Image& first, const Image& second, Context& context, const Engines& engines);

/// For `Task::one_thread_ms`.
double alignment_ms(const Request& request);

}  // namespace tessera::visits
