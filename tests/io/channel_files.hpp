#pragma once

#include <highfive/highfive.hpp>

#include "core/base/text.hpp"
#include "core/image/probe.hpp"
#include "core/image/recording.hpp"
#include "io/file/path.hpp"

namespace tessera::test {

/// The elements' x, y and z, in the first of so many rows.
inline std::vector<std::vector<double>> element_rows(const Recording& recording, int rows) {
  std::vector<std::vector<double>> geometry(rows, std::vector<double>(recording.samples.size().y));
  for (int i = 0; i < recording.samples.size().y; ++i) {
    const double along = recording.first_element + i * recording.pitch;
    const double radius = recording.radius;
    geometry[0][i] = radius == 0 ? along : radius * std::sin(along / radius);
    geometry[2][i] = radius == 0 ? 0 : radius * (std::cos(along / radius) - 1);
  }
  return geometry;
}

/// RF channel data in the layout of PICMUS.
inline void write_picmus(const Recording& recording, const io::Path& path) {
  HighFive::Group root = HighFive::File(path, HighFive::File::Truncate).createGroup("/US/US_DATASET0000");
  const Extent size = recording.samples.size();
  const auto geometry = element_rows(recording, 3);
  std::vector<double> angles;
  for (const Wave& wave : recording.waves) angles.push_back(wave.angle);
  root.createDataSet("angles", angles);
  root.createDataSet("probe_geometry", geometry);
  root.createDataSet("sampling_frequency", recording.sampling_frequency);
  root.createDataSet("initial_time", recording.initial_time);
  const HighFive::DataSpace shape({angles.size(), geometry[0].size(), static_cast<std::size_t>(size.x)});
  root.createDataSet<float>("data/real", shape).write_raw(recording.samples.samples<float>().data());
}

/// A wave's origin is left out, as many writers leave it.
inline void write_wave(const Recording& recording, const Wave& wave, HighFive::Group group) {
  const bool plane = wave.front == Wave::Front::plane;
  group.createDataSet("wavefront", plane ? 0 : 1);
  group.createDataSet("delay", wave.delay);
  group.createDataSet("sound_speed", wave.speed);
  group.createDataSet("source/azimuth", wave.angle);
  group.createDataSet("source/distance", plane ? HUGE_VAL : wave.distance);
  if (!wave.fired) return;
  const probe::Elements fired = probe::fired_elements(recording, wave);
  std::vector<double> apodization(recording.samples.size().y);
  std::fill(apodization.begin() + fired.first, apodization.begin() + fired.last + 1, 1);
  group.createDataSet("apodization/apodization_vector", apodization);
}

/// Channel data as the UltraSound ToolBox writes it, in a group of this name, which is added to the file.
inline void write_uff(const Recording& recording, const io::Path& path, const std::string& name = "channel_data") {
  HighFive::Group root = HighFive::File(path, HighFive::File::OpenOrCreate).createGroup(name);
  root.createAttribute("class", std::string("uff.channel_data"));
  const Extent size = recording.samples.size();
  root.createDataSet("probe/geometry", element_rows(recording, 7));
  root.createDataSet("sampling_frequency", recording.sampling_frequency);
  root.createDataSet("initial_time", recording.initial_time);
  root.createDataSet("pulse/center_frequency", recording.frequency);
  for (int number = 1; const Wave& wave : recording.waves)
    write_wave(recording, wave, root.createGroup(text("sequence/sequence_{:04}", number++)));
  const std::vector<int> sides{recording.samples.frames(), size.z, size.y, size.x};
  const HighFive::DataSpace shape(std::vector<std::size_t>(sides.begin() + (sides[0] > 1 ? 0 : 1), sides.end()));
  root.createDataSet<float>("data", shape).write_raw(recording.samples.samples<float>().data());
}

}  // namespace tessera::test
