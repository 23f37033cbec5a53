// A first input of which a job reads only a part, or a strip at a time.
#pragma once

#include "core/task/job.hpp"
#include "io/formats/common/image_entry.hpp"

namespace tessera::io {

/// A large raster, with the box of it that the task will look at.
struct LargeScene {
  ImageEntry found;
  Image outline;
  Box box;
};

/// The job's first input, if that is a raster of over four million pixels in all its dates. Of a file it reads only the
/// header.
std::optional<LargeScene> find_large_scene(const Job& job, Context& context);

/// The same, but nothing if the task needs all of it at once.
std::optional<LargeScene> scene_in_parts(const Job& job, Context& context);

}  // namespace tessera::io
