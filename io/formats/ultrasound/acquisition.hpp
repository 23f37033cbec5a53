#pragma once

// What the small arrays beside channel data say of how it was taken, by the names of MUST (Garcia 2021), of Bristol's
// BRAIN and of Synaptus (Skjelvareid 2022).

#include "core/task/source.hpp"
#include "io/formats/ultrasound/arrays.hpp"

namespace tessera::io {

struct Acquisition {
  OpenOptions stated{};               ///< As the flags would give it.
  const NamedArray* firing_delays{};  ///< In seconds, by element and then wave; NaN for an element that is silent.
  const NamedArray *senders{}, *receivers{};  ///< For a list of traces: the elements of each, from 1.
  double firing_rate = 0;                     ///< In Hz, if it is known.
};

/// What `arrays` say about one of them, the `samples`. The result points into `arrays`.
Acquisition acquisition_of(const NamedArray& samples, const Arrays& arrays);

}  // namespace tessera::io
