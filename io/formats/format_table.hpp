// Every format, once. Opening, saving, the dialogs, the help, `doctor` and the checks of a name all go by this table.
#pragma once

#include "io/file/destination.hpp"
#include "io/formats/common/image_entry.hpp"
#include "io/formats/raster/raster.hpp"

namespace tessera::io {

/// The images that some formats need besides the data.
struct Setting {
  Image measured{};                 ///< Tables and polygons carry its means and deviations.
  Image source{};                   ///< DICOM is derived from its series.
  bool brief = false;               ///< Tables leave out the labels' details, which take longer than most methods.
  Generalisation generalisation{};  ///< Of polygons.
  bool whole_scene = false;         ///< If the source is a window of a scene, a GeoTIFF gets that scene's grid.
  int first_frame_number = 0;       ///< In tables.
};

/// What a writer is given.
struct Content {
  const std::string& name;
  const Image& image;
  const Labels* labels;  ///< Null, unless the image is that of these labels.
  const Setting& setting;
  const std::stop_token& stop;
};

enum class Family : std::uint8_t {
  volume,    ///< One file for a scan, with any names of labels and gradients in files beside it.
  raster,    ///< What GDAL reads as pixels.
  polygons,  ///< Outlines of labels in one plane.
  dicom,
  surface,
  table,
  picture,
  own,  ///< What only Tessera reads.
  other,
};

/// One way of writing images or labels, chosen by the extension of the file's name.
struct Writer {
  std::string title;
  std::vector<std::string> extensions;  ///< The first is the usual one. "/" stands for a name that ends in that.
  Family family = Family::other;
  void (*write)(const Content&, const Destination&) = nullptr;
  bool labels_only = false;
  bool segments = false;   ///< Labels that overlap each stay whole.
  bool one_frame = false;  ///< It cannot hold several. A picture shows the first.

  bool is_folder() const { return extensions.back() == "/"; }
  bool takes(bool labels) const { return labels || !labels_only; }
};

struct Format {
  std::string name;
  Family family = Family::other;
  std::vector<std::string> patterns{};  ///< For a dialog's list of files. A format that is not read has none.
  /// Whether a file is one, by its name or its contents.
  bool (*recognises)(const Path&, const OpenOptions&) = nullptr;
  /// Lists the images of such a file. Throws Error if there are none.
  std::vector<ImageEntry> (*find)(const Path&, const OpenOptions&, Context&) = nullptr;
  std::vector<Writer> writers{};
  /// Several threads may read its files at once. The libraries behind some others have one state for all.
  bool reentrant = false;
};

/// In the order in which they are tried on a file.
const std::vector<Format>& formats();

/// The first that has a pattern for this name, or null. The file is not looked at.
const Format* format_named_like(const Path& path);

/// Whether, by its name, it is a file of a reentrant format.
bool is_reentrant(const Path& path);

std::vector<const Writer*> writers();

/// The one with the longest extension that the name ends in. Throws UsageError, listing all, if there is none.
const Writer& writer_for(const Path& path);
/// The same, or null.
const Writer* find_writer(const Path& path);

/// The usual one of each writer of a family.
std::vector<std::string> extensions_of(Family family);

/// The whole of the writer's extension as the name spells it, such as ".nii.gz".
std::string extension_of(const Path& path);

/// ".nii.gz, .nii, ...; for labels also .csv, ...", for help and messages.
std::string writable_text();

}  // namespace tessera::io
