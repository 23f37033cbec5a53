// What the reader of a format gives.
#pragma once

#include <functional>

#include "core/image/crop.hpp"
#include "core/task/context.hpp"
#include "core/task/source.hpp"
#include "io/file/path.hpp"

namespace tessera::io {

/// A box of a scene, to be read at this size: its own, or a smaller one for an overview.
struct ReadRegion {
  Box box;
  Extent size = box.size;
  std::vector<int> frames{};  ///< Of a dated series: only these, unless there are none.
};

struct VectorLayer {
  std::string name;
  std::string kind;  ///< "points", "lines" or "polygons", by the first feature.
  std::int64_t features = 0;
  std::vector<std::string> fields{};
};

/// An image that has been found but not yet read.
struct ImageEntry {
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
  /// For contours and features, which have no grid of their own: labels on that of an image.
  std::function<Image(const Image& like, Context&)> read_on{};
  std::optional<VectorLayer> features{};

  /// For a raster of one plane or a dated series: its size, place, bands and dates without any samples, and a part of
  /// it alone.
  std::function<Image()> outline{};
  std::function<Image(const ReadRegion&, Context&)> read_part{};

  bool has_palette = false;  ///< Its bands are the colours that its one band of numbers stands for.

  /// For a layer of saved work that is more than an image: what it holds. For labels also the image that they are of.
  std::shared_ptr<const Data> saved{};
  std::shared_ptr<const Image> belongs_to{};
  Path file{};                ///< For DICOM: the first of its files.
  std::string source_name{};  ///< Of the image that a layer lies on.

  /// The recording or the layer's data if it is one of those, and otherwise the image.
  Data read_data(Context& context) const {
    if (saved) return *saved;
    return read_recording ? Data(read_recording()) : Data(read(context));
  }
};

/// Adds to the files that an image was read from.
void note_file(Lineage& lineage, const Path& path);

/// The files in a folder, sorted, without Tessera's hidden records and earlier versions. Folders that may not be read
/// are passed over.
std::vector<Path> files_in_folder(const Path& folder, bool recursive);

/// The contents of a file, such as rules or a model.
Text open_text(const Path& path);

}  // namespace tessera::io
