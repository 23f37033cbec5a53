#pragma once

#include "core/task/context.hpp"
#include "io/path.hpp"

namespace tessera::io {

bool is_hdf5(const Path& path);

/// Plane-wave channel data in UFF or PICMUS layout, as a picture at the nominal speed with its recording attached.
Image read_channel_data(const Path& path, Context& context);

}  // namespace tessera::io
