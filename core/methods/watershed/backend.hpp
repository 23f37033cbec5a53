#pragma once

#include <array>

#include "core/methods/watershed/math.hpp"
#include "core/methods/watershed/watershed.hpp"

namespace tessera::watershed {

struct ReliefPlan {
  Gradient gradient = Gradient::gaussian;
  std::array<Blur, 3> blurs;
  Slopes slopes{};
};

/// How the pairs of neighbours that straddle the water change as it reaches a grey level.
struct FrontChange {
  std::int64_t pairs = 0, differences = 0;
};

/// The loops of the method on one device, in the order in which the driver calls them.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual void make_relief(const Image& image, const ReliefPlan& plan) = 0;

  /// These three are for multi-degree immersion. The range is empty (low above high) if there is no data.
  virtual Interval relief_range() = 0;
  virtual std::vector<FrontChange> front_changes(GreyLevels levels) = 0;
  virtual void replace_heights(GreyLevels levels, const std::vector<float>& height_of_level) = 0;

  /// Returns the number of basins.
  virtual Label drain() = 0;
  /// The minimum spanning forest with its extinctions.
  virtual Scratch<Merge> join_basins() = 0;
  virtual void write(Result& result, bool with_relief) = 0;

  /// In place of the last two. Unless a device can do better, it calls them and cuts the tree on the host.
  virtual Division divide(Label basins, const CutRule& rule);
};

}  // namespace tessera::watershed
