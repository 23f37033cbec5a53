// The names of labels and the diffusion gradients that lie in files beside a volume.
#pragma once

#include "io/file/destination.hpp"
#include "io/formats/common/image_entry.hpp"

namespace tessera::io {

/// The volume that `read` gives, with what those files say.
ImageEntry with_side_tables(const Path& path, const std::function<Image(Context&)>& read);

/// Has `write` make the volume, and writes those files with it. `labels` are those that the image holds, or null.
void write_with_side_tables(const Image& image, const Labels* labels, const Destination& to,
                            const std::function<void(const Destination&)>& write);

}  // namespace tessera::io
