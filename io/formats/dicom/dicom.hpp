#pragma once

#include "core/image/provenance.hpp"
#include "io/formats/common/image_entry.hpp"

namespace tessera::io {

/// Whether the file has DICOM's "DICM" after its preamble.
bool has_dicom_marker(const Path& path);

/// Whether it is a file of contours for radiotherapy (RTSTRUCT).
bool is_structure_set(const Path& path);

/// An RTSTRUCT file, whose structures become labels with their ROI numbers. `read_on` draws them on a given image.
/// `read` draws them on their series if that is in the file's folder, and otherwise on a grid of their own.
ImageEntry find_structure_set(const Path& path);

/// The images that some files make up, and after them the structure sets, which have `read_on`. Each file that is left
/// out gets a line in `skipped`.
std::vector<ImageEntry> find_dicom(const std::vector<Path>& files, std::vector<std::string>& skipped, Context& context);

/// The image that a file belongs to, with the rest of it from the same folder.
std::vector<ImageEntry> find_dicom_series(const Path& path, Context& context);

/// The patient and the frame of reference in a header that was kept.
Identity identity_in(const Provenance& provenance);

struct TagRow {
  int depth = 0;
  std::string tag, name, value;
};

/// Every tag of the header, with those inside sequences after their sequence.
std::vector<TagRow> list_tags(const Provenance& provenance);

}  // namespace tessera::io
