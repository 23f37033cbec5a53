#pragma once

#include <highfive/highfive.hpp>

#include "core/base/text.hpp"
#include "core/image/recording.hpp"
#include "io/path.hpp"

namespace tessera::test {

/// RF channel data in the layout that docs/sound-speed.md tells users to write.
inline void write_picmus(const Recording& recording, const io::Path& path, double bend = 0) {
  HighFive::Group root = HighFive::File(path, HighFive::File::Truncate).createGroup("/US/US_DATASET0000");
  const Extent size = recording.samples.size();
  std::vector<std::vector<double>> geometry(3, std::vector<double>(size.y));
  for (int i = 0; i < size.y; ++i) {
    geometry[0][i] = recording.first_element + i * recording.pitch;
    geometry[2][i] = -bend * geometry[0][i] * geometry[0][i];
  }
  std::vector<double> angles;
  for (const PlaneWave& wave : recording.waves) angles.push_back(wave.angle);
  root.createDataSet("angles", angles);
  root.createDataSet("probe_geometry", geometry);
  root.createDataSet("sampling_frequency", recording.sampling_frequency);
  root.createDataSet("initial_time", recording.initial_time);
  const HighFive::DataSpace shape({angles.size(), geometry[0].size(), static_cast<std::size_t>(size.x)});
  root.createDataSet<float>("data/real", shape).write_raw(recording.samples.samples<float>().data());
}

/// The same as the UltraSound ToolBox writes it, in a group of this name, which is added to the file.
inline void write_uff(const Recording& recording, const io::Path& path, const std::string& name = "channel_data") {
  HighFive::Group root = HighFive::File(path, HighFive::File::OpenOrCreate).createGroup(name);
  root.createAttribute("class", std::string("uff.channel_data"));
  const Extent size = recording.samples.size();
  std::vector<std::vector<double>> geometry(7, std::vector<double>(size.y));
  for (int i = 0; i < size.y; ++i) geometry[0][i] = recording.first_element + i * recording.pitch;
  root.createDataSet("probe/geometry", geometry);
  root.createDataSet("sampling_frequency", recording.sampling_frequency);
  root.createDataSet("initial_time", recording.initial_time);
  root.createDataSet("pulse/center_frequency", recording.frequency);
  for (int number = 1; const PlaneWave& wave : recording.waves) {
    HighFive::Group group = root.createGroup(text("sequence/sequence_{:04}", number++));
    group.createDataSet("wavefront", 0);
    group.createDataSet("delay", wave.delay);
    group.createDataSet("sound_speed", wave.speed);
    group.createDataSet("source/azimuth", wave.angle);
    group.createDataSet("source/distance", HUGE_VAL);
  }
  const HighFive::DataSpace shape({recording.waves.size(), geometry[0].size(), static_cast<std::size_t>(size.x)});
  root.createDataSet<float>("data", shape).write_raw(recording.samples.samples<float>().data());
}

}  // namespace tessera::test
