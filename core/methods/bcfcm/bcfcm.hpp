#pragma once

// Bias-corrected fuzzy c-means (Ait Ali et al. 2016, after Ahmed et al. 2002).
//
// Departures from the paper, whose free value of the field at each voxel soaks up the anatomy:
// - The field is a polynomial of degree 4, fitted to the logarithm of the image inside tissue classes.
// - Corrected intensities are clustered as they are, not as logarithms, since MRI noise is additive.
// - Centres start at spread percentiles, and the field's logarithm has mean zero over the foreground.
// `Field::per_voxel` is the method as printed.

#include <memory>
#include <vector>

#include "core/task/context.hpp"

namespace tessera::bcfcm {

constexpr int max_classes = 16;

enum class Neighbourhood : std::uint8_t { faces, full };
enum class Field : std::uint8_t { smooth, per_voxel, none };
enum class Foreground : std::uint8_t { automatic, all };

struct Params {
  int classes = 3;
  double fuzziness = 2;           ///< The exponent on memberships, above 1.
  double neighbour_weight = 0.2;  ///< How much the neighbours together count against the voxel itself.
  Neighbourhood neighbourhood = Neighbourhood::faces;
  Field field = Field::smooth;
  double smoothness = 1;    ///< Scales the penalty on the field's slope and curvature.
  double tolerance = 3e-4;  ///< For the centres relative to the largest, and for the field's logarithm.
  int max_iterations = 100;
  Foreground foreground = Foreground::automatic;  ///< Used when there is no mask.
  Image mask{};                                   ///< On the image's grid; nonzero voxels are classified.
  bool memberships = false;
};

/// What the foreground turned out to be.
enum class MaskKind : std::uint8_t { given, everything, nonzero, head };

struct Result {
  Image labels;                    ///< uint8: 0 outside the foreground, 1 for the darkest class.
  Image corrected;                 ///< float32: the image over `bias`.
  Image bias;                      ///< float32, and 1 outside the foreground.
  std::vector<Image> memberships;  ///< float32, one for each class, if asked for.
  std::vector<double> centres;     ///< Ascending, in the image's units.
  int iterations = 0;
  bool converged = false;
  MaskKind mask = MaskKind::given;
  std::vector<std::string> warnings;
  double field_span = 1;  ///< A smooth field's 99th over its 1st percentile in the foreground.
};

/// Why a result should not be trusted: it had not settled, or no coil makes such a field. Otherwise nothing.
std::string qc_failure(const Result& result);

class Backend;
using BackendFactory = std::unique_ptr<Backend> (*)(Context&);

std::unique_ptr<Backend> cpu_backend(Context& context);

/// Segments the first frame of a one-channel image. Throws Error if it has no foreground.
/// The result repeats exactly on one device, whatever the number of threads.
Result segment(const Image& image, const Params& params, Context& context, BackendFactory backend = cpu_backend);

}  // namespace tessera::bcfcm
