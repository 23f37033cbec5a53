// Labels from files, which have to find the image that they belong to.
#pragma once

#include "io/formats/open.hpp"
#include "ui/workflows/files.hpp"

namespace tessera::ui {

/// Reads labels or contours onto the image on show.
void add_labels(Model& model, Files& files, const QString& path);

/// Lays a segmentation over its series: the open one, else the one beside its file, which is opened first. With
/// neither it is shown alone.
void place_segments(Model& model, Files& files, const NamedData& segments, const QString& path);

/// The same for contours, which are filled on that series' grid, and for features, which go onto the image on show.
void place_contours(Model& model, Files& files, const io::ImageEntry& contours, const QString& path);

}  // namespace tessera::ui
