#pragma once

#include "core/methods/visits/visits.hpp"
#include "core/task/task.hpp"

namespace tessera::recist {

Task task(visits::Engines (*gpu_engines)());

}  // namespace tessera::recist
