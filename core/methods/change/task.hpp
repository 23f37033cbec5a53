#pragma once

#include "core/methods/calculate/calculate.hpp"
#include "core/methods/change/pairing.hpp"
#include "core/methods/filter/filter.hpp"
#include "core/methods/visits/visits.hpp"
#include "core/task/task.hpp"

namespace tessera::change {

struct Engines {
  registration::BackendFactory registrar = registration::cpu_backend;
  objects::Engines objects{};
  visits::Engines (*visits)() = visits::cpu_engines;
  calculate::Engines (*calculator)() = calculate::cpu_engines;
  filter::Filterer filterer = filter::filter_on_cpu;
};

/// For two dates of a scene, or two visits of a patient. It has its own box and mask.
Task task(Engines on_gpu);

}  // namespace tessera::change
