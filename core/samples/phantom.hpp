#pragma once

#include <functional>
#include <string>

#include "core/task/parameter.hpp"

namespace tessera {

/// A generated image with the labels that it was drawn from. It is the same on every call.
struct Phantom {
  Image image;
  Image truth;
  std::vector<Seed> seeds{};             ///< Placed for region growing to start from.
  Image partner{}, partner_truth{};      ///< For registration: the moving image.
  std::optional<Recording> recording{};  ///< In place of the image.

  /// What a task takes.
  Data input() const { return recording ? Data(*recording) : Data(image); }
};

/// A phantom as the programs offer it.
struct Sample {
  std::string name, title, description;
  std::string task;  ///< The one to try on it first.
  std::function<Phantom()> make;
};

/// A skull-stripped T1 brain, 180 mm long, under a field of about 0.8 to 1.2 with Rician noise of 3%.
/// The truth is 1 for fluid, 2 for grey matter and 3 for white matter.
Phantom brain_phantom(double spacing_mm = 1);

/// The same brain inside a skull and a scalp, on a neck, with noise in the air too.
Phantom head_phantom(double spacing_mm = 1);

/// That head at a later visit: moved by 3 mm, and 1% shorter each way, so that every tissue has lost 2.9% of its
/// volume.
Image later_head(double spacing_mm = 1);

/// The brain, and as its partner a T2-like scan of it that is shifted, turned by 6 degrees and bent by up to 7 mm.
Phantom pair_phantom(double spacing_mm = 1.5);

/// A contrast-enhanced CT of a torso, 320 mm wide, in Hounsfield units with noise of 12.
/// The truth is 1 for bone, 2 for arteries and kidneys, 3 for the lungs and 4 for the liver; the first three have
/// seeds.
Phantom torso_phantom(double spacing_mm = 1.25);

/// Farmland with a river, woods, a road and a village, in red, green, blue and near infrared at 1 m in UTM zone 33.
/// The truth gives each field, wood and roof a number of its own.
Phantom landscape_phantom(Extent size = {1536, 1024, 1});

}  // namespace tessera
