// Labels from files, which have to find the image that they belong to.
#pragma once

#include "io/formats/open.hpp"
#include "ui/workflows/files.hpp"

namespace tessera::ui {

/// Whether the user has named a file, or it was only found beside its image.
enum class Asked : std::uint8_t { no, yes };

/// Reads labels or contours onto the image on show, unless that has them already just as they are. Those that nobody
/// asked for are left out, with a warning, if they do not fit.
void add_labels(Model& model, Files& files, const QString& path, Asked asked = Asked::yes);

/// Lays a segmentation over its series: the open one, else the one beside its file, which is opened first. With
/// neither it is shown alone.
void place_segments(Model& model, Files& files, const NamedData& segments, const QString& path);

/// The same for contours, which are filled on that series' grid, and for features, which go onto the image on show.
void place_contours(Model& model, Files& files, const io::ImageEntry& contours, const QString& path);

}  // namespace tessera::ui
