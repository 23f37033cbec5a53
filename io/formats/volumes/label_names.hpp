// Names and colours for labels in formats that have no room for them.
#pragma once

#include "core/labels/labels.hpp"
#include "io/file/destination.hpp"

namespace tessera::io {

/// Writes the `name_tables_of` a label image as its companions, or its private ones if another image has those. Labels
/// without names get none, unless they would then be read with the names of others: then theirs are empty.
/// Tables of the user's stay if they give the same names. Otherwise they are an Error.
void write_label_names(const Labels& labels, const Destination& image);

/// For whole numbers that are not known to be labels: writes empty tables if they would be read with others' names.
void shut_out_label_names(const Image& values, const Destination& image);

/// The names of `labels` in a table, or in a list as ITK-SNAP, Slicer or FreeSurfer writes it. Throws Error if the
/// file has none.
std::vector<SegmentName> read_label_names(const Path& table, const Image& labels);

struct NamesBeside {
  std::vector<SegmentName> segments{};
  std::vector<Path> tables{};  ///< The files that name the image's labels, also those that another went before.
  std::vector<std::string> warnings{};
};

/// The names in such a file that is called like the image at `path`, if there is one.
NamesBeside label_names_beside(const Path& path, const Image& image);

}  // namespace tessera::io
