#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/task/context.hpp"
#include "core/task/parameter.hpp"
#include "io/path.hpp"

namespace tessera::io {

struct OpenOptions {
  std::string series{};              ///< DICOM: a Series Instance UID.
  int image = 0;                     ///< Among those that are found, from 1; 0 leaves the choice open.
  std::optional<int> frame{};        ///< From 0.
  std::vector<std::string> bands{};  ///< Rasters: names, or numbers from 1.
  std::vector<Path> stack{};         ///< Rasters: files whose bands follow those of the first.
  std::optional<double> no_data{};   ///< Rasters: pixels with this value in every band have no data.
  bool as_labels = false;            ///< Rasters: a colour table is left unapplied.
};

/// An image that has been found but not yet read.
struct Found {
  std::string name;  ///< For a layer list or a chooser.
  std::string series_uid;
  std::function<Image(Context&)> read;
  std::vector<std::string> bands{};  ///< All that there are to choose from; a name may be empty.
  // What can be told without reading it all, for a chooser.
  Metadata about{};
  std::string size{};
  std::function<Image(Context&)> read_middle{};
  std::shared_ptr<const std::vector<std::string>>
      skipped{};  ///< The files of its folder that are in no image, each with the reason.
};

/// The images in a file, a folder or a zip. One file of a DICOM series stands for the series.
/// Throws an Error that names the path if there are none.
std::vector<Found> find_images(const Path& path, Context& context, const OpenOptions& options = {});

/// The one image at `path`. Where there are several, `options.series` must choose.
NamedImage open_image(const Path& path, Context& context, const OpenOptions& options = {});

bool holds_only_polygons(const Path& path);

/// Labels or a mask for the image `like`: an image file on its own grid, or polygons drawn onto that of `like`.
NamedImage open_labels(const Path& path, const Image& like, Context& context);

}  // namespace tessera::io
