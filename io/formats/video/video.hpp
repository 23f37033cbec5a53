// Cines in MP4, QuickTime and AVI files.
#pragma once

#include "core/image/image.hpp"
#include "core/task/context.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

bool is_video_name(const Path& path);

/// Every frame of the first video stream, upright, with its time. It is grey unless it has colour, and has no scale.
///
/// FFmpeg's programs do the decoding: those beside Tessera's libraries, or else those on the PATH. As libraries they
/// would slow the start of every command.
Image read_video(const Path& path, Context& context);

}  // namespace tessera::io
