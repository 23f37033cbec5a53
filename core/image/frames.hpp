// Images with several frames: taking them apart, putting them together, and their times.
#pragma once

#include <functional>

#include "core/base/table.hpp"
#include "core/image/image.hpp"

namespace tessera {

/// Images of one size and number of channels as the frames of one, with the first's geometry and metadata. If their
/// sample types differ it has the widest.
Image as_frames(const std::vector<Image>& frames);
/// What `change` makes of each frame, as the frames of one image with the times of `image`.
Image for_each_frame(const Image& image, const std::function<Image(const Image&)>& change);
/// That frame of an image with several; one with a single frame stands for all.
inline Image frame_for(const Image& image, int frame) { return image.frames() > 1 ? image.frame(frame) : image; }
/// Gives a result the times of the series that it was made from, frame for frame.
void inherit_times(Image& result, const Image& series);

/// A volume's slices as the frames of a 2D image. Throws Error unless it has several slices and one frame.
Image with_time_axis(const Image& volume);

/// Throws Error, with both numbers, unless labels or a mask have one frame, or as many as their image.
void require_frames_fit(const std::string& name, int frames, int frames_of_image, const std::string& remedy = {});

/// When each frame was taken, in seconds. Empty if the file does not tell.
std::vector<double> frame_seconds(const Image& image);
/// The columns that place the rows of a table with one for each frame: its number, counted from `first_number`, and its
/// time or date if that is known. Dates are words, with years as their values to plot by.
Table frame_columns(const Image& image, int first_number);

}  // namespace tessera
