// Which files of a folder are scans, and which are the labels of those, as far as their names tell.
#pragma once

#include "io/jobs/cases/case.hpp"

namespace tessera::io {

/// A case for each image file and each folder of DICOM, down to four folders deep, in natural order. Folders of results
/// are passed over. Labels go to the scan whose path has the same words, apart from such as `seg` and `images`. Failing
/// that, to the one whose words begin theirs; to the few whose words theirs begin, which become one case; or to the
/// only scan in their folder. A DICOM segmentation goes to its series.
std::vector<Case> cases_in_folder(const Path& folder, Context& context);

/// The case that a file is the scan or the labels of, among the files beside it and in the twin of an `images` or
/// `labels` folder. Nothing unless it has one scan and some labels.
std::optional<Case> case_around(const Path& file, Context& context);

/// Where labels go for a case that has none: beside its scan, under a name that pairs with that.
Path new_labels_for(const Case& one, const Image& scan);

/// For new labels in a folder of labels, such as `masks`: another file there of the same format. Otherwise nothing.
Path example_for(const Path& labels);

}  // namespace tessera::io
