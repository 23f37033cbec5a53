#pragma once

#include <functional>
#include <string>

#include "core/image/image.hpp"

namespace tessera {

/// A generated image with the labels that it was drawn from. It is the same on every call.
struct Phantom {
  Image image;
  Image truth;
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

}  // namespace tessera
