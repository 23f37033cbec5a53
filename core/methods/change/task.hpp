#pragma once

#include "core/methods/change/pairing.hpp"
#include "core/task/task.hpp"

namespace tessera::change {

struct Engines {
  fluid::BackendFactory registrar = fluid::cpu_backend;
  objects::Engines objects{};
};

Task task(Engines on_gpu);

}  // namespace tessera::change
