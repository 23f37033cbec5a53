#pragma once

// From a scan of a head to the volumes of its tissues, with no template. docs/brain.md gives the method.

#include "core/methods/bcfcm/bcfcm.hpp"
#include "core/methods/brain/steps.hpp"
#include "core/methods/registration/fluid.hpp"

namespace tessera::brain {

/// The back ends of one device.
struct Engines {
  Steps steps;
  watershed::BackendFactory watershed;
  bcfcm::BackendFactory bcfcm;
  registration::BackendFactory fluid;
};

Engines cpu_engines();

/// A scan of a head or a brain, and labels up to 65,535 that lie on it in the world.
struct Atlas {
  std::string name;
  Image image, labels;
};

struct Params {
  Image mask{};                        ///< On the scan's grid: the brain, if it is known.
  std::optional<Contrast> contrast{};  ///< Otherwise it is recognised.
  std::vector<Atlas> atlases{};
};

struct Result {
  Image mask, labels;  ///< uint8. The labels are 1 for fluid, 2 for grey and 3 for white matter.
  Image corrected, bias;
  Image regions;                           ///< uint16, if there are atlases.
  TissueFractions tissue_ml{};             ///< Together they fill the mask.
  std::vector<TissueFractions> region_ml;  ///< By label.
  MaskQcMetrics qc;
  Contrast contrast = Contrast::t1;
  double field_span = 1;
  std::string doubt;  ///< Why the volumes should not be trusted, or nothing.
};

/// Why `analyse` cannot take an image, or nothing if it can.
std::string objection_to(const Image& scan);

/// Throws Error for a scan or an atlas that it cannot take, or that is empty. Anything else gives a result, in doubt
/// if need be.
Result analyse(const Image& scan, const Params& params, Context& context, const Engines& engines = cpu_engines());

}  // namespace tessera::brain
