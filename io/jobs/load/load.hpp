// From a job's sources to the data of a request.
#pragma once

#include "io/jobs/load/large_scene.hpp"

namespace tessera::io {

/// The data of a source in memory, a layer of saved work, or all of the image in a file.
/// A source that is `reused` is read only once for each cache.
NamedData load_whole(const Source& source, Context& context);

/// The job's first input. Of a scene in a file, only its box.
NamedData load_first_input(const Job& job, const std::optional<LargeScene>& scene, Context& context);

/// The data of a parameter, for the input that it belongs to.
Data load_argument(const Parameter& parameter, const Source& source, const Image& input, Context& context);

/// Checks the arguments, loads all data, and reprojects it into the first input's coordinate system.
Request load_request(const Job& job, const std::optional<LargeScene>& scene, Context& context);

}  // namespace tessera::io
