#pragma once

// Viscous-fluid registration (Wang et al. 2014), with the mutual-information force of D'Agostino et al. (2003) and the
// regridding of Christensen et al. (1996).
//
// The paper's equations cannot be used as printed: they have the curl for the divergence, a garbled stencil, and total
// mutual information, a single number, as the force at every pixel. Here the force is the slope of mutual information
// in each voxel's position, and a step is kept only if it raises the measure and folds nothing.

#include <memory>

#include "core/methods/registration/backend.hpp"
#include "core/task/context.hpp"

namespace tessera::registration {

/// The linear map that is found before the flow.
enum class Start : std::uint8_t { none, rigid, affine, shift, automatic };

/// What is not given is chosen from the images; see plan.hpp and choice.hpp. The defaults are the paper's method.
struct Params {
  Force force = Force::mutual_information;
  Start start = Start::rigid;
  bool centre = false;  ///< First put the centres of mass together, wherever the headers place the images.
  std::optional<double> smoothing{};  ///< In world units.
  std::optional<int> levels{}, bins{};
  /// The most at the finest level; coarser ones get 1.6 times as many. With 0 there is no flow, and the linear map is
  /// found at full resolution.
  std::optional<int> steps{};
  Image mask{};                     ///< On the fixed grid: only where it is not 0 are the images compared.
  std::optional<Affine> initial{};  ///< From fixed to moving points, in place of what the headers say.
  /// Whether each image flows onto the other, and the mean of both maps is taken. That measures change without bias.
  std::optional<bool> symmetric{};
  bool thorough = false;  ///< Goes on with ever shorter steps, which a change of a small part of a voxel needs.
};

struct Result {
  /// On the fixed grid. The displacement is in world units, such that fixed point + vector = moving point, and has two
  /// components if the images lie in a plane of constant z.
  Maps maps;
  Affine linear;  ///< From fixed to moving points; the displacement includes it.
  double mi_before = 0, mi_after = 0;
  int steps = 0, regriddings = 0;
  Params used;
  std::string doubt{};      ///< Why the map should not be trusted, or nothing.
  bool left_alone = false;  ///< Nothing better than the start was found, so the map is the start.
};

using BackendFactory = std::unique_ptr<Backend> (*)(Context&);
std::unique_ptr<Backend> cpu_backend(Context& context);

/// Compares the first channels. Throws Error for images that cannot be compared.
Result register_images(const Image& fixed, const Image& moving, const Params& params, Context& context,
                       BackendFactory backend = cpu_backend);

}  // namespace tessera::registration
