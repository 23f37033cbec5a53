#pragma once

#include "core/network/runtime.hpp"

namespace tessera::io {

/// The program's runtime for networks. Nothing is loaded until one is opened.
network::Runtime& networks();

/// From now on, a network whose weights are missing is an error. Until then they are fetched, with a line on the
/// standard error that says so. It is for a program that asks its user first.
void stop_fetching_unasked();

}  // namespace tessera::io
