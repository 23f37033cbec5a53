#pragma once

#include "core/methods/change/pairing.hpp"
#include "core/task/task.hpp"

namespace tessera::change {

struct Engines {
  registration::BackendFactory registrar = registration::cpu_backend;
  objects::Engines objects{};
};

Task task(Engines on_gpu);

}  // namespace tessera::change
