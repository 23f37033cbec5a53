#pragma once

#include "core/catalogue.hpp"

namespace tessera {

/// Every task, bound to its CPU and GPU code, and every sample.
const Catalogue& catalogue();

/// Throws UsageError if there is no task of that name.
const Task& task_named(const std::string& name);

}  // namespace tessera
