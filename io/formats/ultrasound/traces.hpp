#pragma once

// Puts the samples of a bare array in a recording's order: time, elements, waves and frames.

#include "io/formats/ultrasound/acquisition.hpp"

namespace tessera::io {

/// Whether the samples are a list of traces whose senders and receivers are named.
bool is_trace_list(const NamedArray& samples, const Acquisition& acquisition);

/// The full matrix of such a list. A pair that is missing gets the trace of the pair that runs the other way.
Image full_matrix(const NamedArray& samples, const Acquisition& acquisition);

/// Time is the array's longest axis, or its fastest if that is long. The elements' axis is next to it, and the others
/// hold `waves` waves and any frames. With `waves` 0, the next axis is taken for them.
/// Throws Error if no axis fits that many waves.
Image arranged(const NamedArray& samples, int waves);

/// Whether each element seems to have fired in turn. Then a trace is the same with sender and receiver swapped.
bool is_reciprocal(const Image& samples);

}  // namespace tessera::io
