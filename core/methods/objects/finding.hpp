// The objects that a task works on: those that it is given, or else segments of its own.
#pragma once

#include "core/methods/multires/multires.hpp"
#include "core/methods/objects/objects.hpp"
#include "core/network/runtime.hpp"

namespace tessera::objects {

/// The code of one device for segmenting and measuring.
struct Engines {
  multires::BackendFactory segmenter = multires::cpu_backend;
  Measurer measurer = measure_on_cpu;
  network::Runtime* networks = nullptr;  ///< Only deep features need them.

  Device device() const { return measurer == measure_on_cpu ? Device::cpu : Device::gpu; }
  Engines on_cpu() const { return {.networks = networks}; }
};

/// What decides the objects and their measures besides the image. What is empty is chosen from the image.
struct Settings {
  std::optional<double> scale{};
  std::vector<double> weights{};
  std::optional<Interval> grey_range{};
  bool deep = false;  ///< The measures include deep features.
};

struct Found {
  Measured measured;
  Settings used;  ///< It has no scale if the objects were given without one.
  std::vector<std::string> warnings{};
};

/// `objects` and `scale`, of which at most one may be set, and `features`.
std::vector<Parameter> finding_parameters();

inline bool asks_for_deep_features(const Arguments& arguments) {
  return arguments.get<std::string>("features") == "deep";
}

/// For a task that needs deep features whenever `are_needed` says so.
NetworkUse deep_feature_use(Engines engines, const std::function<bool(const Arguments&)>& are_needed);

/// Measures `given`, or without them segments more finely than `multires` would, since a class can join objects but not
/// part them. Throws Error for a volume without objects.
Found find_and_measure(const Image& image, const std::optional<NamedData>& given, const Settings& settings,
                       Engines engines, Context& context);

}  // namespace tessera::objects
