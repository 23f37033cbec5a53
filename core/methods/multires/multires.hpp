#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/labels/hierarchy.hpp"
#include "core/task/context.hpp"

// Multiresolution segmentation (Happ et al. 2013, after Baatz and Schäpe 2000).
//
// The paper keeps a thread for each pixel and lets threads race. Here a graph of segments contracts in synchronous
// rounds, so the work shrinks as segments grow and the result never varies. Each term of the cost is weighted by area,
// as in Baatz and Schäpe. Smoothness is perimeter over box perimeter, solidity is box area over area, and the
// ellipse's axis is its whole length; the paper's equations 3 to 5 differ, and do not have the minima that it states.
namespace tessera::multires {

enum class Fitting : std::uint8_t {
  mutual,  ///< Two segments merge if each is the other's cheapest neighbour (the paper's PLMBF).
  best,    ///< A segment merges with its cheapest neighbour, in a hashed order, once in a round (PBF).
};

enum class Features : std::uint8_t {
  outline,  ///< Compactness and smoothness, from the perimeter.
  ellipse,  ///< The paper's ellipse compactness and solidity.
};

struct Params {
  std::vector<double> scales{};  ///< Ascending. Segments merge while that costs less than the scale squared.
  /// Puts a level of this many segments before the scales. Those that are not above its own are left out.
  std::optional<std::int64_t> segments{};
  int coarser = 0;  ///< Further levels, each at `level_step` times the last scale.
  double shape = 0.1, compactness = 0.5;
  Fitting fitting = Fitting::mutual;
  Features features = Features::outline;
  std::vector<double> weights{};  ///< One for each band; none means 1 for all.
  int min_size = 1;               ///< In pixels. Only a patch that no-data surrounds can stay smaller.
  int refine = 0;                 ///< Sweeps in which border pixels may change sides; see borders.hpp.
  Image parcels{};                ///< If given, uint32 labels on the image's grid whose borders no segment crosses.
};

constexpr double level_step = 1.4142135623730951;

struct Result {
  Image labels;  ///< uint32: the 4-connected segments of the first level, and 0 where there is no data.
  std::vector<Level> levels;
  /// For each level, the mean over segments and bands of the standard deviation (Drăguţ et al. 2010), before refining.
  std::vector<double> local_variance;
  int rounds = 0;
  int tiles = 1;
};

class Backend;
using BackendFactory = std::unique_ptr<Backend> (*)(Context&);
std::unique_ptr<Backend> cpu_backend(Context& context);

/// The weighted sum of the bands' standard deviations, from a fixed subset of the pixels without outliers.
double band_spread(const Image& image, const std::vector<double>& weights);

/// The result is the same on every device and for any number of threads. A scene that does not fit in the
/// device's memory starts in tiles, which changes nothing either.
Result segment(const Image& image, const Params& params, Context& context, BackendFactory backend = cpu_backend);

}  // namespace tessera::multires
