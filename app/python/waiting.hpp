#pragma once

#include "app/python/item.hpp"
#include "core/task/context.hpp"

namespace tessera::python {

/// Runs `work` on a thread of its own while this one lets go of the interpreter. Meanwhile it calls `progress`, unless
/// that is None, with the stage and the fraction. Ctrl+C or an exception from that stops the work, and is then raised.
void wait_for(const std::function<void(Context&)>& work, const nb::object& progress);

}  // namespace tessera::python
