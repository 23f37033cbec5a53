// Separates touching objects by a marker-controlled watershed.
//
// Each kind of image gives a surface on which every object is a hill, a rule for which of its peaks are tops, and a
// foreground. The watershed of the inverted surface is then cut by those tops.
#pragma once

#include "core/methods/filter/filter.hpp"
#include "core/methods/watershed/watershed.hpp"

namespace tessera::instances {

struct Engines {
  filter::Filterer filterer = filter::filter_on_cpu;
  watershed::BackendFactory watershed = watershed::cpu_backend;
};

/// Lengths are in the unit of `voxel_sides`.
struct Params {
  std::optional<double> size{};       ///< A usual object's diameter.
  std::optional<double> min_value{};  ///< Below this there is no object.
  bool dark = false;                  ///< The objects are darker than their ground.
};

/// What the objects are found in.
enum class Scene : std::uint8_t { canopy_heights, greenness, ndvi, mask, band };

struct Instance {
  Voxel top;
  float value = 0;  ///< At the top.
  std::int64_t pixels = 0;
};

struct Result {
  Image labels;                     ///< uint32, numbered by their tops from north to south.
  std::vector<Instance> instances;  ///< By label - 1.
  Scene scene = Scene::band;
  std::optional<double> size{};  ///< As given or found. The trees of a canopy model each have their own.
  double min_value = 0;
  std::string doubt{};
};

/// For a 2D image. The result is the same on every device.
Result separate(const Image& image, const Params& params, Engines engines, Context& context);

}  // namespace tessera::instances
