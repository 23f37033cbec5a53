// Holds what goes into a task, and what comes out, to its declaration.
#pragma once

#include "core/task/task.hpp"

namespace tessera {

/// The request as `run_over_frames` takes it: inputs of the declared kinds, frames that agree, and complete arguments.
/// Throws UsageError or Error, naming the input or parameter, for what does not suit.
Request checked_request(const Task& task, const Request& given, std::vector<std::string>& warnings, Context& context);

/// Puts the products in the order of the task's outputs. Throws Error unless they are what those declare.
void check_products(const Task& task, const Purpose& purpose, std::vector<Product>& products);

}  // namespace tessera
