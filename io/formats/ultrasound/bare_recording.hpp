#pragma once

// Channel data from bare arrays, by what its file says and what the user adds.

#include "core/image/recording.hpp"
#include "core/task/source.hpp"
#include "io/formats/ultrasound/arrays.hpp"

namespace tessera::io {

/// A file that does not say enough. Its message lists the flags that are missing.
struct Undescribed : FileError {
  using FileError::FileError;
};

/// The names of the arrays that may be the samples, from the largest.
std::vector<std::string> sample_arrays(const Arrays& arrays);

/// `given`, filled up with what the file says of the array that it names, or else of the largest.
OpenOptions completed(const Arrays& arrays, const OpenOptions& given);

/// The names of the options that are still needed.
std::vector<std::string> missing_options(const Arrays& arrays, const OpenOptions& given);

/// `origin` is for messages. Throws Undescribed if options are missing, and Error if they do not fit the samples.
Recording recording_of(const Arrays& arrays, const OpenOptions& given, const Path& origin);

}  // namespace tessera::io
