#pragma once

#include "core/methods/brain/finding.hpp"
#include "core/methods/brain/tissues.hpp"
#include "core/methods/brain/voting.hpp"

namespace tessera::brain {

/// The steps for the device of `Loops`.
template <class Loops>
Steps steps_on() {
  return {find_brain<Loops>, measure_tissues<Loops>, cut_out<Loops>, vote<Loops>};
}

}  // namespace tessera::brain
