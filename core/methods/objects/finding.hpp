// The objects that a task works on: those that it is given, or else segments of its own.
#pragma once

#include "core/methods/multires/multires.hpp"
#include "core/methods/objects/objects.hpp"
#include "core/task/parameter.hpp"

namespace tessera::objects {

/// The code of one device for segmenting and measuring.
struct Engines {
  multires::BackendFactory segmenter = multires::cpu_backend;
  Measurer measurer = measure_on_cpu;
};

/// What decides the objects and their measures besides the image. What is empty is chosen from the image.
struct Settings {
  std::optional<double> scale{};
  std::vector<double> weights{};
  std::optional<Interval> grey_range{};
};

struct Found {
  Measured measured;
  Settings used;  ///< It has no scale if the objects were given without one.
};

/// `objects` and `scale`, of which at most one may be set.
std::vector<Parameter> finding_parameters();

/// Measures `given`, or without them segments more finely than `multires` would, since a class can join objects but not
/// part them. Throws Error for a volume without objects.
Found find_and_measure(const Image& image, const std::optional<NamedData>& given, const Settings& settings,
                       Engines engines, Context& context);

}  // namespace tessera::objects
