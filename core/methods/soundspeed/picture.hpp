#pragma once

#include "core/methods/soundspeed/medium.hpp"
#include "core/methods/soundspeed/scan.hpp"

namespace tessera::soundspeed {

/// The picture of a scan in a medium, from its sweep at `speeds`. Each depth is taken from the frame that focuses it
/// best, and its echoes are put where they really come from.
Image true_picture(const Scan& scan, const Image& sweep, const std::vector<double>& speeds, const Medium& medium,
                   double f_number);

}  // namespace tessera::soundspeed
