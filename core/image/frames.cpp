#include "core/image/frames.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/compute/host_loops.hpp"
#include "core/image/dates.hpp"
#include "core/image/parts.hpp"

namespace tessera {
namespace {

Image in_sample_type(SampleType type, const Image& image) {
  if (image.type() == type) return image;
  Image wider(type, image.size(), image.geometry(), image.channels());
  wider.metadata() = image.metadata();
  if (image.validity()) wider.set_validity(*image.validity());
  with_sample_type(type, [&]<class To>(To) {
    with_sample_type(image.type(), [&]<class From>(From) {
      std::ranges::transform(image.samples<From>(), wider.writable<To>().begin(),
                             [](From sample) { return static_cast<To>(sample); });
    });
  });
  return wider;
}

Column date_column(const std::vector<Day>& dates) {
  constexpr double days_in_year = 365.2425;
  Column column{"date", {}};
  for (const Day day : dates) {
    column.values.push_back(1970 + day / days_in_year);
    column.words.push_back(date_text(day));
  }
  return column;
}

}  // namespace

Image as_frames(const std::vector<Image>& frames) {
  if (frames.size() == 1) return frames[0];
  const SampleType widest = std::ranges::max(frames, {}, &Image::type).type();
  std::vector<Image> alike;
  for (const Image& frame : frames) alike.push_back(in_sample_type(widest, frame));
  compute::HostLoops loops;
  return compute::as_frames(loops, alike);
}

Image for_each_frame(const Image& image, const std::function<Image(const Image&)>& change) {
  if (image.frames() == 1) return change(image);
  std::vector<Image> frames;
  for (int frame = 0; frame < image.frames(); ++frame) frames.push_back(change(image.frame(frame)));
  Image all = as_frames(frames);
  inherit_times(all, image);
  return all;
}

void inherit_times(Image& result, const Image& series) {
  static_cast<Timeline&>(result.metadata()) = series.metadata();
}

Image with_time_axis(const Image& volume) {
  if (volume.frames() > 1)
    throw Error(text("its third axis cannot be time, since it has {} frames already", volume.frames()));
  if (volume.size().z == 1) throw Error("it has no third axis to read as time");
  Image cine = volume.slices_as_frames();
  Geometry geometry = volume.geometry();
  geometry.to_world.axes[2] = unit(geometry.to_world.axes[2]);
  cine.set_geometry(geometry);
  return cine;
}

void require_frames_fit(const std::string& name, int frames, int frames_of_image, const std::string& remedy) {
  if (frames == 1 || frames == frames_of_image) return;
  throw Error(text("{} has {} frames and its image has {}; it must have one for all, or one for each{}", name, frames,
                   frames_of_image, remedy.empty() ? "" : ". " + remedy));
}

std::vector<double> frame_seconds(const Image& image) {
  const Timeline& timeline = image.metadata();
  const bool listed = std::ssize(timeline.frame_times) == image.frames();
  std::vector<double> seconds;
  for (int frame = 0; frame < image.frames() && (listed || timeline.frame_ms > 0); ++frame) {
    const double since_first = listed ? timeline.frame_times[frame] : frame * timeline.frame_ms;
    seconds.push_back((timeline.first_frame_ms + since_first) / 1000);
  }
  return seconds;
}

Table frame_columns(const Image& image, int first_number) {
  Table table{{{"frame", {}}}};
  for (int frame = 0; frame < image.frames(); ++frame) table.columns[0].values.push_back(first_number + frame);
  if (auto seconds = frame_seconds(image); !seconds.empty()) table.columns.push_back({"time (s)", std::move(seconds)});
  if (has_dates(image)) table.columns.push_back(date_column(image.metadata().frame_dates));
  table.places = static_cast<int>(table.columns.size());
  return table;
}

}  // namespace tessera
