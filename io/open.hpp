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
  std::vector<Path> stack{};         ///< Files whose bands follow those of the first; for a scan, other contrasts.
  std::optional<double> no_data{};   ///< Voxels with this value have no data.
  bool as_labels = false;            ///< Rasters: a colour table is left unapplied.
  Path names{};                      ///< For labels: a table of their names.
  std::string units{};               ///< "suv" turns PET into standardised uptake values.
  bool structure_sets = false;       ///< In a folder of images, they are found too.
};

/// The options as the command line spells them, each flag followed by one value.
std::vector<std::string> flags_for(const OpenOptions& options);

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
  /// The files of its folder that are in no image, each with the reason.
  std::shared_ptr<const std::vector<std::string>> skipped{};
  /// For channel data, of which `read` forms a picture: the recording itself.
  std::function<Recording()> read_recording{};
  /// For contours, which have no grid of their own: labels on that of an image.
  std::function<Image(const Image& like, Context&)> read_on{};

  /// The recording if it is one, and otherwise the image.
  Data read_data(Context& context) const { return read_recording ? Data(read_recording()) : Data(read(context)); }
};

/// The images in a file, a folder or a zip. One file of a DICOM series stands for the series.
/// Throws an Error that names the path if there are none.
std::vector<Found> find_images(const Path& path, Context& context, const OpenOptions& options = {});

/// The one image at `path`. Where there are several, `options.series` must choose.
NamedImage open_image(const Path& path, Context& context, const OpenOptions& options = {});

/// The same, but channel data comes as a Recording, and no picture is formed.
NamedData open_data(const Path& path, Context& context, const OpenOptions& options = {});

bool holds_only_polygons(const Path& path);

/// Labels or a mask for the image `like`: an image file on its own grid, or polygons or contours drawn onto that of
/// `like`.
NamedImage open_labels(const Path& path, const Image& like, Context& context, const OpenOptions& options = {});

}  // namespace tessera::io
