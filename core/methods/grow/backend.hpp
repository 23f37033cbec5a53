#pragma once

#include "core/labels/label_image.hpp"
#include "core/methods/grow/grow.hpp"

namespace tessera::grow {

/// Seeds that advance as one. Fronts are kept in the order in which they win ties.
struct Front {
  Label label = 0;
  int range = 0;  ///< An index among the distinct ranges.
};

struct Start {
  Voxel at;
  int front = 0;
};

/// The voxels of a range that fronts may enter.
enum class Part : std::uint8_t {
  whole,
  core,  ///< What erosion leaves.
  thin,  ///< What erosion and then dilation lose.
};

/// The loops of the method on one device. After `load` comes either `connect`, or `advance` and then `write`.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual void load(const Image& image, const std::vector<Interval>& ranges, int erosion,
                    const std::vector<Front>& fronts) = 0;

  /// For one front with no limit, where order does not matter: the parts of its range that hold a start.
  virtual Result connect(const std::vector<Start>& starts) = 0;

  /// Claims those starts that are still free, and advances from them; or with none, from all that is claimed.
  virtual void advance(const std::vector<Start>& starts, Part part, int steps) = 0;
  virtual Result write() = 0;
};

}  // namespace tessera::grow
