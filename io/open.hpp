#pragma once

#include <functional>
#include <vector>

#include "core/task/context.hpp"
#include "core/task/parameter.hpp"
#include "io/path.hpp"

namespace tessera::io {

/// An image that has been found but not yet read.
struct Found {
  std::string name;  ///< For a layer list or a chooser.
  std::string series_uid;
  std::function<Image(Context&)> read;
};

/// The images in a file or a folder. One file of a DICOM series stands for the series.
/// Throws an Error that names the path if there are none.
std::vector<Found> find_images(const Path& path, Context& context);

/// Those of `found` with this Series Instance UID, or all if it is empty. Throws Error if there are none.
std::vector<Found> of_series(std::vector<Found> found, const Path& path, const std::string& series_uid);

/// The one image at `path`. Where there are several, `series_uid` must choose.
NamedImage open_image(const Path& path, Context& context, const std::string& series_uid = {});

}  // namespace tessera::io
