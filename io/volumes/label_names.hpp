// Names and colours for labels in formats that have no room for them.
#pragma once

#include "core/labels/labels.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {

/// Writes the `name_tables_of` a label image as its companions, if the labels have names. Tables of the user's stay if
/// they give the same names. Otherwise they are an Error, since they would be taken for those of the new labels.
void write_label_names(const Labels& labels, const Destination& image);

/// The names of `labels` in a CSV table, or in a list as ITK-SNAP, Slicer or FreeSurfer writes it. Throws Error if the
/// file has none.
std::vector<SegmentName> read_label_names(const Path& table, const Image& labels);

struct NamesBeside {
  std::vector<SegmentName> segments{};
  std::vector<Path> tables{};  ///< The files that name the image's labels, also those that another went before.
};

/// The names in such a file that is called like the image at `path`, if there is one.
NamesBeside label_names_beside(const Path& path, const Image& image);

}  // namespace tessera::io
